"""The table of predictions: for one question, a vector for each post from each source."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.models.outside.stacking import OutsideVotes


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
