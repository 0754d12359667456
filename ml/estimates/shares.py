"""The share of each value of a question, and the mean of an ordered one, with their intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ml.estimates.estimator import Mean, Observations, Z, estimate_mean, estimate_values, wilson

MIN_GROUP_SAMPLE = 10  # sampled texts


class Undefined(Exception):
    """A figure cannot be given. The message says why, to the reader."""


class Basis(StrEnum):
    """What a share rests on. Each value is a phrase for the reader."""

    COUNTED = "every post is labelled"
    ASSISTED = "random sample and model"
    SAMPLE = "random sample alone"
    THIN = "too few labels for an estimate"
    UNBACKED = "no random sample, so no interval"


@dataclass(frozen=True)
class ShareEstimate:
    """Without an interval, `share` may be an uncorrected guess. It is None if nothing is known.

    `n` counts the sampled posts, and `worth` the sample that alone would be as precise.
    """

    share: float | None
    low: float | None
    high: float | None
    n: int
    posts: int
    basis: Basis
    worth: float = 0.0
    are_posts_estimated: bool = False  # behind a gate, which only some posts are known to pass


def sample_size(data: Observations) -> int:
    """The sampled texts that pass the gate."""
    return len(np.unique(data.sample.texts[data.sample.answers.any(axis=1)]))


def population_size(data: Observations) -> int:
    """The posts that pass the gate, as far as the sample tells."""
    passes, inverse = data.sample.answers.sum(axis=1), 1 / data.sample.chances
    return round(len(data.weights) * (inverse @ passes / inverse.sum() if len(passes) else 1))


def is_census(data: Observations) -> bool:
    return bool(len(data.weights) and data.is_sampled.all() and data.chances.min() == 1)


def require_sample(data: Observations, name: str) -> None:
    if (n := sample_size(data)) < MIN_GROUP_SAMPLE:
        raise Undefined(
            f"{name} has {n} labelled post{'s' * (n != 1)} in the random sample, "
            f"and needs {MIN_GROUP_SAMPLE}."
        )


def value_shares(data: Observations, least: int = MIN_GROUP_SAMPLE) -> list[ShareEstimate]:
    """With under `least` sampled texts there is no number, unless it is a plain count."""
    n, posts = sample_size(data), population_size(data)
    if n == 0 or (n < least and not is_census(data)):
        return [ShareEstimate(None, None, None, n, posts, Basis.THIN)] * data.answers.shape[1]
    means = estimate_values(data)
    if n < least and not data.is_finite:
        return [ShareEstimate(mean.value, None, None, n, posts, Basis.COUNTED) for mean in means]
    return [
        ShareEstimate(
            it.value, *wilson(it.value, it.effective_n), n, posts, _basis(data, it), it.effective_n
        )
        for it in means
    ]


def scale_points(values: Sequence[str]) -> np.ndarray:
    """An ordered choice's values as numbers: themselves if they are numbers, or else 1, 2, 3…"""
    try:
        points = np.array([float(value) for value in values])
        if np.isfinite(points).all() and np.ptp(points):
            return points
    except ValueError:
        pass
    return np.arange(1.0, len(values) + 1)


def mean_score(
    data: Observations, points: np.ndarray, least: int = MIN_GROUP_SAMPLE
) -> ShareEstimate:
    """The mean on a scale, in `share`. If all answers are alike, it gets a share's interval."""
    n, posts = sample_size(data), population_size(data)
    if n < least:
        return ShareEstimate(None, None, None, n, posts, Basis.THIN)
    start, span = points.min(), np.ptp(points)
    mean = estimate_mean(data, (points - start) / span)
    bound = mean.value * (1 - mean.value)  # no scale from 0 to 1 has a greater variance
    # The imagined posts of Wilson's interval take the ends of the scale.
    variance = mean.variance + bound * (Z / (mean.effective_n + Z * Z)) ** 2
    worth = bound / variance if min(bound, variance) > 1e-15 else mean.effective_n
    value, low, high = (float(start + span * it) for it in (mean.value, *wilson(mean.value, worth)))
    return ShareEstimate(value, low, high, n, posts, _basis(data, mean), mean.effective_n)


def _basis(data: Observations, mean: Mean) -> Basis:
    if is_census(data):
        return Basis.COUNTED
    return Basis.ASSISTED if mean.model_weight else Basis.SAMPLE
