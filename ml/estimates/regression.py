"""Regressions, by the same pseudo-answers as a share.

The moment conditions of a regression are linear in the answer, whether that is the outcome or a
predictor (Egami et al., 2023). So the model's predictions enter them, and the sample corrects them.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ml.estimates.differences import Effect, two_sided
from ml.estimates.estimator import (
    MIN_EACH_WAY,
    Observations,
    Z,
    effective_count,
    student_factor,
    tune_weight,
)
from ml.estimates.shares import Undefined, require_sample

INTERCEPT = "intercept"
ANSWERS_A_TERM = 5  # of the rarer kind; with fewer, intervals cover too little
MOST_STEPS = 40
MOST_UNREACHED = 5_000  # of the posts without a chance stand for them all
UNBOUNDED = (
    "The posts without an answer could make a coefficient infinite. Label them, or leave a "
    "column out."
)


@dataclass(frozen=True)
class Link:
    mean: Callable[[np.ndarray], np.ndarray]  # from the linear predictor
    slope: Callable[[np.ndarray], np.ndarray]  # from the mean


LOGIT = Link(lambda x: (1 + np.tanh(x / 2)) / 2, lambda mean: mean * (1 - mean))
IDENTITY = Link(lambda x: x, np.ones_like)


@dataclass(frozen=True)
class Case:
    """How a post enters the regression if its answer is among some values."""

    x: np.ndarray  # posts by terms, with the intercept first
    values: np.ndarray  # 1 for each value that this case is for, and 0 for the others
    scores: np.ndarray  # the outcome is a value's score times the post's `factor`
    factors: np.ndarray

    def take(self, rows: np.ndarray) -> "Case":
        return replace(self, x=self.x[rows], factors=self.factors[rows])

    def misfits(self, answers: np.ndarray, fitted: np.ndarray) -> np.ndarray:
        return answers @ self.scores * self.factors - answers @ self.values * fitted


class Fit:
    """A fitted regression, which gives an interval for any smooth function of its coefficients.

    The intervals are Wald's, from a sandwich variance. Raises `Undefined`.
    """

    def __init__(
        self, data: Observations, cases: Sequence[Case], link: Link, weight: float | None = None
    ) -> None:
        self.data, self.link, self.is_penalised = data, link, False
        used = np.flatnonzero(data.is_sampled & (data.weights > 0))
        # Standard units keep the solver stable, whether a column holds years or followers.
        known = np.concatenate([it.x[used] for it in cases])
        centre, scale = known.mean(axis=0), known.std(axis=0)
        centre[0], scale[0], scale[scale == 0] = 0, 1, 1
        if np.linalg.matrix_rank((known - centre) / scale, tol=1e-6) < len(scale):
            raise Undefined(
                "One of the terms follows from the others in the sample. Leave a column out."
            )
        self._to_raw = np.diag(1 / scale)
        self._to_raw[:, 0] -= centre / scale
        self._cases = [replace(it, x=(it.x - centre) / scale) for it in cases]
        self._sampled = [it.take(used) for it in self._cases]

        alone = data.expansion[:, None] * data.sample.answers
        try:
            self._beta, self._bread = self._solve(self._sampled, alone)
        except Undefined:  # the terms separate the answers, so a coefficient would be infinite
            self.is_penalised, weight = True, 0
            self._beta, self._bread = self._solve(self._sampled, alone, 1 / self._labels)
        leverage = sum(
            alone @ it.values * link.slope(self._fitted(it)) * np.sum(it.x @ self._bread * it.x, 1)
            for it in self._sampled
        )
        if weight is None:
            weight = tune_weight(data, *self._influences())
        if weight:
            pseudo = weight * data.prediction_expansion[:, None] * data.predictions
            pseudo[used] += alone - weight * data.expansion[:, None] * data.sample.predictions
            try:
                self._beta, self._bread = self._solve(self._cases, pseudo, start=self._beta)
            except Undefined:  # the pseudo-answers of a small group can fall outside 0 to 1
                weight = 0

        errors, predicted = self._influences()
        self._errors, self._residuals = (
            data.expansion[:, None] * (it - data.expansion @ it)
            for it in (errors, errors - weight * predicted)
        )
        # The fit leans towards each sampled post, which hides part of its error (HC3).
        # So it would, with every post labelled, towards a much-copied text.
        in_corpus = leverage * data.sample.chances
        lucky, whole = (
            np.bincount(data.draws, it)[data.draws] for it in (leverage - in_corpus, in_corpus)
        )
        self._residuals /= np.maximum(1 - lucky, 0.25)[:, None]
        self._unshrinking = 1 / np.maximum(1 - whole + in_corpus, 0.25)

    @property
    def coefficients(self) -> np.ndarray:
        return self._beta @ self._to_raw

    def effects(self, names: Sequence[str]) -> dict[str, Effect]:
        """Of each coefficient, the intercept first."""
        found = zip([INTERCEPT, *names], self.coefficients, np.eye(len(names) + 1), strict=True)
        return {name: self.effect(value, gradient) for name, value, gradient in found}

    def effect(self, value: float, gradient: np.ndarray) -> Effect:
        """Of a function of the coefficients with this value and gradient (the delta method)."""
        data, direction = self.data, self._to_raw @ gradient
        errors, residuals = self._errors @ direction, self._residuals @ direction
        variance = data.population_variance(errors * self._unshrinking)
        if sampling := data.sampling_variance(errors, residuals):
            # With a rare answer or unequal weights, a few posts make up the variance
            # (Satterthwaite).
            parts = np.bincount(data.draws, residuals) ** 2
            freedom = max(effective_count(parts), 3) * (1 + variance / sampling)
            widened = (variance + sampling) * student_factor(freedom)
            variance = max(widened, variance + self._unseen_variance(direction))
        variance = data.with_clusters(variance, errors)
        if self.is_penalised:  # separated answers leave no residuals to estimate a variance from
            variance = max(variance, direction @ self._bread @ direction / self._labels)
        error, value = math.sqrt(variance), float(value)
        below, above = (self._stretch(sign * direction) for sign in (-1, 1))
        nearest = max(value - below, -value - above, 0)  # to 0
        p = two_sided(nearest / error) if error else float(nearest < 1e-9)
        return Effect(value, value - below - Z * error, value + above + Z * error, p)

    def _unseen_variance(self, direction: np.ndarray) -> float:
        """The least that the luck of the draw is taken to add.

        A small group's sample may hold none of the rare answers that the model gets wrong, and its
        residuals then show no luck at all. So allow for half of one such answer, as Haldane's
        correction does, but for no more than the fit itself expects of the labels alone.
        """
        data = self.data
        misfits, pulls, slopes = np.zeros((3, len(data.draws)))
        for it in self._sampled:
            fitted, having = self._fitted(it), data.sample.answers @ it.values
            misfits += it.misfits(data.sample.answers, fitted)
            pulls += having * np.abs(it.x @ self._bread @ direction)
            slopes += having * self.link.slope(fitted)
        squares, fourths = (data.expansion @ misfits**power for power in (2, 4))
        sizes = data.expansion * pulls * np.sqrt(1 - data.sample.chances)
        spreads = np.sqrt(slopes * squares / (data.expansion @ slopes))
        parts = np.bincount(data.draws, sizes * spreads) ** 2
        if not (expected := float(parts.sum())):
            return 0.0
        one_answer = parts @ np.bincount(data.draws, sizes) ** 2 / expected * fourths / squares
        return float(1 / (1 / expected + 2 / one_answer))

    @cached_property
    def _labels(self) -> float:
        return effective_count(np.bincount(self.data.draws, self.data.expansion))

    def _fitted(self, case: Case) -> np.ndarray:
        return self.link.mean(case.x @ self._beta)

    def _influences(self) -> tuple[np.ndarray, np.ndarray]:
        """Of each sampled post on each coefficient: by its answer, and by its prediction."""
        sample = self.data.sample
        answers, predictions = (
            sum(it.x * it.misfits(table, self._fitted(it))[:, None] for it in self._sampled)
            for table in (sample.answers, sample.predictions)
        )
        return answers @ self._bread, predictions @ self._bread

    @cached_property
    def _unanswered(self) -> tuple[list[Case], np.ndarray, np.ndarray, np.ndarray] | None:
        """The sample, then the posts that it cannot speak for: their cases and their weights,
        the sample's weighted answers, and the coefficients from those alone.
        """
        data = self.data
        skipped, outside = np.flatnonzero(data.is_skipped), np.flatnonzero(data.chances == 0)
        if not len(skipped) + len(outside):
            return None
        step, known = 1 + len(outside) // MOST_UNREACHED, np.flatnonzero(data.is_sampled)
        rows = np.concatenate([known, skipped, outside[::step]])
        mass = data.weights[rows] / np.where(data.chances > 0, data.drawn_chances, 1 / step)[rows]
        answers = np.nan_to_num(data.answers[rows]) * (mass := mass / mass.sum())[:, None]
        cases, mass[: len(known)] = [it.take(rows) for it in self._cases], 0
        return cases, mass, answers, self._solve(cases, answers, self._penalty, self._beta)[0]

    @property
    def _penalty(self) -> float:
        return self.is_penalised / self._labels

    def _stretch(self, direction: np.ndarray) -> float:
        """How far a function of the coefficients can rise, with the posts that have no answer."""
        if not self._unanswered:
            return 0.0
        cases, mass, answers, beta = self._unanswered
        pulls = sum(
            (it.x @ self._bread @ direction)[:, None]
            * (np.outer(it.factors, it.scores) - np.outer(self._fitted(it), it.values))
            for it in cases
        )
        worst = mass[:, None] * np.eye(answers.shape[1])[np.argmax(pulls, axis=1)]
        return max(
            float((self._solve(cases, answers + worst, self._penalty, beta)[0] - beta) @ direction),
            0,
        )

    def _solve(
        self,
        cases: Sequence[Case],
        answers: np.ndarray,
        penalty: float = 0,
        start: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Newton's method on weighted answers. Gives the coefficients and the inverse of the
        information. With a `penalty` of one over the number of labels, it is Firth's (1993).
        """
        x = np.concatenate([it.x for it in cases])
        trials = np.concatenate([answers @ it.values for it in cases])
        successes = np.concatenate([answers @ it.scores * it.factors for it in cases])
        beta = np.zeros(x.shape[1]) if start is None else start
        for _ in range(MOST_STEPS * (5 if penalty else 1)):
            fitted = self.link.mean(x @ beta)
            weights = trials * self.link.slope(fitted)
            if np.linalg.eigvalsh(information := (x.T * weights) @ x)[0] < 1e-9:
                break
            bread, misfits = np.linalg.inv(information), successes - trials * fitted
            if penalty:
                misfits += penalty * weights * np.sum(x @ bread * x, axis=1) * (0.5 - fitted)
            step = bread @ (x.T @ misfits)
            if self.link is IDENTITY or (size := np.abs(step).max()) < 1e-8:
                return beta + step, bread
            beta = beta + step * min(0.5 if penalty else 1, 2 / size)
        raise Undefined(UNBOUNDED)


def with_intercept(terms: Mapping[str, np.ndarray], posts: int) -> np.ndarray:
    return np.column_stack([np.ones(posts), *terms.values()])


def explain_answer(
    data: Observations, scores: np.ndarray, terms: Mapping[str, np.ndarray], link: Link
) -> Fit:
    """Regress the answer's score on the terms, each with a number for every post."""
    is_share = np.isin(scores, (0, 1)).all()
    _check(data, scores if is_share else None, terms)
    posts = len(data.weights)
    case = Case(with_intercept(terms, posts), np.ones(len(scores)), scores, np.ones(posts))
    # If the terms are groups, a comparison of them takes this weight too.
    return Fit(
        data, [case], link, data.model_weight(scores)[0] if data.peers and is_share else None
    )


def explain_column(
    data: Observations, value: int, outcome: np.ndarray, terms: Mapping[str, np.ndarray], link: Link
) -> Fit:
    """Regress a number on having a value, which is the first term, and on the other terms."""
    having = np.eye(data.answers.shape[1])[value]
    _check(data, having, terms)
    x = with_intercept(terms, len(outcome))
    cases = [
        Case(np.insert(x, 1, flag, axis=1), values, values, outcome)
        for flag, values in ((1, having), (0, 1 - having))
    ]
    return Fit(data, cases, link)


def regress(
    data: Observations, value: int, terms: Mapping[str, np.ndarray], link: Link = LOGIT
) -> dict[str, Effect]:
    """The coefficients of having a value."""
    scores = np.eye(data.answers.shape[1])[value]
    return explain_answer(data, scores, terms, link).effects(list(terms))


def _check(data: Observations, having: np.ndarray | None, terms: Mapping[str, np.ndarray]) -> None:
    require_sample(data, "This question")
    passes, is_used = data.sample.answers.sum(axis=1), data.is_sampled & (data.weights > 0)
    for name, column in terms.items():
        if np.ptp(column[is_used][passes > 0]) == 0:
            raise Undefined(f"“{name}” is the same for every labelled post in the sample.")
    needed = max(ANSWERS_A_TERM * len(terms), MIN_EACH_WAY)
    if having is None:
        if passes.sum() < 2 * needed:
            raise Undefined(f"The sample has {passes.sum():.0f} posts. This needs {2 * needed}.")
    elif min(count := data.sample.answers.sum(axis=0) @ having, passes.sum() - count) < needed:
        raise Undefined(
            f"The sample has {count:.0f} posts with this answer and "
            f"{passes.sum() - count:.0f} without. This needs {needed} of each."
        )
