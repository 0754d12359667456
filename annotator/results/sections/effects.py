"""Differences, trends and coefficients: a sentence, a chart and a table of each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from annotator.core.pages.charts import Point
from annotator.results.sections.plots import Cells, Plot, qualified, question_title
from ml.analyses.comparisons import CORRECTIONS, GroupComparison
from ml.analyses.regressions import Regression, Trend
from ml.estimates.differences import NO_CORRECTION, Effect
from ml.estimates.regression import INTERCEPT
from ml.questions import Description, Gate, gate_words
from ml.requests import Scope

LEVEL = 0.05
MOST_DRAWN = 30
NEWCOMBE = "A difference’s interval and p-value come from Newcombe’s (1998) score method."


@dataclass(frozen=True)
class EffectRow:
    name: str
    effect: Effect
    facts: Mapping[str, str]  # more columns, as they are printed
    adjusted: float | None = None  # the p-value, corrected for multiple comparisons

    @property
    def p(self) -> float:
        return self.effect.p if self.adjusted is None else self.adjusted


@dataclass(frozen=True)
class EffectTable:
    title: str
    heading: str  # of the rows' names
    measure: str
    rows: list[EffectRow]
    sentence: str
    notes: Sequence[str] = ()
    scale: float = 100  # shares are printed as percentage points
    correction: str = NO_CORRECTION  # the one that its p-values have

    def behind(self, gate: Gate) -> "EffectTable":
        """Saying which posts the figures are of, if the question is not asked of all."""
        if not gate:
            return self
        sentence = f"Only the posts where {gate_words(gate)} count here. {self.sentence}"
        return replace(self, title=qualified(self.title, gate), sentence=sentence)

    def about(self, question: Description, scope: Scope, among: str = "") -> "EffectTable":
        """Naming its question, and all that decides which posts count."""
        title = f"{question_title(question)}: {self.title[0].lower()}{self.title[1:]}{among}"
        table = replace(self, title=title).behind(question.gate)
        return replace(table, title=qualified(table.title, {}, scope))

    @property
    def plot(self) -> Plot:
        rows = [row for row in self.rows if row.name != INTERCEPT][:MOST_DRAWN]
        points = [
            Point(self.scale * it.value, self.scale * it.low, self.scale * it.high)
            for it in (row.effect for row in rows)
        ]
        reach = 1.05 * max(max(-(it.low or 0), it.high or 0) for it in points) or 1
        axis = f"{self.measure}, with 95% intervals"
        names = [row.name for row in rows]
        return Plot(self.title, names, {self.measure: points}, axis, (-reach, reach), "zg")

    def figures(self) -> Cells:
        first = self.rows[0]
        header = [self.heading, *first.facts, "estimate", "low", "high", "p", "p_adjusted"]
        lines: Cells = [
            [it.name, *it.facts.values(), *vars(it.effect).values(), it.adjusted]
            for it in self.rows
        ]
        return self._without_unused([header, *lines])

    def printed(self) -> Cells:
        first = self.rows[0]
        header = [self.heading, *first.facts, self.measure, "95% interval", "p", "Corrected p"]
        lines = [
            [
                row.name,
                *row.facts.values(),
                value,
                f"{low} to {high}",
                p_value(row.effect.p),
                p_value(row.p),
            ]
            for row in self.rows
            for value, low, high in [figures_of(row.effect, self.scale)]
        ]
        return self._without_unused([header, *lines])

    def _without_unused(self, cells: Cells) -> Cells:
        """The last column is the corrected p-value."""
        return [line[:-1] for line in cells] if self.rows[0].adjusted is None else cells


def figures_of(effect: Effect, scale: float = 100) -> list[str]:
    """The value and its interval, with as many decimals as the interval's width calls for."""
    width = scale * (effect.high - effect.low)
    digits = max(1 if scale > 1 else 2, 1 - math.floor(math.log10(width or 1)))
    numbers = effect.value, effect.low, effect.high
    return [f"{scale * it:z.{digits}f}".replace("-", "−") for it in numbers]


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def comparison_table(
    found: Sequence[GroupComparison], value: str, column: str, correction: str
) -> EffectTable:
    rows = [_comparison_row(" minus ".join(it.groups), it, found, correction) for it in found]
    row, it = min(zip(rows, found, strict=True), key=lambda pair: pair[0].effect.p)
    (first, second), (one, other) = it.groups, it.shares
    sentence = (
        f"The share of “{value}” is {one:.1%} in “{first}” and {other:.1%} in “{second}”: "
        f"a difference of {_in_words(row, 'points')}. {_verdict(row)}"
    )
    if len(found) > 1:
        clear = sum(row.p < LEVEL for row in rows)
        sentence = f"Of {len(rows)} pairs, {clear} clearly differ{'s' * (clear == 1)}. {sentence}"
    title = f"Differences in the share of “{value}” by {column}"
    notes = [*_corrected(rows, correction), NEWCOMBE]
    used = correction if len(rows) > 1 else NO_CORRECTION
    return EffectTable(title, "Groups", "Difference (points)", rows, sentence, notes, 100, used)


def dividing_table(found: Sequence[GroupComparison], correction: str) -> EffectTable:
    rows = [_comparison_row(it.topic, it, found, correction) for it in found]
    pro, contra = found[0].shares
    sentence = (
        f"“{rows[0].name}” divides the sides most. Of the posts that name it, {pro:.1%} of those "
        f"that are for support it, and {contra:.1%} of those that are against: a difference of "
        f"{_in_words(rows[0], 'points')}."
    )
    notes = [
        "Each figure is the support among the posts that are for, less that among those against."
    ]
    title = "Topics that divide the sides"
    return EffectTable(
        title, "Topic", "Difference (points)", rows, sentence, notes + _corrected(rows, correction)
    )


def trend_table(trends: Mapping[str, Trend], column: str) -> EffectTable:
    """By value."""
    rows = [EffectRow(value, it.effect, {"n": f"{it.n:,}"}) for value, it in trends.items()]
    row, per = rows[0], next(iter(trends.values())).per
    sentence = (
        f"The share of “{row.name}” changes by {_in_words(row, f'points a {per}')}. {_verdict(row)}"
    )
    notes = ["A trend is the straight line that fits best. It can miss a rise that a fall follows."]
    return EffectTable(f"Trend over {column}", "Answer", f"Points a {per}", rows, sentence, notes)


def regression_table(found: Regression, value: str) -> EffectTable:
    rows = [
        EffectRow(term, it, {"Odds ratio": f"{math.exp(min(it.value, 700)):.4g}"})
        for term, it in found.effects.items()
    ]
    row = min(rows[1:], key=lambda it: it.p)
    column = next((it for it in found.references if row.name.startswith(f"{it}=")), None)
    if column:
        change = f"for “{row.name}”, against “{found.references[column]}”"
    else:
        change = (
            "with each later year"
            if row.name in found.in_years
            else f"with each unit of “{row.name}”"
        )
    others = ", the other columns being equal" * (len(rows) > 2)
    sentence = (
        f"The odds of “{value}” are multiplied by {row.facts['Odds ratio']} {change}{others} "
        f"({_p_words(row)}, n = {found.n:,}). {_verdict(row)}"
    )
    notes = [f"Each {name} is compared with “{level}”." for name, level in found.references.items()]
    notes += [f"“{name}” counts in years from its first day." for name in found.in_years]
    notes += [f"Posts with an empty cell are left out: {found.incomplete:,}."] * bool(
        found.incomplete
    )
    notes += ["A coefficient above 0 makes the answer likelier. It shows a link, and not a cause."]
    return EffectTable(
        f"Logistic regression of “{value}”", "Term", "Coefficient", rows, sentence, notes, 1
    )


def _comparison_row(
    name: str, it: GroupComparison, among: Sequence[GroupComparison], correction: str
) -> EffectRow:
    facts = {
        "Shares": " and ".join(f"{share:.1%}" for share in it.shares),
        "n": " and ".join(f"{size:,}" for size in it.sizes),
    }
    is_corrected = len(among) > 1 and correction != NO_CORRECTION
    return EffectRow(name, it.effect, facts, it.adjusted if is_corrected else None)


def _corrected(rows: Sequence[EffectRow], correction: str) -> list[str]:
    if len(rows) == 1:
        return []
    if correction == NO_CORRECTION:
        return ["Without a correction, one test in twenty looks clear by chance alone."]
    return [
        f"The last column corrects for {len(rows)} tests by {CORRECTIONS[correction]}.",
        "The intervals are not corrected.",
    ]


def _in_words(row: EffectRow, unit: str) -> str:
    value, low, high = figures_of(row.effect)
    return f"{value} {unit} (95% interval {low} to {high}, {_p_words(row)})"


def _p_words(row: EffectRow) -> str:
    name, p = "p" if row.adjusted is None else "corrected p", p_value(row.p)
    return f"{name} {p}" if p.startswith("<") else f"{name} = {p}"


def _verdict(row: EffectRow) -> str:
    return "That is unlikely to be chance." if row.p < LEVEL else "That could be chance."
