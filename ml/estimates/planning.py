"""How wide the answer is, what the model is worth, and how many more labels a margin needs."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ml.estimates.bounds import Bounds
from ml.estimates.estimator import Observations, estimate_values, wilson
from ml.estimates.shares import MIN_GROUP_SAMPLE, sample_size
from ml.records import distinct_places

LEVELS = 10**8  # of a chance, from 0 to 1


@dataclass(frozen=True)
class Forecast:
    """For a question's least certain value. The first two are None while the sample is tiny."""

    margin: float | None  # half the width of its interval now
    model_gain: float | None  # how many labels without the model each one is worth
    more: int | None  # texts to draw; None if all of them would not do
    least: float | None = None  # in that case, the margin with all of them drawn
    skipped: float = 0.0  # the part of the margin that only answering the skipped posts removes


@dataclass(frozen=True)
class _Value:
    """A value's variance, in units of its answers' own."""

    share: float
    left: float  # what the model leaves of the draw's luck
    caution: float  # what a small sample adds to that
    rest: float  # what no more labels remove
    misfits: np.ndarray  # how the model's squared errors are spread over the sample's draws


class Outlook:
    """How the margin falls as the queue goes on. The model is taken to stay as it is.

    The queue draws until every text's chance is at least one level times its size. That is its
    copies, unless `sizes` has another for each post. `data` may hold posts without a chance yet.
    """

    def __init__(self, data: Observations, sizes: np.ndarray | None = None) -> None:
        first, texts, copies = distinct_places(data.texts)
        kinds, of_text = np.unique_inverse(
            data.chances[first] + 1j * (copies if sizes is None else sizes[first])
        )
        self._chances, self._sizes, self._texts = kinds.real, kinds.imag, np.bincount(of_text)
        parts = np.bincount(texts, data.weights) / data.weights.sum()
        self._squares = np.bincount(of_text, parts**2)
        self.margin: float | None = None  # half the width of the widest interval now
        self.gain: float | None = None  # how many plain labels each one is worth
        self.skipped = 0.0  # the part of the margin that only answering the skipped posts removes
        # The kind of each draw in the sample, and its squared part in the population.
        self._drawn: np.ndarray = np.empty(0, int)
        self._parts: np.ndarray = np.empty(0)
        self._values = [
            _Value(0.5, 1, 0, 0 if data.is_finite else self._squares.sum(), self._parts)
        ]
        if sample_size(reached := data.where(data.chances > 0)) >= MIN_GROUP_SAMPLE:
            self._learn(data, reached, is_aimed=sizes is not None)
            sampled = of_text[texts[data.is_sampled & (data.weights > 0) & (data.chances > 0)]]
            self._drawn = sampled[np.unique(reached.draws, return_index=True)[1]]

    def margin_at(self, level: int) -> float:
        chances, drawn = self._chances_at(level), len(self._drawn)
        unseen, growth = (
            self._squares @ (1 / chances - 1),
            1 + self.texts_until(level) / max(drawn, 1),
        )
        return self.skipped + max(
            _margin(it.share, 1 / max(left * unseen + it.rest, 1e-15))
            for it in self._values
            for left in [it.left * self._steering(it, chances) + it.caution / growth]
        )

    def _steering(self, value: _Value, later: np.ndarray) -> float:
        """How much less the model's errors will count, as an aim draws the posts that have them."""
        now = self._chances[self._drawn]
        lucks = 1 - now, now * (1 / later[self._drawn] - 1)
        before, after = (value.misfits @ it / max(self._parts @ it, 1e-15) for it in lucks)
        return float(after / before) if before else 1.0

    def texts_until(self, level: int) -> float:
        return float(self._texts @ (self._chances_at(level) - self._chances))

    def level_after(self, texts: float) -> int:
        return min(first_level(lambda it: self.texts_until(it) >= texts), LEVELS)

    def _chances_at(self, level: int) -> np.ndarray:
        return np.clip(self._sizes * level / LEVELS, self._chances, 1)

    def _learn(self, data: Observations, reached: Observations, is_aimed: bool) -> None:
        means = estimate_values(reached)
        bounds = [Bounds.of(data, *it) for it in zip(np.eye(len(means)), means, strict=True)]
        margins = [float(np.ptp(it.interval())) / 2 for it in bounds]
        self.skipped = max(replace(it, unreached=0).width for it in bounds) / 2
        self.margin, widest = max(margins), int(np.argmax(margins))
        alone = estimate_values(replace(reached, predictions=0 * reached.predictions))[widest]
        plain = alone.variance
        if is_aimed:  # what as many texts would give with equal chances
            even = min((int(reached.draws.max()) + 1) / len(np.unique(reached.texts)), 1)
            own = np.bincount(reached.draws, alone.errors * np.sqrt(reached.sample.chances))
            plain += float(own @ own) * (1 / even - 1) - alone.sampling_variance
        self.gain = plain / means[widest].variance if means[widest].variance else 1.0
        drawn, part = reached.sampling_variance(reached.expansion), np.mean(data.chances > 0)
        self._parts, self._values = np.bincount(reached.draws, reached.expansion) ** 2, []
        for it in means:
            luck = it.sampling_variance / it.variance if it.variance else 1.0
            left = luck / it.effective_n / drawn if drawn else 1
            seen = reached.sampling_variance(it.errors, it.residuals)
            seen = min(seen / it.sampling_variance, 1) if seen else 1
            rest, misfits = (
                part * (1 - luck) / it.effective_n,
                np.bincount(reached.draws, it.residuals),
            )
            self._values.append(_Value(it.value, left * seen, left * (1 - seen), rest, misfits**2))

    def forecast(self, margin: float) -> Forecast:
        now, gain, skipped = self.margin, self.gain, self.skipped
        if now is not None and now <= margin:
            return Forecast(now, gain, 0, None, skipped)
        if (level := first_level(lambda it: self.margin_at(it) <= margin)) > LEVELS:
            return Forecast(now, gain, None, self.margin_at(LEVELS), skipped)
        return Forecast(now, gain, max(math.ceil(self.texts_until(level)), 1), None, skipped)


def first_level(holds: Callable[[int], bool]) -> int:
    """Over `LEVELS` if it never does."""
    return 1 + bisect_left(range(1, LEVELS + 1), True, key=holds)


def _margin(share: float, n: float) -> float:
    low, high = wilson(share, n)
    return (high - low) / 2
