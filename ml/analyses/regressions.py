"""Regressions and trends on the columns of the posts' files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ml.analyses.comparisons import refusing_undefined
from ml.analyses.evidence import Evidence
from ml.analyses.shares import backed_places, cut
from ml.columns.groups import EMPTY, Grouping, by_value
from ml.estimates import regression
from ml.estimates.differences import Effect, difference
from ml.estimates.shares import MIN_GROUP_SAMPLE, Undefined
from ml.questions import Description
from ml.refusal import Refusal

if TYPE_CHECKING:
    from ml.requests import Cutting, RegressRequest, TrendRequest
    from ml.study import Study

MOST_TERMS = 30


@dataclass(frozen=True)
class Regression:
    question: Description
    value: str
    effects: dict[str, Effect]  # by term
    n: int  # labelled posts
    incomplete: int  # posts that were left out for an empty cell
    references: dict[str, str]  # each category's first level
    in_years: Sequence[str]  # the columns that hold dates

    def document(self) -> dict[str, dict[str, float]]:
        return {
            term: {"coefficient": it.value, **it.interval_and_p(), "n": self.n}
            for term, it in self.effects.items()
        }


@dataclass(frozen=True)
class Trend:
    question: Description
    value: str
    effect: Effect  # the change in the share
    per: str  # a period, or "unit" of a number
    n: int

    def document(self) -> dict[str, object]:
        it = self.effect
        return {
            "slope": it.value,
            **it.interval_and_p(),
            "per": self.per,
            "n": self.n,
        }


def regress(study: "Study", request: "RegressRequest") -> Regression:
    """Logistic. A date counts in years, and a category against its alphabetically first level."""
    whole, value = study.find_outcome(request)
    columns = list(dict.fromkeys(map(study.posts.column, request.on)))
    numbers = {it.name: it.numbers(request.dates, "year") for it in columns}
    levels = {it.name: by_value(it) for it in columns if numbers[it.name] is None}
    is_complete = np.ones(len(study.posts), bool)
    for name, column in numbers.items():
        is_complete &= ~(levels[name].holds(EMPTY) if column is None else np.isnan(column))
    evidence = whole.where(is_complete[whole.rows])
    rows, terms, references = evidence.rows, {}, {}
    # With one category alone, the terms are the groups that Compare would show.
    groups = levels[columns[0].name] if len(columns) == 1 and levels else None
    if groups:
        evidence = whole.grouped(groups.of_post[whole.rows]).where(is_complete[whole.rows])
    with refusing_undefined(evidence):
        for name, column in numbers.items():
            if column is not None:
                terms[name] = column[rows]
                continue
            (references[name], _), *others = _levels(evidence, value, name, levels[name]).items()
            terms |= {f"{name}={it}": 1.0 * (levels[name].of_post[rows] == at) for it, at in others}
        if len(terms) > MOST_TERMS or regression.INTERCEPT in terms:
            raise Refusal(
                f"A regression takes up to {MOST_TERMS} terms, and none called “intercept”."
            )
        effects = regression.regress(evidence.observations, evidence.values.index(value), terms)
    if groups:
        effects |= _as_compared(evidence, value, columns[0].name, groups, effects)
    dated = [it.name for it in columns if it.has_dates]
    return Regression(
        whole.question,
        value,
        effects,
        evidence.labelled,
        len(whole.rows) - len(evidence.rows),
        references,
        dated,
    )


def trend(study: "Study", request: "TrendRequest") -> Trend:
    return trend_in(study, *study.find_outcome(request), request.over, request)


def trend_in(study: "Study", evidence: Evidence, value: str, over: str, how: "Cutting") -> Trend:
    """The straight line that best fits the share, over each post's own date or number."""
    column, period = study.posts.column(over), cut(study, over, how, evidence).period
    name, numbers = column.name, column.numbers(how.dates, period or "day")
    if numbers is None:
        raise Refusal(f"A trend needs dates or numbers, and the column “{name}” holds neither.")
    evidence = evidence.where(~np.isnan(numbers[evidence.rows]))
    with refusing_undefined(evidence):
        terms, place = {name: numbers[evidence.rows]}, evidence.values.index(value)
        effects = regression.regress(evidence.observations, place, terms, regression.IDENTITY)
    return Trend(evidence.question, value, effects[name], period or "unit", evidence.labelled)


def _as_compared(
    evidence: Evidence, value: str, name: str, groups: Grouping, effects: Mapping[str, Effect]
) -> dict[str, Effect]:
    """Each level with the p-value of its comparison with the first, so that the two agree."""
    levels = _levels(evidence, value, name, groups)
    reference, *others = (
        evidence.where(groups.of_post[evidence.rows] == it).observations for it in levels.values()
    )
    return {
        term: effects[term].tested_by(difference(own, reference, evidence.values.index(value)).p)
        for term, own in zip((f"{name}={it}" for it in list(levels)[1:]), others, strict=True)
    }


def _levels(evidence: Evidence, value: str, name: str, grouping: Grouping) -> dict[str, int]:
    """The places of a category's levels, in alphabetical order."""
    places = grouping.places_of(evidence.rows)
    if len(places) < 2:
        raise Undefined(f"“{name}” is the same for every post, so it can explain nothing.")
    if len(places) > MOST_TERMS:
        raise Undefined(
            f"“{name}” has {len(places):,} different values, and the most is {MOST_TERMS}."
        )
    backed, answers = backed_places(evidence, grouping), evidence.answers[evidence.is_sampled]
    of_answer = grouping.of_post[evidence.rows[evidence.is_sampled]]
    for place in places:
        term, totals = (
            f"{name}={grouping.groups[place].name}",
            answers[of_answer == place].sum(axis=0),
        )
        if place not in backed:
            raise Undefined(
                f"“{term}” has under {MIN_GROUP_SAMPLE} labelled posts in the random sample."
            )
        if (having := totals[evidence.values.index(value)]) in (0, totals.sum()):
            raise Undefined(
                f"{'Every' if having else 'No'} labelled post with “{term}” is “{value}”. That is "
                "perfect separation: its coefficient would be infinite. Compare the groups instead."
            )
    return dict(sorted((grouping.groups[place].name, place) for place in places))
