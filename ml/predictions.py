"""The table of predictions: for one question, a vector for each post from each source."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

NO_ANSWER = -1


@dataclass(frozen=True)
class OutsideVotes:
    """One outside model's answers to one question, with a row for each post."""

    places: np.ndarray  # among the question's values, or `NO_ANSWER`
    confidence: np.ndarray  # its probability for that value; NaN if it gave none

    @property
    def is_given(self) -> np.ndarray:
        return self.places != NO_ANSWER

    def take(self, rows: np.ndarray) -> "OutsideVotes":
        return OutsideVotes(self.places[rows], self.confidence[rows])

    def one_hot(self, size: int) -> np.ndarray:
        return (self.places[:, None] == np.arange(size)).astype(float)


@dataclass(frozen=True)
class Predictions:
    """Each array has a row for each post that our own models have answered.

    No post's probabilities come from a model that learnt from that post: on the training posts
    they are out of fold.
    """

    posts: np.ndarray  # ids, in order
    best: np.ndarray  # the probabilities from the best model that has read the post
    # One model's for every post: the fast one's, until the slow one has read them all. The slow
    # one reads the labelled posts first, so a sample could not correct a mix of the two.
    uniform: np.ndarray
    is_fast: np.ndarray  # the fast model stands in for the slow one here
    values: np.ndarray  # the live answer, which follows outside models too; -1 behind a shut gate
    confidence: np.ndarray  # its probability
    is_whole: bool  # one run has predicted every post
    outside: Sequence[OutsideVotes]  # each outside model's, with a row for each post of the study

    def only(self, is_kept: np.ndarray) -> "Predictions":
        """Without our own models' answers on the other posts."""
        arrays = {name: it for name, it in vars(self).items() if isinstance(it, np.ndarray)}
        kept: dict[str, Any] = {name: it.compress(is_kept, axis=0) for name, it in arrays.items()}
        return replace(self, **kept)

    @classmethod
    def of(
        cls, posts: np.ndarray, probabilities: np.ndarray, outside: Sequence[OutsideVotes] = ()
    ) -> "Predictions":
        """From one model that has answered every post with the question, or none."""
        return cls(
            posts,
            probabilities,
            probabilities,
            np.zeros(len(posts), bool),
            probabilities.argmax(axis=1),
            probabilities.max(axis=1),
            bool(len(posts)),
            outside,
        )
