"""The prediction-powered estimator (PPI++: Angelopoulos et al., 2023) for a sample drawn by lot.

Each post has a prediction f, made without its own label. A post in the sample also has its answer
y and its chance π. Every figure is a weighted mean, or a ratio of means, of the pseudo-answers

    λ·f + (y − λ·f) / π   in the sample,        λ·f   outside it,

with λ tuned for the least variance. A useless model gets λ = 0, and a wrong one biases nothing.

A model that is too slow for a corpus may have predicted only a larger random sample, which holds
the labelled one. The means then run over that first phase (two-phase sampling: Neyman, 1938).

Replication packages carry this file as it is, so it imports nothing of the project.
"""

import math
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

Z = 1.959964
MIN_EACH_WAY = 10  # positives, and negatives, before the model may help
MOST_PAIRED = 10_000  # posts, from which the sizes of large clusters are judged


@dataclass(frozen=True)
class Observations:
    """One question, with a row for each post of the population.

    `answers` and `predictions` have a column for each value. A row sums to 1, or for a gated
    question to how far the post passes the gate.
    """

    answers: np.ndarray  # NaN outside the sample
    predictions: np.ndarray  # out of fold; zeros where there is no model
    chances: np.ndarray  # of being in the sample; 0 where it has not reached
    weights: np.ndarray
    texts: np.ndarray  # posts that were drawn together, as copies are, share an id
    clusters: np.ndarray  # ids, with a column for each way to cluster, such as author and thread
    is_finite: bool  # the figures are for exactly these posts, not for more of their kind
    prediction_chances: np.ndarray  # of being in the first phase, or 0 if the post is not
    is_skipped: np.ndarray  # drawn, and left without an answer
    drawn_chances: np.ndarray  # of being in the sample, or skipped
    peers: "Peers | None" = None  # if these posts are one of several groups

    def where(self, kept: np.ndarray) -> Self:
        rows = np.flatnonzero(kept)
        arrays = (it.name for it in fields(self) if it.type is np.ndarray)
        return replace(self, **{name: getattr(self, name).take(rows, axis=0) for name in arrays})

    def filled(self, value: int) -> Self:
        """As if every skipped post had this value."""
        answers = self.answers.copy()
        answers[self.is_skipped] = np.eye(answers.shape[1])[value]
        is_unread = self.is_skipped & (self.prediction_chances == 0)
        return replace(
            self,
            answers=answers,
            chances=self.drawn_chances,
            prediction_chances=np.where(is_unread, self.drawn_chances, self.prediction_chances),
            is_skipped=np.zeros_like(self.is_skipped),
            peers=self.peers or self._alone,
        )

    @cached_property
    def unreached(self) -> float:
        """The most that the posts without a chance can be of those that pass the gate."""
        if not (outside := self.weights[self.chances == 0].sum()):
            return 0.0
        passing = self.expansion @ self.sample.answers.sum(axis=1) if self.is_sampled.any() else 0
        return float(outside / (outside + passing * (self.weights.sum() - outside)))

    @cached_property
    def _alone(self) -> "Peers":
        return Peers(self, np.zeros(len(self.chances), int))

    def model_weight(self, scores: np.ndarray) -> tuple[float, float]:
        """λ, and roughly how many labels it was tuned on."""
        if not self.sample.predictions.any():
            return 0.0, 0.0
        return (self.peers or self._alone).model_weight(scores)

    @cached_property
    def is_sampled(self) -> np.ndarray:
        return ~np.isnan(self.answers[:, 0])

    @cached_property
    def sample(self) -> Self:
        return self.where(self.is_sampled & (self.weights > 0))

    @cached_property
    def expansion(self) -> np.ndarray:
        """The part of the population that each post of the sample stands for (Hájek)."""
        inverse = self.sample.weights / self.sample.chances
        return inverse / inverse.sum()

    @cached_property
    def prediction_expansion(self) -> np.ndarray:
        """The part of the population that each post's prediction stands for."""
        chances = self.prediction_chances * (self.chances > 0)
        inverse = np.divide(self.weights, chances, np.zeros(len(chances)), where=chances > 0)
        return inverse / inverse.sum()

    @cached_property
    def mean_prediction(self) -> np.ndarray:
        return self.prediction_expansion @ self.predictions

    @cached_property
    def second_chances(self) -> np.ndarray:
        """Each sampled post's chance of being labelled, once it was in the first phase."""
        return np.minimum(self.sample.chances / self.sample.prediction_chances, 1)

    @cached_property
    def draws(self) -> np.ndarray:
        """For each post of the sample, the number of its draw: copies in a stratum share one."""
        return _numbered(self.sample.texts, self.sample.chances)

    def sampling_variance(self, errors: np.ndarray, residuals: np.ndarray | None = None) -> float:
        """What the luck of the draw adds. `errors` are the sampled posts' parts in a figure.

        A model leaves only its `residuals` of them, but does not help with the first phase's luck.
        """
        first = errors * np.sqrt(self.second_chances - self.sample.chances)
        second = (errors if residuals is None else residuals) * np.sqrt(1 - self.second_chances)
        return _sum_of_squares(first, self.draws) + _sum_of_squares(second, self.draws)

    def population_variance(self, errors: np.ndarray) -> float:
        """What would be left with every post labelled, if texts were independent."""
        if self.is_finite:
            return 0.0
        return _sum_of_squares(errors * np.sqrt(self.sample.chances), self.draws)

    def with_clusters(self, variance: float, errors: np.ndarray) -> float:
        """Add the covariance within clusters, if it is positive.

        Few or unequal clusters give a rough estimate of it, which Student's t allows for. A sample
        can also miss how alike a large cluster's posts are, so they count as no less alike than
        those of the usual cluster.
        """
        for clusters, cells, pairs in () if self.is_finite else self._cluster_cells:
            sizes = np.bincount(clusters, self.expansion)
            # A large cluster draws the figure towards itself, which hides part of its error.
            unshrunk = errors / np.maximum(1 - sizes, 0.5)[clusters]
            within = _sum_of_squares(unshrunk, clusters) - _sum_of_squares(unshrunk, cells)
            usual = pairs * self._covariance_within(errors, clusters, cells)
            within += max(usual - within, 0) * (1 - float(self.expansion @ self.sample.chances))
            if within > 0:
                variance += within
                # Satterthwaite would square this ratio, and trust a low estimate the most.
                freedom = max(effective_count(sizes**2) - 1, 2) * variance / within
                variance *= student_factor(freedom)
        return variance

    def _covariance_within(
        self, errors: np.ndarray, clusters: np.ndarray, cells: np.ndarray
    ) -> float:
        """Of two draws from one cluster. A cluster counts by its draws, and not by its pairs."""
        first = np.unique(cells, return_index=True)[1]
        clusters, stands_for = clusters[first], 1 / self.sample.chances[first]
        own = np.bincount(cells, errors) / np.bincount(cells, self.expansion)
        products, pairs = (
            np.sum((np.bincount(clusters, it) ** 2 - np.bincount(clusters, it**2)) / sizes)
            for sizes in [np.bincount(clusters)]
            for it in (own * stands_for, stands_for)
        )
        return float(products / max(pairs, 1))

    @cached_property
    def _cluster_cells(self) -> list[tuple[np.ndarray, np.ndarray, float]]:
        """The sample's clusters and their draws, and the chance that two posts share a cluster."""
        some, found = slice(None, None, 1 + len(self.weights) // MOST_PAIRED), []
        parts = self.weights[some] / (self.weights[some].sum() or 1)
        for own, ids in zip(self.sample.clusters.T, self.clusters[some].T, strict=True):
            pairs = _sum_of_squares(parts, _numbered(ids))
            pairs -= _sum_of_squares(parts, _numbered(ids, self.texts[some]))
            found.append((_numbered(own), _numbered(own, self.draws), pairs))
        return found


class Peers:
    """The groups of one sample. They share the model's weight, so that it helps small ones too."""

    def __init__(self, data: Observations, groups: np.ndarray) -> None:
        self._data, self._groups = data, _numbered(groups[data.is_sampled & (data.weights > 0)])
        self._weights: dict[bytes, tuple[float, float]] = {}

    def model_weight(self, scores: np.ndarray) -> tuple[float, float]:
        if (key := scores.tobytes()) not in self._weights:
            self._weights[key] = self._tune(scores)
        return self._weights[key]

    def _tune(self, scores: np.ndarray) -> tuple[float, float]:
        """What sets the groups apart is no help within one, so each is centred on its own mean."""
        data, sample, groups = self._data, self._data.sample, self._groups
        if (rarer := _rarer(data, scores)) < MIN_EACH_WAY - 1e-9:
            return 0.0, 0.0

        def ratio(above: np.ndarray, below: np.ndarray | float) -> np.ndarray:
            top, bottom = (np.bincount(groups, data.expansion * it) for it in (above, below))
            return (top / np.where(bottom > 0, bottom, np.inf))[groups]

        y, passes = sample.answers @ scores, sample.answers.sum(axis=1)
        plain = ratio(y, passes)
        f = sample.predictions @ scores - plain * sample.predictions.sum(axis=1)
        telling = effective_count(_lucky_sizes(data, data.expansion * passes) ** 2)
        return tune_weight(data, y - plain * passes, f - ratio(f, 1)), min(telling, 4 * rarer)


@dataclass(frozen=True)
class Mean:
    """A share or a mean. The arrays hold each sampled post's part in its error."""

    value: float
    model_weight: float  # λ
    errors: np.ndarray
    residuals: np.ndarray  # what the model leaves of `errors`
    sampling_variance: float
    variance: float  # in all
    effective_n: float  # how many independent labels would be as precise


def estimate_mean(data: Observations, scores: np.ndarray) -> Mean:
    """The mean score of the values, each from 0 to 1, among the posts that pass the gate.

    A share gives one value the score 1. The sample must hold a post that passes.
    """
    sample, expansion = data.sample, data.expansion
    y, passes = sample.answers @ scores, sample.answers.sum(axis=1)
    f, may_pass = sample.predictions @ scores, sample.predictions.sum(axis=1)
    plain = expansion @ y / (expansion @ passes)
    weight, tuned_on = data.model_weight(scores)

    shift = weight * (data.mean_prediction - expansion @ sample.predictions)
    passing = max(expansion @ passes + shift.sum(), expansion @ passes / 2)
    value = float(np.clip((expansion @ y + shift @ scores) / passing, 0, 1))
    errors, predicted = (
        expansion * (part - expansion @ part) / passing
        for part in (y - value * passes, f - value * may_pass)
    )
    residuals = errors - weight * predicted

    # A small sample often holds none of a rare value, or of a good model's rare errors. As in
    # Wilson's interval, add z² imagined posts, on which the model is of no use.
    parts = expansion * passes / (expansion @ passes)
    spread = float(np.clip(expansion @ sample.answers @ scores**2 / (expansion @ passes), 0, 1))
    spread = max(spread - plain**2, 0)
    sizes = _lucky_sizes(data, parts) if data.is_finite else np.bincount(data.draws, parts)
    seen = min(telling := effective_count(sizes**2), 4 * _rarer(data, scores))
    trust = seen / (seen + Z * Z)
    drawn, left = data.sampling_variance(parts), data.population_variance(parts)
    # Tuning λ uses up two posts, and with unequal weights a few posts make up the variance.
    tuning = 1 + 2 * (weight > 0) / (tuned_on + Z * Z)
    tuning *= student_factor(1 / np.clip(1 / telling - 1 / np.count_nonzero(sizes), 1e-12, 1 / 15))
    luck = data.sampling_variance(errors, residuals)
    sampling = tuning * (trust * luck + (1 - trust) * spread * drawn)
    # However well the model does on the sample, it may err on three in every n of the posts with
    # low chances (the rule of three: Hanley and Lippman-Hand, 1983).
    sampling = max(sampling, min((3 * drawn / Z) ** 2, spread * drawn))
    # A much-copied text draws the figure towards itself, which hides part of its error.
    own = np.bincount(data.draws, parts * sample.chances)[data.draws] - parts * sample.chances
    population = (
        trust * data.population_variance(errors / np.maximum(1 - own, 0.5))
        + (1 - trust) * spread * left
    )
    variance = data.with_clusters(sampling + population, errors)
    if drawn + left == 0:
        effective_n = math.inf
    else:
        effective_n = spread / variance if min(spread, variance) > 1e-15 else 1 / (drawn + left)
    return Mean(value, weight, errors, residuals, sampling, variance, float(effective_n))


def tune_weight(data: Observations, answers: np.ndarray, predictions: np.ndarray) -> float:
    """λ: the slope of the sample's answers on its predictions, from 0 to 1."""
    mass = data.expansion * (1 - data.second_chances)
    centred = predictions - data.expansion @ predictions
    spread = np.sum(mass @ centred**2)
    slope = np.sum(mass @ (centred * answers)) / spread if spread > 1e-12 else 0
    return float(np.clip(slope, 0, 1))


def estimate_values(data: Observations) -> list[Mean]:
    """The share of each value. Each has its own λ, so they are rescaled to sum to 1."""
    means = [estimate_mean(data, scores) for scores in np.eye(data.answers.shape[1])]
    total = sum(mean.value for mean in means)
    return [replace(mean, value=mean.value / total) for mean in means]


def wilson(share: float, n: float, z: float = Z) -> tuple[float, float]:
    """The score interval of a share among n draws (Wilson, 1927), by default at 95%."""
    pad = z * z / n
    centre = (share + pad / 2) / (1 + pad)
    half = z * math.sqrt(max(share * (1 - share), 0) / n + pad / (4 * n)) / (1 + pad)
    return max(min(centre - half, share), 0.0), min(max(centre + half, share), 1.0)


def _rarer(data: Observations, scores: np.ndarray) -> float:
    """The draws that have a value, or those that lack it if they are fewer."""
    counts = 1 / np.bincount(data.draws)[data.draws]
    having, passing = counts @ data.sample.answers @ scores, (counts @ data.sample.answers).sum()
    return float(min(having, passing - having))


def _lucky_sizes(data: Observations, parts: np.ndarray) -> np.ndarray:
    """Each draw's part in the luck. A text that was sure to be drawn has none, however heavy."""
    sizes = np.bincount(data.draws, parts * np.sqrt(1 - data.sample.chances))
    return sizes if sizes.any() else np.bincount(data.draws, parts)


def _numbered(first: np.ndarray, second: np.ndarray | None = None) -> np.ndarray:
    """Number the distinct ids, or pairs of ids, from 0."""
    numbers = np.unique(first, return_inverse=True)[1]
    if second is None or (second == second[:1]).all():
        return numbers
    return _numbered(numbers * len(second) + _numbered(second))


def _sum_of_squares(parts: np.ndarray, groups: np.ndarray) -> float:
    totals = np.bincount(groups, parts)
    return float(totals @ totals)


def effective_count(sizes: np.ndarray) -> float:
    """How many equal sizes these are worth (Kish)."""
    return float(sizes.sum() ** 2 / (sizes @ sizes))


def student_factor(freedom: float) -> float:
    """What widens a variance so that a normal interval is Student's (Wallace, 1959)."""
    square = (Z * (8 * freedom + 3) / (8 * freedom + 1)) ** 2
    return freedom * math.expm1(square / freedom) / Z**2
