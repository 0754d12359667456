"""Differences, trends and coefficients: a sentence, a chart and a table of each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from annotator.core.pages.charts import Point
from annotator.results.sections.plots import (
    COUNTED,
    WITH_INTERVALS,
    Cells,
    Plot,
    qualified,
    question_title,
)
from ml.analyses.comparisons import CORRECTIONS, GroupComparison
from ml.analyses.regressions import Trend
from ml.estimates.differences import NO_CORRECTION, Effect
from ml.estimates.regression import INTERCEPT
from ml.questions import Description, Gate, gate_words
from ml.requests import CompareRequest, DividingRequest, Scope

LEVEL = 0.05
MOST_DRAWN = 30
NEWCOMBE = "A difference’s interval and p-value come from Newcombe’s (1998) score method."
MEANINGS = {
    "kind": "The intervals and p-values are for more posts of this kind. A p-value is how often "
    "chance alone would give so large a result.",
    "corpus": "The intervals and p-values are for exactly these posts. They allow only for which "
    "of them were labelled, and say nothing of more posts of this kind.",
}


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
    subject: str
    heading: str  # of the rows' names
    measure: str
    rows: list[EffectRow]
    sentence: str
    scope: Scope
    notes: Sequence[str] = ()
    scale: float = 100  # shares are printed as percentage points
    correction: str = NO_CORRECTION  # the one that its p-values have
    gate: Gate = field(default_factory=dict)
    is_level: bool = False  # its figures are no differences, so 0 is nothing to test against

    def behind(self, gate: Gate) -> "EffectTable":
        """Saying which posts the figures are of, if the question is not asked of all."""
        if not gate:
            return self
        sentence = f"Only the posts where {gate_words(gate)} count here. {self.sentence}"
        return replace(self, gate=gate, sentence=sentence)

    def about(self, question: Description, among: str = "") -> "EffectTable":
        """Naming its question, and all that decides which posts count."""
        subject = f"{question_title(question)}: {self.subject[0].lower()}{self.subject[1:]}{among}"
        return replace(self, subject=subject).behind(question.gate)

    @property
    def title(self) -> str:
        return qualified(self.subject, self.gate, self.scope)

    @property
    def is_count(self) -> bool:
        return all(row.effect.is_count for row in self.rows)

    @property
    def is_tested_difference(self) -> bool:
        return NEWCOMBE in self.notes

    @property
    def caption(self) -> str:
        return f"{self.title}. {COUNTED if self.is_count else WITH_INTERVALS}"

    @property
    def meaning(self) -> str:
        """Of its p-values, if it has any."""
        return "" if self.is_count or self.is_level else MEANINGS[self.scope.population]

    @property
    def plot(self) -> Plot:
        rows = [row for row in self.rows if row.name != INTERCEPT][:MOST_DRAWN]
        points = [
            Point(self.scale * it.value, self.scale * it.low, self.scale * it.high, text=text)
            for it in (row.effect for row in rows)
            for text in figures_of(it, self.scale)[:1]
        ]
        low, high = (
            min(0, *(it.low or 0 for it in points)),
            max(0, *(it.high or 0 for it in points)),
        )
        room = 0.05 * (high - low) or 1
        axis = self.measure + ", with 95% intervals" * (not self.is_count)
        names = [row.name for row in rows]
        limits = 0 if self.is_level and not low else low - room, high + room
        return Plot(self.title, names, {self.measure: points}, axis, limits, "zg")

    def figures(self) -> Cells:
        first = self.rows[0]
        header = [self.heading, *first.facts, "estimate", "low", "high", "p", "p_adjusted"]
        lines: Cells = [
            [it.name, *it.facts.values(), it.effect.value, *tested.values(), adjusted]
            for it in self.rows
            for tested in [it.effect.interval_and_p()]
            for adjusted in [None if it.effect.is_count else it.adjusted]
        ]
        end = -2 if self.is_level else -1 if first.adjusted is None else None
        names, *lines = (line[:end] for line in [header, *lines])
        return [[*names, "population"], *([*it, self.scope.population_words] for it in lines)]

    def printed(self) -> Cells:
        first = self.rows[0]
        tests = 0 if self.is_count else 1 if self.is_level else 2 if first.adjusted is None else 3
        header = [self.heading, *first.facts, self.measure]
        lines = [header + ["95% interval", "p", "Corrected p"][:tests]]
        for row in self.rows:
            value, low, high = figures_of(row.effect, self.scale)
            tested = [f"{low} to {high}", p_value(row.effect.p), p_value(row.p)]
            cells = ["counted", "–", "–"] if row.effect.is_count else tested
            lines.append([row.name, *row.facts.values(), value, *cells[:tests]])
        return lines


def figures_of(effect: Effect, scale: float = 100) -> list[str]:
    """The value and its interval, with as many decimals as the interval's width calls for."""
    width = scale * (abs(effect.value) if effect.is_count else effect.high - effect.low)
    digits = max(1 if scale > 1 else 2, 1 - math.floor(math.log10(width if width > 1e-12 else 1)))
    numbers = effect.value, effect.low, effect.high
    return [f"{scale * it:z.{digits}f}".replace("-", "−") for it in numbers]


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"{p:.3f}"


def comparison_table(
    found: Sequence[GroupComparison], value: str, asked: CompareRequest
) -> EffectTable:
    column, correction = asked.by, asked.correction
    rows = [_comparison_row(" minus ".join(it.groups), it, found, correction) for it in found]
    row, it = min(zip(rows, found, strict=True), key=lambda pair: clearness(pair[0]))
    (first, second), (one, other) = it.groups, it.shares
    sentence = (
        f"The share of “{value}” is {one:.1%} in “{first}” and {other:.1%} in “{second}”: "
        f"a difference of {in_words(row, 'points')}. {verdict(row, asked)}"
    )
    is_tested = not all(row.effect.is_count for row in rows)
    if len(found) > 1 and is_tested:
        clear = sum(row.p < LEVEL for row in rows)
        sentence = f"Of {len(rows)} pairs, {clear} clearly differ{'s' * (clear == 1)}. {sentence}"
    title = f"Differences in the share of “{value}” by {column}"
    notes = [*_corrected(rows, correction), *[NEWCOMBE] * is_tested]
    used = correction if len(rows) > 1 else NO_CORRECTION
    return EffectTable(
        title, "Groups", "Difference (points)", rows, sentence, asked, notes, 100, used
    )


def dividing_table(found: Sequence[GroupComparison], asked: DividingRequest) -> EffectTable:
    correction = asked.correction
    rows = [_comparison_row(it.topic, it, found, correction) for it in found]
    pro, contra = found[0].shares
    sentence = (
        f"“{rows[0].name}” divides the sides most. Where it is named, it has the support of "
        f"{pro:.1%} of the “for” posts and {contra:.1%} of the “against” posts: a difference of "
        f"{in_words(rows[0], 'points')}."
    )
    notes = [
        "Each figure is the support among the posts that are for, less that among those against."
    ]
    title = "Topics that divide the sides"
    return EffectTable(
        title,
        "Topic",
        "Difference (points)",
        rows,
        sentence,
        asked,
        notes + _corrected(rows, correction),
    )


def trend_table(trends: Mapping[str, Trend], column: str, scope: Scope) -> EffectTable:
    """By value."""
    rows = [EffectRow(value, it.effect, {"n": f"{it.n:,}"}) for value, it in trends.items()]
    row, per = rows[0], next(iter(trends.values())).per
    change = in_words(row, f"points a {per}")
    sentence = f"The share of “{row.name}” changes by {change}. {verdict(row, scope)}"
    notes = ["A trend is the straight line that fits best. It can miss a rise that a fall follows."]
    return EffectTable(
        f"Trend over {column}", "Answer", f"Points a {per}", rows, sentence, scope, notes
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
    if len(rows) == 1 or all(row.effect.is_count for row in rows):
        return []
    if correction == NO_CORRECTION:
        return ["Without a correction, one test in twenty looks clear by chance alone."]
    return [
        f"The last column corrects for {len(rows)} tests by {CORRECTIONS[correction]}.",
        "The intervals are not corrected.",
    ]


def in_words(row: EffectRow, unit: str, scale: float = 100) -> str:
    value, low, high = figures_of(row.effect, scale)
    amount = f"{value} {unit}".strip()
    if row.effect.is_count:
        return amount
    return f"{amount} (95% interval {low} to {high}, {p_words(row)})"


def p_words(row: EffectRow) -> str:
    name, p = "p" if row.adjusted is None else "corrected p", p_value(row.p)
    return f"{name} {p}" if p.startswith("<") else f"{name} = {p}"


def clearness(row: EffectRow) -> tuple[float, float]:
    """The least is the one to speak of: by its p-value, and among counts by its size."""
    return row.effect.p, -abs(row.effect.value)


def verdict(row: EffectRow, scope: Scope) -> str:
    if row.effect.is_count:
        return "That is a count of exactly these posts, which are all labelled, so it gets no test."
    if scope.is_finite:
        found = "would very likely keep its direction" if row.p < LEVEL else "could turn it round"
        return f"That is about exactly these posts, and labelling them all {found}."
    return "That is unlikely to be chance." if row.p < LEVEL else "That could be chance."
