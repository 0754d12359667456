"""Logistic regression and linear trends, by the same pseudo-answers as a share."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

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
SEPARATED = (
    "The columns separate the answers perfectly in the sample, so a coefficient would be "
    "infinite. Leave a column out, or label more posts."
)


@dataclass(frozen=True)
class Link:
    mean: Callable[[np.ndarray], np.ndarray]  # from the linear predictor
    slope: Callable[[np.ndarray], np.ndarray]  # from the mean


LOGIT = Link(lambda x: (1 + np.tanh(x / 2)) / 2, lambda mean: mean * (1 - mean))
IDENTITY = Link(lambda x: x, np.ones_like)


def regress(
    data: Observations, value: int, terms: Mapping[str, np.ndarray], link: Link = LOGIT
) -> dict[str, Effect]:
    """Regress having a value on the terms, each with a number for every post.

    The intervals are Wald's, from a sandwich variance. Raises `Undefined`.
    """
    is_used = data.is_sampled & (data.weights > 0)
    _check(data, value, {name: column[is_used] for name, column in terms.items()})
    # Standard units keep the solver stable, whether a column holds years or followers.
    raw = np.column_stack([np.ones(len(is_used)), *terms.values()])
    centre, scale = raw[is_used].mean(axis=0), raw[is_used].std(axis=0)
    centre[0], scale[0] = 0, 1
    everyone = (raw - centre) / scale
    x, sample, expansion = everyone[is_used], data.sample, data.expansion
    if np.linalg.matrix_rank(x, tol=1e-6) < x.shape[1]:
        raise Undefined("One of the columns follows from the others in the sample. Leave it out.")

    y, passes = sample.answers[:, value], sample.answers.sum(axis=1)
    f, may_pass = sample.predictions[:, value], sample.predictions.sum(axis=1)

    def influences(beta: np.ndarray, bread: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        fitted, levers = link.mean(x @ beta), x @ bread
        return levers * (y - passes * fitted)[:, None], levers * (f - may_pass * fitted)[:, None]

    beta, bread = _solve(x, expansion * y, expansion * passes, link, np.zeros(x.shape[1]))
    leverage = expansion * passes * link.slope(link.mean(x @ beta)) * np.sum(x @ bread * x, axis=1)
    if data.peers:  # the terms are its groups, and a comparison of them takes this weight
        weight = data.model_weight(np.eye(data.answers.shape[1])[value])[0]
    else:
        weight = tune_weight(data, *influences(beta, bread))
    if weight:
        assisted = weight * data.prediction_expansion
        successes, trials = (
            assisted * it for it in (data.predictions[:, value], data.predictions.sum(axis=1))
        )
        successes[is_used] += expansion * (y - weight * f)
        trials[is_used] += expansion * (passes - weight * may_pass)
        try:
            beta, bread = _solve(everyone, successes, trials, link, beta)
        except Undefined:  # the pseudo-answers of a small group can fall outside 0 to 1
            weight = 0

    to_raw = np.diag(1 / scale)
    to_raw[:, 0] -= centre / scale
    errors, predicted = (it @ to_raw for it in influences(beta, bread))
    residuals = errors - weight * predicted
    errors, residuals = (expansion[:, None] * (it - expansion @ it) for it in (errors, residuals))
    # The fit leans towards each sampled post, which hides part of its error (HC3).
    leverage = np.bincount(data.draws, leverage * (1 - sample.chances))[data.draws]
    residuals /= np.maximum(1 - leverage, 0.25)[:, None]
    stretches = _stretches(data, value, everyone, link, to_raw)
    return {
        name: _wald(data, float(coefficient), own, left, *stretch)
        for name, coefficient, own, left, stretch in zip(
            [INTERCEPT, *terms], beta @ to_raw, errors.T, residuals.T, stretches, strict=True
        )
    }


def _stretches(
    data: Observations, value: int, x: np.ndarray, link: Link, to_raw: np.ndarray
) -> np.ndarray:
    """How far each coefficient can fall, and rise, with the posts that have no answer."""
    skipped, outside = np.flatnonzero(data.is_skipped), np.flatnonzero(data.chances == 0)
    if not len(skipped) + len(outside):
        return np.zeros((x.shape[1], 2))
    step = 1 + len(outside) // MOST_UNREACHED
    known = np.flatnonzero(data.is_sampled)
    rows = np.concatenate([known, skipped, outside[::step]])
    x, chances, count = (
        x[rows],
        np.where(data.chances[rows] > 0, data.drawn_chances[rows], 1 / step),
        len(known),
    )
    mass = data.weights[rows] / chances
    mass /= mass.sum()
    y, trials = mass * np.nan_to_num(data.answers[rows, value]), mass.copy()
    trials[:count] *= data.answers[known].sum(axis=1)
    beta, bread = _solve(x[:count], y[:count], trials[:count], link, np.zeros(x.shape[1]))

    def shift(term: np.ndarray, sign: int) -> float:
        y[count:] = mass[count:] * (sign * x[count:] @ bread @ term > 0)
        return max(sign * float((_solve(x, y, trials, link, beta)[0] - beta) @ term), 0)

    return np.array([[shift(term, sign) for sign in (-1, 1)] for term in to_raw.T])


def _check(data: Observations, value: int, terms: Mapping[str, np.ndarray]) -> None:
    require_sample(data, "This question")
    having, passes = data.sample.answers[:, value], data.sample.answers.sum(axis=1)
    for name, column in terms.items():
        if np.ptp(column[passes > 0]) == 0:
            raise Undefined(f"“{name}” is the same for every labelled post in the sample.")
    rarer, needed = min(having.sum(), (passes - having).sum()), ANSWERS_A_TERM * len(terms)
    if rarer < (needed := max(needed, MIN_EACH_WAY)):
        raise Undefined(
            f"The sample has {having.sum():.0f} posts with this answer and "
            f"{(passes - having).sum():.0f} without. This needs {needed} of each."
        )


def _solve(
    x: np.ndarray, successes: np.ndarray, trials: np.ndarray, link: Link, beta: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Newton's method. Gives the coefficients and the inverse of the information."""
    for _ in range(MOST_STEPS):
        fitted = link.mean(x @ beta)
        information = (x.T * (trials * link.slope(fitted))) @ x
        if np.linalg.eigvalsh(information)[0] < 1e-9:
            break
        bread = np.linalg.inv(information)
        step = bread @ (x.T @ (successes - trials * fitted))
        if (size := np.abs(step).max()) < 1e-8:
            return beta, bread
        beta = beta + step * min(1, 2 / size)
    raise Undefined(SEPARATED)


def _wald(
    data: Observations,
    value: float,
    errors: np.ndarray,
    residuals: np.ndarray,
    below: float,
    above: float,
) -> Effect:
    variance = data.population_variance(errors)
    if sampling := data.sampling_variance(errors, residuals):
        # With a rare answer or unequal weights, a few posts make up the variance (Satterthwaite).
        parts = np.bincount(data.draws, residuals) ** 2
        freedom = max(effective_count(parts), 3) * (1 + variance / sampling)
        variance = (variance + sampling) * student_factor(freedom)
    error = math.sqrt(data.with_clusters(variance, errors))
    nearest = max(value - below, -value - above, 0)  # to 0
    p = two_sided(nearest / error) if error else float(nearest < 1e-9)
    return Effect(value, value - below - Z * error, value + above + Z * error, p)
