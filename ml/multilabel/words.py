"""A post as words, and as TF-IDF over its words, their pairs and their pieces."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise, repeat
from typing import Self

import numpy as np
from scipy import sparse

# Punctuation and one-letter words count: "I", "?" and "!" say much about how a post is meant.
WORD = re.compile(r"\w+|[^\w\s]")
MAX_TERMS = 20_000  # of words and pairs, and as many again of pieces
PIECES = (3, 4, 5)  # letters; they find "never" and "trump" in one hashtag
LONGEST_WORD = 40


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


@dataclass(frozen=True)
class Terms:
    """A vocabulary, with each term's inverse document frequency."""

    names: list[str]
    weights: np.ndarray

    @classmethod
    def fit(cls, names: list[str], counts: sparse.csr_array) -> Self:
        posts = np.bincount(counts.indices, minlength=len(names))
        kept = np.argsort(-posts, kind="stable")[:MAX_TERMS]
        weights = 1 + np.log((1 + counts.shape[0]) / (1 + posts[kept]))
        return cls([names[index] for index in kept], weights.astype(np.float32))

    def weigh(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Rows of length 1, or 0 where a post has no known term."""
        rows = counts.copy()
        rows.data = (1 + np.log(rows.data)) * self.weights[rows.indices]
        rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
        return rows


@dataclass(frozen=True)
class TfIdf:
    phrases: Terms
    pieces: Terms

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        posts = [words(text) for text in texts]
        phrases = _distinct(map(_phrases, posts))
        pieces = _distinct(map(_pieces, _distinct(posts)))
        return cls(
            Terms.fit(phrases, _count(map(_phrases, posts), phrases)),
            Terms.fit(pieces, _count_pieces(posts, pieces)),
        )

    def rows(self, texts: Sequence[str]) -> sparse.csr_array:
        posts = [words(text) for text in texts]
        phrases = self.phrases.weigh(_count(map(_phrases, posts), self.phrases.names))
        pieces = self.pieces.weigh(_count_pieces(posts, self.pieces.names))
        return sparse.hstack([phrases, pieces], format="csr") * 0.5**0.5


def _phrases(post: list[str]) -> list[str]:
    return [*post, *map(" ".join, pairwise(post))]


@lru_cache(maxsize=MAX_TERMS)
def _pieces(word: str) -> list[str]:
    edged = f" {word[:LONGEST_WORD]} "
    return [edged[start : start + n] for n in PIECES for start in range(len(edged) - n + 1)]


def _count_pieces(posts: Sequence[list[str]], names: list[str]) -> sparse.csr_array:
    """Cutting each distinct word once is many times faster than cutting every post."""
    distinct = _distinct(posts)
    return _count(posts, distinct) @ _count(map(_pieces, distinct), names)


def _distinct(rows: Iterable[list[str]]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(rows)))


def _count(rows: Iterable[list[str]], names: list[str]) -> sparse.csr_array:
    """How often each name occurs in each row. Other terms are dropped."""
    column = {name: index for index, name in enumerate(names)}
    columns: list[int] = []
    starts = [0]
    for row in rows:
        columns += map(column.get, row, repeat(len(names)))
        starts.append(len(columns))
    ones = np.ones(len(columns), np.float32)
    shape = (len(starts) - 1, len(names) + 1)
    counts = sparse.csr_array((ones, np.array(columns, int), starts), shape)[:, : len(names)]
    counts.sum_duplicates()
    return counts
