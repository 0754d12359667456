"""The share of each value of a question, and the mean of an ordered one, with their intervals."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from ml.estimates.bounds import MOST_UNSPOKEN, Bounds
from ml.estimates.estimator import Mean, Observations, Z, estimate_mean, estimate_values

MIN_GROUP_SAMPLE = 10  # sampled texts


class Undefined(Exception):
    """A figure cannot be given. The message says why, to the reader."""


class Basis(StrEnum):
    """What a share rests on. Each value is a phrase for the reader."""

    COUNTED = "every post is labelled"
    ASSISTED = "random sample and model"
    SAMPLE = "random sample alone"
    PARTIAL = "the sample cannot speak for most of these posts"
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
    unspoken: float = 0.0  # how far the interval is stretched over posts without an answer
    reason: str = ""  # why there is no figure, where the basis does not tell
    part: "ShareEstimate | None" = None  # without a figure for the whole: that of the posts reached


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
    scores = np.eye(data.answers.shape[1])[0]
    is_whole = data.chances.all() and not data.is_skipped.any()
    if not is_whole and Bounds.of(data, scores, estimate_mean(data, scores)).width > MOST_UNSPOKEN:
        raise Undefined(f"{name} has no figure yet: {why_unspoken(data)}.")


def why_unspoken(data: Observations) -> str:
    reached, skipped = np.count_nonzero(data.chances), len(np.unique(data.texts[data.is_skipped]))
    posts = len(data.chances)
    causes = {
        f"the sample has reached only {reached:,} of the {posts:,} posts": data.unreached,
        f"{skipped:,} of the drawn posts {'has' if skipped == 1 else 'have'} no answer": skipped,
    }
    return ", and ".join(cause for cause, applies in causes.items() if applies)


def value_shares(data: Observations, least: int = MIN_GROUP_SAMPLE) -> list[ShareEstimate]:
    """With under `least` sampled texts there is no number, unless it is a plain count."""
    n, posts = sample_size(data), population_size(data)
    if n == 0 or (n < least and not is_census(data)):
        return [ShareEstimate(None, None, None, n, posts, Basis.THIN)] * data.answers.shape[1]
    means = estimate_values(data)
    if n < least and not data.is_finite:
        return [ShareEstimate(mean.value, None, None, n, posts, Basis.COUNTED) for mean in means]
    bounds = [Bounds.of(data, *it) for it in zip(np.eye(len(means)), means, strict=True)]
    if (unspoken := max(it.width for it in bounds)) > MOST_UNSPOKEN:
        none = ShareEstimate(None, None, None, n, posts, Basis.PARTIAL, unspoken=unspoken)
        parts = value_shares(data.where(data.chances > 0), least) if data.unreached else ()
        none = replace(none, reason=why_unspoken(data))
        return [replace(none, part=it) for it in parts if it.low is not None] or [none] * len(means)
    return [
        ShareEstimate(
            it.value,
            *own.interval(),
            n,
            posts,
            _basis(data, it),
            it.effective_n,
            unspoken=own.width,
        )
        for it, own in zip(means, bounds, strict=True)
    ]


def mean_score(
    data: Observations, points: np.ndarray, least: int = MIN_GROUP_SAMPLE
) -> ShareEstimate:
    """The mean on a scale, in `share`. If all answers are alike, it gets a share's interval."""
    n, posts = sample_size(data), population_size(data)
    if n < least:
        return ShareEstimate(None, None, None, n, posts, Basis.THIN)
    start, span = points.min(), np.ptp(points)
    scores = (points - start) / span
    bounds = Bounds.of(data, scores, mean := estimate_mean(data, scores))
    if bounds.width > MOST_UNSPOKEN:
        return ShareEstimate(None, None, None, n, posts, Basis.PARTIAL)
    middle, least_mean, most_mean = map(_as_share, (mean, bounds.least, bounds.most))
    ends = Bounds(middle, least_mean, most_mean, bounds.unreached).interval()
    value, low, high = (float(start + span * it) for it in (mean.value, *ends))
    return ShareEstimate(value, low, high, n, posts, _basis(data, mean), mean.effective_n)


def _as_share(mean: Mean) -> Mean:
    """With the sample size at which a share would be as precise."""
    bound = mean.value * (1 - mean.value)  # no scale from 0 to 1 has a greater variance
    # The imagined posts of Wilson's interval take the ends of the scale.
    variance = mean.variance + bound * (Z / (mean.effective_n + Z * Z)) ** 2
    return replace(mean, effective_n=bound / variance) if min(bound, variance) > 1e-15 else mean


def _basis(data: Observations, mean: Mean) -> Basis:
    if is_census(data):
        return Basis.COUNTED
    return Basis.ASSISTED if mean.model_weight else Basis.SAMPLE
