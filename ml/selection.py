"""Which post to label next: each strategy gives a post a priority, and the lowest goes first."""

from collections.abc import Callable, Sequence

import numpy as np

from ml.data import Probabilities
from ml.questions import kind_of

# How sure a model is of one answer, from 0 (torn) to 1, given its probabilities in rising order.
Sureness = Callable[[Sequence[float]], float]


def margin(ranked: Sequence[float]) -> float:
    """The lead of the likeliest value over the next."""
    return ranked[-1] - ranked[-2] if len(ranked) > 1 else 1.0


def priority(probabilities: Probabilities, sureness: Sureness = margin) -> float:
    """From 0, for the post that the model is least sure of, to 1.

    Each kind of question counts once, so that ten tags do not drown one stance.
    """
    by_kind: dict[str, list[float]] = {}
    for key, row in probabilities.items():
        by_kind.setdefault(kind_of(key), []).append(sureness(sorted(row.tolist())))
    means = [sum(values) / len(values) for values in by_kind.values()]
    return sum(means) / len(means) if means else 1.0


def priorities(probabilities: Sequence[Probabilities]) -> np.ndarray:
    """Each post's priority depends on that post alone, so a corpus can be ranked in chunks."""
    return np.array([priority(post) for post in probabilities])
