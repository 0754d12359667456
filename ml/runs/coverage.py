"""Accuracy against coverage: how much of a corpus the model can label alone, and how well."""

from dataclasses import dataclass

import numpy as np

from ml.estimates.estimator import wilson

STEPS = 20


@dataclass(frozen=True)
class Cutoff:
    """Predictions at least as sure as `confidence` make up `coverage` of the corpus.

    The rest is about the `n` test answers among them.
    """

    confidence: float
    coverage: float
    n: int
    accuracy: float
    low: float
    high: float


def accuracy_by_coverage(
    corpus_confidence: np.ndarray, confidence: np.ndarray, correct: np.ndarray, posts: np.ndarray
) -> list[Cutoff]:
    """The curve, in rising coverage. The last three arrays have a row for each test answer.

    Cutoffs are steps of the corpus's own confidence, so no test label has a say in where they fall.
    """
    if not len(corpus_confidence):
        return []
    steps = np.quantile(corpus_confidence, np.arange(STEPS) / STEPS, method="higher")
    curve = []
    for cutoff in np.unique(steps)[::-1].tolist():
        coverage = float(np.mean(corpus_confidence >= cutoff))
        kept = (confidence >= cutoff) | (coverage == 1)
        if kept.any():
            accuracy = float(correct[kept].mean())
            bounds = wilson(accuracy, _effective_size(correct[kept], posts[kept]))
            curve.append(Cutoff(cutoff, coverage, int(kept.sum()), accuracy, *bounds))
    return curve


def widest_coverage(curve: list[Cutoff], accuracy: float) -> Cutoff | None:
    """The most that the model can label with the test posts' lower bound at this accuracy."""
    return next((cutoff for cutoff in reversed(curve) if cutoff.low >= accuracy), None)


def _effective_size(correct: np.ndarray, posts: np.ndarray) -> float:
    """Answers on one post tend to be right or wrong together, and then count for fewer."""
    accuracy = correct.mean()
    errors = np.bincount(np.unique(posts, return_inverse=True)[1], correct - accuracy)
    variance = (errors**2).sum() / len(correct) ** 2
    if variance < 1e-12:
        return len(errors)
    return float(np.clip(accuracy * (1 - accuracy) / variance, len(errors), len(correct)))
