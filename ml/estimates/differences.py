"""The difference between two groups' shares, and corrections for multiple comparisons."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import NormalDist
from typing import Any

import numpy as np

from ml.estimates.bounds import Bounds
from ml.estimates.estimator import Mean, Observations, Z, estimate_values

HOLM, BENJAMINI_HOCHBERG, NO_CORRECTION = "holm", "bh", "none"


@dataclass(frozen=True)
class Effect:
    """A difference or a coefficient, with its 95% interval and its two-sided p-value."""

    value: float
    low: float
    high: float
    p: float

    @property
    def is_count(self) -> bool:
        """Of exactly these posts, with all of them labelled. There is nothing to test."""
        return self.high - self.low < 1e-12

    def interval_and_p(self) -> dict[str, Any]:
        return {"low": self.low, "high": self.high, "p": None if self.is_count else self.p}

    def tested_by(self, p: float) -> "Effect":
        """With another test's p-value. If that falls on the other side of 0.05, the interval
        becomes the one that this test implies (Miettinen, 1976).
        """
        if (p < 0.05) != (self.low <= 0 <= self.high):
            return replace(self, p=p)
        z = -NormalDist().inv_cdf(min(max(p, 1e-12), 0.5) / 2)
        half = abs(self.value) * Z / z
        return Effect(self.value, self.value - half, self.value + half, p)


def two_sided(z: float) -> float:
    return math.erfc(abs(z) / math.sqrt(2))


def difference(first: Observations, second: Observations, value: int) -> Effect:
    """One value's share in the first group less that in the second."""
    return pairwise_differences([first, second], value)[0]


def pairwise_differences(groups: Sequence[Observations], value: int) -> list[Effect]:
    """For each pair of groups, in the order of `itertools.combinations`."""
    scores = np.eye(groups[0].answers.shape[1])[value]
    shares = [(it, Bounds.of(it, scores, estimate_values(it)[value])) for it in groups]
    return [_newcombe(*first, *second) for first, second in combinations(shares, 2)]


def _newcombe(first: Observations, a: Bounds, second: Observations, b: Bounds) -> Effect:
    """The interval joins the two Wilson intervals (Newcombe, 1998). The p-value is that
    interval's own, so it is under 0.05 exactly when the interval leaves out 0.
    """
    gap, correlation = a.mean.value - b.mean.value, _correlation(first, a.mean, second, b.mean)
    (a_least, a_most), (b_least, b_most) = a.interval(0), b.interval(0)

    def joined(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    def interval(z: float) -> tuple[float, float]:
        (a_low, a_high), (b_low, b_high) = a.interval(z), b.interval(z)
        return (
            a_least - b_most - joined(a_least - a_low, b_high - b_most),
            a_most - b_least + joined(a_high - a_most, b_least - b_low),
        )

    leaves_out, takes_in = 0.0, 40.0
    for _ in range(40):
        low, high = interval(z := (leaves_out + takes_in) / 2)
        leaves_out, takes_in = (leaves_out, z) if low <= 0 <= high else (z, takes_in)
    return Effect(gap, *interval(Z), two_sided(leaves_out))


def _correlation(first: Observations, a: Mean, second: Observations, b: Mean) -> float:
    """Two groups are not independent where they share copies of a text, or authors."""
    if not a.variance * b.variance:
        return 0.0
    one, other = first.sample, second.sample
    left = [it.residuals * np.sqrt(1 - own.chances) for it, own in ((a, one), (b, other))]
    covariance = _products(one.texts, left[0], other.texts, left[1])
    if not first.is_finite and one.clusters.shape[1]:
        pairs = zip(one.clusters.T, other.clusters.T, strict=True)
        covariance = min(_products(mine, a.errors, theirs, b.errors) for mine, theirs in pairs)
    return float(np.clip(covariance / math.sqrt(a.variance * b.variance), -1, 0.9))


def _products(
    ids: np.ndarray, parts: np.ndarray, other_ids: np.ndarray, others: np.ndarray
) -> float:
    distinct, places = np.unique(np.concatenate([ids, other_ids]), return_inverse=True)
    mine, theirs = np.split(places, [len(ids)])
    return float(
        np.bincount(mine, parts, len(distinct)) @ np.bincount(theirs, others, len(distinct))
    )


def adjust(p_values: Sequence[float], correction: str) -> list[float]:
    """Holm's correction bounds the chance of any false finding; Benjamini and Hochberg's, the
    expected share of false ones among the findings.
    """
    order, count = np.argsort(p_values), len(p_values)
    ranked, ranks = np.array(p_values, float)[order], np.arange(1, count + 1)
    if correction == HOLM:
        ranked = np.maximum.accumulate(ranked * ranks[::-1])
    elif correction == BENJAMINI_HOCHBERG:
        ranked = np.minimum.accumulate((ranked * count / ranks)[::-1])[::-1]
    return np.minimum(ranked, 1)[np.argsort(order)].tolist()
