"""How far annotators agree on one group of questions: overall, by question and by pair.

Cohen's kappa (1960), Fleiss' kappa (1971) and Krippendorff's alpha (2004). The unit is one
question on one post, and only units with two or more answers count.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat

import numpy as np

from ml.agreement.cohen import Comparisons, kappa, mean_kappa
from ml.agreement.figures import Rows, estimate, mean
from ml.agreement.ordinal import ordinal_alpha, quadratic_weights
from ml.agreement.ratings import Ratings, number, pairs_within
from ml.figure import Figure

# Landis and Koch (1977): the upper end of each band.
BANDS = ((0.2, "slight"), (0.4, "fair"), (0.6, "moderate"), (0.8, "substantial"))

Matrix = list[list[int]]


@dataclass(frozen=True, slots=True)
class AgreementSummary:
    """`n` counts units; Cohen's n counts two answers to a unit once for each pair of annotators.

    Fleiss' kappa is over the units with `raters` answers, the commonest number. `confusion` holds
    every two answers to a unit in both orders, so it is symmetric. On a scale, alpha is ordinal
    and there is a quadratically weighted kappa too.
    """

    n: int
    raters: int
    observed: Figure
    cohen: Figure
    fleiss: Figure
    alpha: Figure
    confusion: Matrix
    weighted_kappa: Figure | None = None


@dataclass(frozen=True, slots=True)
class PairAgreement:
    """Two annotators who share a unit. `confusion` has the first one's values down its side."""

    first: int
    second: int
    cohen: Figure
    confusion: Matrix
    weighted_kappa: Figure | None = None

    @property
    def observed(self) -> float:
        return sum(row[i] for i, row in enumerate(self.confusion)) / self.cohen.n


def strength(value: float) -> str:
    """The customary word for a kappa."""
    if value <= 0:
        return "poor"
    return next((word for top, word in BANDS if round(value, 2) <= top), "almost perfect")


class Overlap:
    """The answers that can be compared, arranged once for all their figures.

    With `questions`, only those count. All posts are still resampled, so a question's interval is
    the same whichever others are measured with it.
    """

    def __init__(
        self, ratings: Ratings, questions: Sequence[int] | None = None, *, intervals: bool = True
    ) -> None:
        shared = ratings.shared()
        posts = np.unique(shared.post)
        if questions is not None:
            shared = shared.take(np.isin(shared.question, questions))
        self.ratings, self.units, self._intervals = shared, shared.units, intervals
        self._post, self.post_count = np.searchsorted(posts, self.units.post), len(posts)
        self._first, self._second = a, b = pairs_within(shared.unit)
        pair = number(shared.annotator[a], shared.annotator[b])
        self._comparisons = Comparisons(pair, shared.value[a], shared.value[b], shared.value_count)
        self._weighted = None
        if len(points := np.array(shared.points)):
            # Two answers have a distance only if both are on the scale.
            self._is_scaled = kept = ~np.isnan(points[shared.value[a]] + points[shared.value[b]])
            columns = pair[kept], shared.value[a[kept]], shared.value[b[kept]]
            self._weighted = Comparisons(*columns, shared.value_count, quadratic_weights(points))

    @cached_property
    def overall(self) -> AgreementSummary:
        return self._measure(np.zeros(len(self._post), int), 1)[0]

    def by_question(self) -> dict[int, AgreementSummary]:
        questions, group = np.unique(self.units.question, return_inverse=True)
        measured = [self.overall] if len(questions) == 1 else self._measure(group, len(questions))
        return dict(zip(questions.tolist(), measured, strict=True))

    def by_pair(self) -> list[PairAgreement]:
        pair = self._comparisons.pair
        sample = np.unique(pair, return_index=True)[1]
        rows = self._rows(pair, self._post[self._compared], len(sample))
        return list(
            map(
                PairAgreement,
                self.ratings.annotator[self._first[sample]].tolist(),
                self.ratings.annotator[self._second[sample]].tolist(),
                estimate(kappa, self._comparisons.features, rows),
                self._comparisons.confusions(pair, len(sample)).tolist(),
                estimate(kappa, self._weighted.features, rows.where(self._is_scaled))
                if self._weighted
                else repeat(None),
            )
        )

    def by_annotator(self) -> dict[int, Figure]:
        """The share of the others who gave the same answer, over each annotator's answers."""
        unit, value = self.ratings.unit, self.ratings.value
        agreeing = (self.units.counts[unit, value] - 1) / (self.units.raters[unit] - 1)
        annotators, group = np.unique(self.ratings.annotator, return_inverse=True)
        rows = self._rows(group, self._post[unit], len(annotators))
        return dict(zip(annotators.tolist(), mean(agreeing, rows), strict=True))

    @property
    def _compared(self) -> np.ndarray:
        """The unit of each comparison."""
        return self.ratings.unit[self._first]

    def _rows(self, group: np.ndarray, post: np.ndarray, count: int) -> Rows:
        return Rows(group, post, count, self.post_count, self._intervals)

    def _measure(self, group: np.ndarray, count: int) -> list[AgreementSummary]:
        """The figures of each group of units."""
        rows = self._rows(group, self._post, count)
        compared = replace(rows, group=group[self._compared], post=self._post[self._compared])
        raters, agreement = self.units.raters, self.units.agreement
        features = np.column_stack([raters * (1 - agreement), self.units.counts])
        commonest = _commonest(raters, group, count)
        even = raters == commonest[group]
        confusions = self._comparisons.confusions(compared.group, count)
        return list(
            map(
                AgreementSummary,
                np.bincount(group, minlength=count).tolist(),
                commonest.tolist(),
                mean(agreement, rows),
                mean_kappa(self._comparisons, compared),
                estimate(_fleiss, features[even], rows.where(even)),
                ordinal_alpha(self.units, rows, np.array(self.ratings.points))
                if self._weighted
                else estimate(_alpha, features, rows),
                (confusions + confusions.swapaxes(1, 2)).tolist(),
                mean_kappa(self._weighted, compared.where(self._is_scaled))
                if self._weighted
                else repeat(None),
            )
        )


def _commonest(raters: np.ndarray, group: np.ndarray, count: int) -> np.ndarray:
    """Each group's commonest number of raters; of two as common, the larger."""
    width = raters.max(initial=0) + 1
    table = np.bincount(group * width + raters, minlength=count * width).reshape(count, width)
    return width - 1 - table[:, ::-1].argmax(axis=1)


def _fleiss(sums: np.ndarray) -> np.ndarray:
    """From the summed disagreement, followed by the count of each value."""
    n = sums[:, 1:].sum(axis=1)
    return 1 - n * sums[:, 0] / (n * n - (sums[:, 1:] ** 2).sum(axis=1))


def _alpha(sums: np.ndarray) -> np.ndarray:
    """Alpha differs from Fleiss' kappa only in drawing its chance pairs without replacement."""
    n = sums[:, 1:].sum(axis=1)
    return 1 - (1 - _fleiss(sums)) * (n - 1) / n
