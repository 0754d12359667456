"""How wide the answer is, what the model is worth, and how many more labels a margin needs."""

import math
from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np

from ml.estimates.bounds import Bounds
from ml.estimates.estimator import Observations, estimate_values, wilson
from ml.estimates.shares import MIN_GROUP_SAMPLE, sample_size

STEPS = 10**8  # of a chance, from 0 to 1


@dataclass(frozen=True)
class Forecast:
    """For a question's least certain value. The first two are None while the sample is tiny."""

    margin: float | None  # half the width of its interval now
    model_gain: float | None  # how many labels without the model each one is worth
    more: int | None  # texts to draw; None if all of them would not do
    least: float | None = None  # in that case, the margin with all of them drawn
    skipped: float = 0.0  # the part of the margin that only answering the skipped posts removes


def forecast(data: Observations, margin: float, sizes: np.ndarray | None = None) -> Forecast:
    """`data` may hold posts that have had no chance yet. The model is taken to stay as it is.

    The queue draws until every text's chance is at least one level times its size. That is
    its copies, unless `sizes` has another for each post.
    """
    _, first, texts, copies = np.unique(data.texts, True, True, True)
    kinds, of_text = np.unique_inverse(
        data.chances[first] + 1j * (copies if sizes is None else sizes[first])
    )
    chances, sizes = kinds.real, kinds.imag
    squares = np.bincount(of_text, (np.bincount(texts, data.weights) / data.weights.sum()) ** 2)
    reached = data.where(data.chances > 0)
    now = gain = None
    skipped = 0.0
    # For each value: its share, what the model leaves of its variance, and what no label removes.
    values = [(0.5, 1.0, 0.0 if data.is_finite else squares.sum())]
    if sample_size(reached) >= MIN_GROUP_SAMPLE:
        means = estimate_values(reached)
        bounds = [Bounds.of(data, *it) for it in zip(np.eye(len(means)), means, strict=True)]
        margins = [float(np.ptp(it.interval())) / 2 for it in bounds]
        skipped = max(replace(it, unreached=0).width for it in bounds) / 2
        now, widest = max(margins), int(np.argmax(margins))
        alone = estimate_values(replace(reached, predictions=0 * reached.predictions))[widest]
        gain = alone.variance / means[widest].variance if means[widest].variance else 1.0
        if now <= margin:
            return Forecast(now, gain, 0, None, skipped)
        plain, part = reached.sampling_variance(reached.expansion), np.mean(data.chances > 0)
        values = [
            (
                it.value,
                luck / it.effective_n / plain if plain else 1,
                part * (1 - luck) / it.effective_n,
            )
            for it in means
            for luck in [it.sampling_variance / it.variance if it.variance else 1.0]
        ]

    def chances_at(step: int) -> np.ndarray:
        return np.clip(sizes * step / STEPS, chances, 1)

    def margin_at(step: int) -> float:
        unseen = squares @ (1 / chances_at(step) - 1)
        return skipped + max(
            _margin(share, 1 / max(left * unseen + rest, 1e-15)) for share, left, rest in values
        )

    step = 1 + bisect_left(range(1, STEPS + 1), True, key=lambda it: margin_at(it) <= margin)
    if step > STEPS:
        return Forecast(now, gain, None, margin_at(STEPS), skipped)
    more = np.bincount(of_text) @ (chances_at(step) - chances)
    return Forecast(now, gain, max(math.ceil(more), 1), None, skipped)


def _margin(share: float, n: float) -> float:
    low, high = wilson(share, n)
    return (high - low) / 2
