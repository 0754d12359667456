"""Regressions and trends on the columns of the posts' files."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from annotator.projects.models import Project, Question
from annotator.results.columns import EMPTY, Grouping, by_value, find_column, read_column, read_days
from annotator.results.comparisons import refusing_undefined
from annotator.results.evidence import Evidence
from annotator.results.scope import DEFAULT_SCOPE, Scope
from annotator.results.shares import Cut, ProjectData, backed_places
from ml.columns.dates import DAYS_IN
from ml.columns.numbers import read_numbers, stray_text
from ml.estimates import regression
from ml.estimates.differences import Effect
from ml.estimates.shares import MIN_GROUP_SAMPLE, Undefined
from ml.refusal import Refusal

MOST_TERMS = 30


@dataclass(frozen=True)
class Regression:
    effects: dict[str, Effect]  # by term
    n: int  # labelled posts
    incomplete: int  # posts that were left out for an empty cell
    references: dict[str, str] = field(default_factory=dict)  # each category's first level
    in_years: Sequence[str] = ()  # the columns that hold dates

    def document(self) -> dict[str, dict[str, float]]:
        return {
            term: {"coefficient": it.value, "low": it.low, "high": it.high, "p": it.p, "n": self.n}
            for term, it in self.effects.items()
        }


@dataclass(frozen=True)
class Trend:
    effect: Effect  # the change in the share
    per: str  # a period, or "unit" of a number
    n: int

    def document(self) -> dict[str, object]:
        it = self.effect
        return {
            "slope": it.value,
            "low": it.low,
            "high": it.high,
            "p": it.p,
            "per": self.per,
            "n": self.n,
        }


def regress(
    project: Project,
    question: Question,
    value: str,
    columns: Sequence[str],
    scope: Scope = DEFAULT_SCOPE,
    dates: str = "",
) -> Regression:
    """Logistic. A date counts in years, and a category against its alphabetically first level."""
    data = ProjectData(project, [question], scope=scope)
    names = list(dict.fromkeys(find_column(project, name) for name in columns))
    numbers = {name: column_numbers(data, name, dates, "year") for name in names}
    levels = {
        it: by_value(read_column(project, data.corpus, it)) for it in names if numbers[it] is None
    }
    is_complete = np.ones(len(data.corpus), bool)
    for name, column in numbers.items():
        is_complete &= ~(levels[name].holds(EMPTY) if column is None else np.isnan(column))
    whole = data.evidence(question)
    evidence = whole.where(is_complete[whole.rows])
    rows, terms, references = _covered_rows(evidence), {}, {}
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
    dated = [name for name in names if read_column(project, data.corpus, name).has_dates]
    return Regression(
        effects, evidence.labelled, len(whole.rows) - len(evidence.rows), references, dated
    )


def trend(
    project: Project, question: Question, value: str, cut: Cut, scope: Scope = DEFAULT_SCOPE
) -> Trend:
    data = ProjectData(project, [question], scope=scope)
    return trend_in(data, data.evidence(question), value, cut)


def trend_in(data: ProjectData, evidence: Evidence, value: str, cut: Cut) -> Trend:
    """The straight line that best fits the share, over each post's own date or number."""
    name, period = find_column(data.project, cut.column), data.grouping(cut, evidence).period
    if (numbers := column_numbers(data, name, cut.dates, period or "day")) is None:
        raise Refusal(f"A trend needs dates or numbers, and the column “{name}” holds neither.")
    evidence = evidence.where(~np.isnan(numbers[evidence.rows]))
    with refusing_undefined(evidence):
        terms, place = {name: numbers[_covered_rows(evidence)]}, evidence.values.index(value)
        effects = regression.regress(evidence.observations, place, terms, regression.IDENTITY)
    return Trend(effects[name], period or "unit", evidence.labelled)


def _covered_rows(evidence: Evidence) -> np.ndarray:
    """The rows of the corpus that `Evidence.observations` holds."""
    return evidence.rows[evidence.design.chances[evidence.rows] > 0]


def column_numbers(data: ProjectData, name: str, dates: str, period: str) -> np.ndarray | None:
    """For each post; a date as the periods since the first. None for a column of categories."""
    column = read_column(data.project, data.corpus, name)
    if column.has_dates:
        days = np.array(
            [it.toordinal() if it else np.nan for it in read_days(data.project, column, dates)]
        )
        return ((days - np.nanmin(days)) / DAYS_IN[period])[column.of_post]
    if (numbers := read_numbers(column.cells)) is not None:
        return numbers[column.of_post]
    if stray := stray_text(column.cells):
        raise Refusal(f"The column “{name}” holds numbers, but also “{stray[:60]}”.")
    return None


def _levels(evidence: Evidence, value: str, name: str, grouping: Grouping) -> dict[str, int]:
    """The places of a category's levels, in alphabetical order."""
    places = grouping.places_of(_covered_rows(evidence))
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
