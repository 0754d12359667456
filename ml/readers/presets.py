"""Which encoders read a project's posts: its `models` setting and its language decide."""

from dataclasses import dataclass

from ml.readers import (
    BEST_ENTAILMENT_MODEL,
    ENTAILMENT_MODEL,
    MULTILINGUAL_ENTAILMENT_MODEL,
    MULTILINGUAL_SENTENCE_MODEL,
    SENTENCE_MODEL,
    SMALL_ENTAILMENT_MODEL,
    SMALL_SENTENCE_MODEL,
)
from ml.text.languages import ENGLISH

QUICK, BALANCED, BEST = PRESETS = ("quick", "balanced", "best")


@dataclass(frozen=True)
class EncoderNames:
    sentence: str
    entailment: str


_ENGLISH = {
    QUICK: EncoderNames(SMALL_SENTENCE_MODEL, SMALL_ENTAILMENT_MODEL),
    BALANCED: EncoderNames(SENTENCE_MODEL, ENTAILMENT_MODEL),
    BEST: EncoderNames(SENTENCE_MODEL, BEST_ENTAILMENT_MODEL),
}
_MULTILINGUAL = EncoderNames(MULTILINGUAL_SENTENCE_MODEL, MULTILINGUAL_ENTAILMENT_MODEL)


def pick_encoders(preset: str, language: str) -> EncoderNames:
    """Other languages have one pair, whatever the preset."""
    return _ENGLISH[preset] if language == ENGLISH else _MULTILINGUAL
