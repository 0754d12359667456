"""Regressions and trends: an answer explained by columns, or a column by an answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ml.analyses.comparisons import refusing_undefined
from ml.analyses.evidence import Evidence
from ml.analyses.margins import Margins, find_margins
from ml.analyses.shares import cut
from ml.analyses.terms import Formula, Variable, build_formula
from ml.columns.cells import Column
from ml.columns.groups import EMPTY, by_value
from ml.columns.numbers import read_numbers
from ml.estimates import regression
from ml.estimates.differences import Effect, difference
from ml.estimates.regression import IDENTITY, LOGIT, Fit
from ml.questions import Description
from ml.refusal import Refusal

if TYPE_CHECKING:
    from ml.requests import Cutting, EffectRequest, Outcome, RegressRequest, TrendRequest
    from ml.study import Study

MEAN = "mean"  # in place of a value: the score on a scale
LINEAR, LOGISTIC, PENALISED = "linear", "logistic", "penalised logistic"


@dataclass(frozen=True)
class Regression:
    question: Description
    value: str
    outcome: str  # what is explained: the value, or a column, as in `likes` or `shared=yes`
    method: str
    effects: dict[str, Effect]  # by term
    n: int  # labelled posts
    incomplete: int  # posts that were left out for an empty cell
    levels: dict[str, list[str]]  # of each category, with the reference first
    in_years: Sequence[str]  # the columns that hold dates
    joined: frozenset[str]  # the terms of interactions
    margins: Margins | None = None
    is_of_column: bool = False

    @property
    def references(self) -> dict[str, str]:
        return {name: levels[0] for name, levels in self.levels.items()}

    def document(self) -> dict[str, dict[str, Any]]:
        common = {"n": self.n, "method": self.method, "outcome": self.outcome}
        return {
            term: {"coefficient": it.value, **it.interval_and_p()} | common | self._margins(term)
            for term, it in self.effects.items()
        }

    def _margins(self, term: str) -> dict[str, Any]:
        if not (self.margins and (it := self.margins.effects.get(term))):
            return {}
        found = {"margin": {"effect": it.value, "low": it.low, "high": it.high, "p": it.p}}
        for column, level in self.references.items():
            if term.startswith(f"{column}="):
                for key, name in (("predicted", term), ("reference", f"{column}={level}")):
                    own = self.margins.predicted[name]
                    found[key] = {"share": own.value, "low": own.low, "high": own.high}
        return found


@dataclass(frozen=True)
class Trend:
    question: Description
    value: str
    effect: Effect  # the change in the share
    per: str  # a period, or "unit" of a number
    n: int

    def document(self) -> dict[str, object]:
        it = self.effect
        return {"slope": it.value, **it.interval_and_p(), "per": self.per, "n": self.n}


def regress(study: "Study", request: "RegressRequest") -> Regression:
    """Logistic for a value, and linear for the mean of a scale. A date counts in years."""
    whole, value, scores = _outcome(study, request)
    with refusing_undefined(whole):
        formula, is_complete = build_formula(study.posts, whole, request)
        # With one category alone, the terms are the groups that Compare would show.
        first, *others = formula.variables.values()
        groups = None if others or value not in whole.values else first.grouping
        evidence = (whole.grouped(groups.of_post[whole.rows]) if groups else whole).where(
            is_complete
        )
        terms, link = formula.terms(), LOGIT if value in whole.values else IDENTITY
        fit = regression.explain_answer(evidence.observations, scores, terms, link)
        effects = fit.effects(list(terms))
        if groups:
            effects |= _as_compared(evidence, value, first, effects)
        margins = find_margins(fit, formula) if request.margins else None
    facts = _facts(fit, formula, whole, evidence)
    return Regression(whole.question, value, value, effects=effects, margins=margins, **facts)


def effect(study: "Study", request: "EffectRequest") -> Regression:
    """Linear, or logistic where the column has two values."""
    whole, value = study.find_outcome(request)
    outcome, numbers, link = _explained(study.posts.column(request.column), request.dates)
    with refusing_undefined(whole):
        formula, is_complete = build_formula(study.posts, whole, request, ~np.isnan(numbers))
        if study.posts.column(request.column).name in formula.variables:
            raise Refusal(f"“{request.column}” cannot explain itself.")
        evidence, terms = whole.where(is_complete), formula.terms()
        place = evidence.values.index(value)
        fit = regression.explain_column(
            evidence.observations, place, numbers[evidence.rows], terms, link
        )
        effects = fit.effects([f"{whole.question.key}={value}", *terms])
    facts = _facts(fit, formula, whole, evidence)
    return Regression(whole.question, value, outcome, effects=effects, is_of_column=True, **facts)


def trend(study: "Study", request: "TrendRequest") -> Trend:
    return trend_in(study, *study.find_outcome(request), request.over, request)


def trend_in(study: "Study", evidence: Evidence, value: str, over: str, how: "Cutting") -> Trend:
    """The straight line that best fits the share, over each post's own date or number."""
    column, period = study.posts.column(over), cut(study, over, how, evidence).period
    name, numbers = column.name, column.numbers(how.dates, period or "day")
    if numbers is None:
        raise Refusal(f"A trend needs dates or numbers, and the column “{name}” holds neither.")
    evidence = evidence.where(~np.isnan(numbers[evidence.rows])).without_peers()
    with refusing_undefined(evidence):
        terms, place = {name: numbers[evidence.rows]}, evidence.values.index(value)
        effects = regression.regress(evidence.observations, place, terms, IDENTITY)
    return Trend(evidence.question, value, effects[name], period or "unit", evidence.labelled)


def _outcome(study: "Study", request: "Outcome") -> tuple[Evidence, str, np.ndarray]:
    """With what each value counts for. The terms, and not a subset, settle the model's weight."""
    question, wanted = study.find_question(request.question), request.value.strip().casefold()
    if question.ordered and wanted == MEAN and MEAN not in map(str.casefold, question.values):
        evidence, points = study.evidence(question.key, request).on_scale()
        return evidence, MEAN, points
    evidence, value = study.find_outcome(request)
    return evidence.without_peers(), value, 1.0 * (np.array(evidence.values) == value)


def _explained(column: Column, dates: str) -> tuple[str, np.ndarray, regression.Link]:
    """Of two values, the later in the alphabet or the larger number counts as 1."""
    grouping = by_value(column)
    names = sorted((it.name for it in grouping.groups if it.name != EMPTY), key=str.casefold)
    if len(names) == 2:
        numbers = read_numbers(names)
        one = names[1 if numbers is None else int(np.argmax(numbers))]
        flags = np.where(grouping.holds(EMPTY), np.nan, grouping.holds(one))
        return f"{column.name}={one}", flags, LOGIT
    if len(names) < 2 or (numbers := column.numbers(dates, "year")) is None:
        raise Refusal(f"To be explained, the column “{column.name}” needs numbers or two values.")
    return column.name, numbers, IDENTITY


def _facts(fit: Fit, formula: Formula, whole: Evidence, used: Evidence) -> dict[str, Any]:
    return {
        "method": PENALISED if fit.is_penalised else LOGISTIC if fit.link is LOGIT else LINEAR,
        "n": used.labelled,
        "incomplete": len(whole.rows) - len(used.rows),
        "levels": {name: list(it.levels) for name, it in formula.variables.items() if it.levels},
        "joined": formula.joined,
        "in_years": [name for name, it in formula.variables.items() if it.is_date],
    }


def _as_compared(
    evidence: Evidence, value: str, category: Variable, effects: Mapping[str, Effect]
) -> dict[str, Effect]:
    """Each level with the p-value of its comparison with the reference, so that the two agree."""
    levels = category.levels.values()
    reference, *others = (evidence.where(category.cells == it).observations for it in levels)
    return {
        term: effects[term].tested_by(difference(own, reference, evidence.values.index(value)).p)
        for term, own in zip(category.terms(), others, strict=True)
    }
