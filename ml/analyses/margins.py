"""A regression on the scale of its outcome: average marginal effects and predicted shares."""

from dataclasses import dataclass

import numpy as np

from ml.analyses.terms import Formula
from ml.estimates.differences import Effect
from ml.estimates.regression import LOGIT, Fit, with_intercept

MOST_POSTS = 20_000  # are averaged over


@dataclass(frozen=True)
class Margins:
    """Averages over the posts, with one column set and the others as they are."""

    effects: dict[str, Effect]  # by term: against the reference, or for each unit of a number
    predicted: dict[str, Effect]  # by `COLUMN=LEVEL`, the references too


def find_margins(fit: Fit, formula: Formula) -> Margins:
    data, beta = fit.data, fit.coefficients
    if (data.sample.answers.sum(axis=1) > 1 - 1e-9).all():
        rows = np.arange(0, len(data.weights), 1 + len(data.weights) // MOST_POSTS)
        weights = data.weights[rows]
    else:  # behind a gate, only the sample tells which posts count
        rows = np.flatnonzero(data.is_sampled & (data.weights > 0))
        weights = data.expansion * data.sample.answers.sum(axis=1)
    weights, formula = weights / weights.sum(), formula.take(rows)

    def mean_at(name: str, cells: np.ndarray) -> np.ndarray:
        """The mean outcome, and then its gradient."""
        x = with_intercept(formula.terms(**{name: cells}), len(rows))
        fitted = fit.link.mean(x @ beta)
        return np.append(weights @ fitted, (weights * fit.link.slope(fitted)) @ x)

    effects, predicted = dict[str, Effect](), dict[str, Effect]()
    for name, it in formula.variables.items():
        if not it.levels:
            step = 1e-4 * it.cells.std()
            slope = (mean_at(name, it.cells + step) - mean_at(name, it.cells - step)) / (2 * step)
            effects[name] = fit.effect(slope[0], slope[1:])
            continue
        means = {
            f"{name}={level}": mean_at(name, np.full(len(rows), place))
            for level, place in it.levels.items()
        }
        (_, reference), *others = means.items()
        effects |= {term: fit.effect(*_split(mean - reference)) for term, mean in others}
        predicted |= {term: _predicted(fit, *_split(mean)) for term, mean in means.items()}
    return Margins(effects, predicted)


def _split(mean: np.ndarray) -> tuple[float, np.ndarray]:
    return float(mean[0]), mean[1:]


def _predicted(fit: Fit, mean: float, gradient: np.ndarray) -> Effect:
    """A share's interval is made on the log-odds, which keeps it between 0 and 1."""
    if fit.link is not LOGIT:
        return fit.effect(mean, gradient)
    odds = fit.effect(np.log(mean / (1 - mean)), gradient / (mean * (1 - mean)))
    low, high = LOGIT.mean(np.array([odds.low, odds.high])).tolist()
    return Effect(mean, low, high, odds.p)
