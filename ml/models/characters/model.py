"""A linear head over character n-grams. They find a word in any inflection, or in a hashtag."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

from ml.data import Example
from ml.models.linear.heads import HeadModel
from ml.models.linear.words import HASHES, REMEMBERED_TEXTS, Counted, TfIdf, counted
from ml.text.languages import ENGLISH, UNSPACED

LONGEST_TEXT = 5_000  # characters


@lru_cache(maxsize=REMEMBERED_TEXTS)
def _count(text: str) -> tuple[Counted, Counted]:
    """The shorter n-grams and the longer. Without spaces, a character or two is a whole word."""
    text = f" {' '.join(text[:LONGEST_TEXT].casefold().split())} "
    lengths = ((1,), (2, 3)) if re.search(f"[{UNSPACED}]", text) else ((2, 3), (4, 5))
    shorter, longer = (
        counted(
            zlib.crc32(text[start : start + n].encode()) % HASHES
            for n in own
            for start in range(len(text) - n + 1)
        )
        for own in lengths
    )
    return shorter, longer


class CharacterTfIdf(TfIdf):
    @staticmethod
    def count(text: str) -> tuple[Counted, Counted]:
        return _count(text)


class Characters(HeadModel):
    name = "characters"
    vectoriser = CharacterTfIdf

    def suits(self, examples: Sequence[Example]) -> bool:
        return self.context.codebook.language != ENGLISH and bool(examples)

    def fit(self, examples: Sequence[Example]) -> None:
        self.require_two_answers(examples)
        super().fit(examples)
