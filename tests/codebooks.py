"""Small codebooks, for tests that need no project."""

from ml.codebook import Codebook
from ml.questions import TAG, describe_preset, describe_stance


def make_codebook(sides=None, targets=(), tags=None, has_topics=False, language="en"):
    listed = (
        *([describe_stance(sides)] if sides else []),
        *(describe_preset(f"target:{name}") for name in targets),
        *(describe_preset(f"tag:{name}", text) for name, text in (tags or {}).items()),
    )
    return Codebook(listed, has_topics, language)


def tag_sentences(codebook):
    return {it.name: it.text for it in codebook.of_kind(TAG)}
