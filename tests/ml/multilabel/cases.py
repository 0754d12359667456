"""Posts whose words give their labels away. No scheme here is in alphabetical order."""

from itertools import cycle, islice

from benchmarks.store import FileStore
from ml.data import Example, ParsedPost
from ml.models.base import Context
from ml.readers import Encoders
from ml.text.lexicon import load_lexicon
from ml.text.parses import Parse
from tests.codebooks import make_codebook

SIX = {"ft-br", "ft-lp", "mtl", "mtl-lp", "mtl-xld", "powerset"}
TAGS = ("sure", "maybe", "unused")
CODEBOOK = make_codebook(
    targets=("tax", "bus"), tags={tag: f"The author says {tag}." for tag in TAGS}
)
TAG_TEXTS = ("sure", "maybe", "sure maybe", "plain")
OPINIONS = {
    "love tax": ("support", "neutral"),
    "hate tax like bus": ("oppose", "support"),
    "fear bus": ("neutral", "oppose"),
}


def post(number, text):
    return ParsedPost(number, text, str(number), Parse(()))


def truth(group, text):
    if group == "target":
        return dict(zip(("target:tax", "target:bus"), OPINIONS[text], strict=True))
    return {f"tag:{tag}": "yes" if tag in text.split() else "no" for tag in TAGS}


def texts(group):
    return TAG_TEXTS if group == "tag" else tuple(OPINIONS)


def examples(group, count):
    return [
        Example(post(number, f"{text} {number % 7}"), truth(group, text))
        for number, text in enumerate(islice(cycle(texts(group)), count))
    ]


def context(folder, encoder, codebook=CODEBOOK):
    return Context(codebook, load_lexicon(), Encoders(FileStore(folder / "outputs"), encoder))
