"""A post as words, and as TF-IDF over its words, their pairs and their pieces.

scikit-learn's vectoriser would cut each text up again for every fold. Remembering the counts makes
a run's fits over ten times as fast (`benchmarks/libraries.py`).
"""

import re
import zlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from scipy import sparse

# Punctuation and one-letter words count: "I", "?" and "!" say much about how a post is meant.
WORD = re.compile(r"\w+|[^\w\s]")
MAX_TERMS = 20_000  # of words and pairs, and as many again of pieces
PIECES = (3, 4, 5)  # letters; they find "never" and "trump" in one hashtag
LONGEST_WORD = 40
HASHES = 2**20
REMEMBERED_TEXTS = 5000  # cross-validation reads each text many times
REMEMBERED_WORDS = 50_000

Counted = tuple[np.ndarray, np.ndarray]  # a post's distinct terms as hashes, and their counts


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


@dataclass(frozen=True)
class Terms:
    """A vocabulary, with each term's inverse document frequency."""

    hashes: np.ndarray
    weights: np.ndarray

    @classmethod
    def fit(cls, posts: Sequence[Counted]) -> Self:
        hashes, counts = np.unique(np.concatenate([it for it, _ in posts]), return_counts=True)
        kept = np.argsort(-counts, kind="stable")[:MAX_TERMS]
        weights = 1 + np.log((1 + len(posts)) / (1 + counts[kept]))
        return cls(hashes[kept], weights.astype(np.float32))

    @cached_property
    def columns(self) -> np.ndarray:
        columns = np.full(HASHES, -1, np.int16)
        columns[self.hashes] = np.arange(len(self.hashes))
        return columns

    def rows(self, posts: Sequence[Counted]) -> sparse.csr_array:
        """Of length 1, or 0 where a post has no known term."""
        hashes, counts = map(np.concatenate, zip(*posts, strict=True))
        owners = np.repeat(np.arange(len(posts)), [len(it) for it, _ in posts])
        known = (columns := self.columns[hashes]) >= 0
        owners, columns = owners[known], columns[known].astype(np.int32)
        values = (1 + np.log(counts[known])) * self.weights[columns]
        values /= np.sqrt(np.bincount(owners, values**2))[owners]
        starts = np.searchsorted(owners, np.arange(len(posts) + 1)).astype(np.int32)
        return sparse.csr_array((values, columns, starts), (len(posts), len(self.hashes)))


@dataclass(frozen=True)
class TfIdf:
    phrases: Terms
    pieces: Terms

    @staticmethod
    def count(text: str) -> tuple[Counted, Counted]:
        return _count(text)

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        return cls(*map(Terms.fit, zip(*map(cls.count, texts), strict=True)))

    def rows(self, texts: Sequence[str]) -> sparse.csr_array:
        phrases, pieces = zip(*map(self.count, texts), strict=True)
        parts = [self.phrases.rows(phrases), self.pieces.rows(pieces)]
        return sparse.hstack(parts, format="csr") * 0.5**0.5


@lru_cache(maxsize=REMEMBERED_TEXTS)
def _count(text: str) -> tuple[Counted, Counted]:
    post = list(map(_word, words(text)))
    checksums, spaced, pieces = zip(*post, strict=True) if post else ((), (), ())
    # A pair's checksum goes on from that of its first word.
    phrases = np.array([*checksums, *map(zlib.crc32, spaced[1:], checksums)], np.uint32) % HASHES
    return _tally(phrases.astype(np.int32)), _tally(np.frombuffer(b"".join(pieces), np.int32))


def counted(hashes: Iterable[int]) -> Counted:
    return _tally(np.fromiter(hashes, np.int32))


def _tally(hashes: np.ndarray) -> Counted:
    """As `np.unique` with counts, which takes several times as long over so few."""
    hashes = np.sort(hashes)
    is_edge = np.ones(len(hashes) + 1, bool)
    np.not_equal(hashes[1:], hashes[:-1], out=is_edge[1:-1])
    [edges] = is_edge.nonzero()
    return hashes[edges[:-1]], (edges[1:] - edges[:-1]).astype(np.float32)


@lru_cache(maxsize=REMEMBERED_WORDS)
def _word(word: str) -> tuple[int, bytes, bytes]:
    """Its checksum, itself as the second of a pair, and the hashes of its pieces."""
    edged = f" {word[:LONGEST_WORD]} "
    pieces = (edged[start : start + n] for n in PIECES for start in range(len(edged) - n + 1))
    hashes = array("i", [zlib.crc32(piece.encode()) % HASHES for piece in pieces])
    return zlib.crc32(word.encode()), f" {word}".encode(), hashes.tobytes()
