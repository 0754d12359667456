"""Stretching an interval over the posts that the sample cannot speak for (Manski, 1989).

Those are the posts that the skipped ones stand for, and any that had no chance of being drawn.
Nothing says that they are like the rest, so each end of the interval takes the worst case.
"""

from dataclasses import dataclass

import numpy as np

from ml.estimates.estimator import Mean, Observations, Z, estimate_mean, wilson

MOST_UNSPOKEN = 0.5  # past this, the bounds leave nothing to say


@dataclass(frozen=True)
class Bounds:
    """A share or a mean, from 0 to 1, and what it would be if the skipped posts were extreme."""

    mean: Mean
    least: Mean
    most: Mean
    unreached: float  # the part of the population that had no chance

    @classmethod
    def of(cls, data: Observations, scores: np.ndarray, mean: Mean) -> "Bounds":
        if not data.is_skipped.any():
            return cls(mean, mean, mean, data.unreached)
        ends = np.nanargmin(scores), np.nanargmax(scores)
        least, most = (estimate_mean(data.filled(int(it)), scores) for it in ends)
        return cls(mean, least, most, data.unreached)

    def interval(self, z: float = Z) -> tuple[float, float]:
        """With z = 0, the bounds without the luck of the draw."""
        lows, highs = zip(
            *(wilson(it.value, it.effective_n, z) for it in (self.mean, self.least, self.most)),
            strict=True,
        )
        return self.stretch(min(lows), max(highs))

    def stretch(self, low: float, high: float) -> tuple[float, float]:
        return low * (1 - self.unreached), high + (1 - high) * self.unreached

    @property
    def width(self) -> float:
        """What no further draw would take away."""
        low, high = self.interval(0)
        return high - low
