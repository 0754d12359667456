"""Answers as arrays, in the forms that the agreement figures count over."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Units:
    """A unit is one question on one post. `counts` holds how many people gave each value."""

    post: np.ndarray
    question: np.ndarray
    counts: np.ndarray

    @property
    def raters(self) -> np.ndarray:
        return self.counts.sum(axis=1)

    @property
    def agreement(self) -> np.ndarray:
        """The share of each unit's pairs of answers that are equal."""
        return (self.counts * (self.counts - 1)).sum(axis=1) / (self.raters * (self.raters - 1))


@dataclass(frozen=True)
class Ratings:
    """Answers to one group of questions, at most one for each post, question and annotator.

    Posts, questions and annotators are any integer ids; values count from 0 to `value_count` - 1.
    """

    post: np.ndarray
    question: np.ndarray
    annotator: np.ndarray
    value: np.ndarray
    value_count: int
    points: tuple[float, ...] = ()  # on a scale, each value's score; NaN if it is off the scale

    @classmethod
    def of(cls, rows: Sequence[tuple[int, int, int, int]], value_count: int) -> "Ratings":
        """From rows of post, question, annotator and value."""
        post, question, annotator, value = np.array(rows, dtype=np.int64).reshape(-1, 4).T
        return cls(post, question, annotator, value, value_count)

    def __len__(self) -> int:
        return len(self.value)

    def take(self, index: np.ndarray) -> "Ratings":
        columns = self.post[index], self.question[index], self.annotator[index], self.value[index]
        return Ratings(*columns, self.value_count, self.points)

    def shared(self) -> "Ratings":
        """The answers to units that several people answered, sorted by unit and annotator."""
        ordered = self.take(np.lexsort((self.annotator, self.question, self.post)))
        return ordered.take(np.bincount(ordered.unit)[ordered.unit] > 1)

    @cached_property
    def unit(self) -> np.ndarray:
        """Each answer's row in `units`."""
        return number(self.post, self.question)

    @cached_property
    def units(self) -> Units:
        first = np.unique(self.unit, return_index=True)[1]
        cells = self.unit * self.value_count + self.value
        counts = np.bincount(cells, minlength=len(first) * self.value_count)
        return Units(self.post[first], self.question[first], counts.reshape(-1, self.value_count))


def number(*columns: np.ndarray) -> np.ndarray:
    """Number the distinct rows of these columns from 0, in sorted order."""
    key = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        if key.max(initial=0) >= 2**24:  # the next product might overflow
            key = number(key)
        key = key * (column.max(initial=0) + 1) + column
    return np.unique(key, return_inverse=True)[1]


def pairs_within(group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every two rows of one group, the earlier row first. Groups are numbered and sorted."""
    rows = np.arange(len(group))
    later = np.cumsum(np.bincount(group))[group] - rows - 1
    first = np.repeat(rows, later)
    return first, first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(later) - later, later)
