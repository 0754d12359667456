"""What a chart shows, apart from how it is drawn: on a page, or in a file for a paper."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from django.utils.safestring import SafeString

from annotator.core.pages.charts import Point, bar_chart, line_chart
from ml.posts import AUTHOR, TEXT
from ml.questions import Description, Gate, gate_words
from ml.requests import Scope

WITH_INTERVALS, COUNTED = "With 95% intervals.", "These are counts, since every post is labelled."
NAMED_PERIODS = 5  # on a chart's axis

Cells = Sequence[Sequence[str | int | float | None]]  # the header comes first


@dataclass(frozen=True)
class Plot:
    """Each series has a point for each name."""

    title: str
    names: Sequence[str]
    series: Mapping[str, Sequence[Point]]
    axis: str
    limits: tuple[float, float]
    spec: str = ".0%"
    is_timeline: bool = False  # the points' `x` are days

    def ticks(self) -> dict[float, str]:
        """The periods that a timeline's axis names."""
        days = [float(point.x) for point in next(iter(self.series.values()))]
        return dict(list(zip(days, self.names, strict=True))[:: -(-len(days) // NAMED_PERIODS)])

    def chart(self) -> SafeString:
        if self.is_timeline:
            return line_chart(
                self.title,
                self.series,
                x_title="",
                y_title=self.axis,
                x_names=self.ticks(),
                limits=self.limits,
            )
        return bar_chart(
            self.title,
            self.names,
            self.series,
            limits=self.limits,
            spec=self.spec,
            x_title=self.axis,
        )


def share_limits(
    series: Mapping[str, Sequence[Point]], *, is_timeline: bool = False
) -> tuple[float, float]:
    """The tenths that hold every interval. Bars start at 0."""
    points = [point for own in series.values() for point in own]
    ends = [end for it in points for end in (it.value, it.low, it.high) if end is not None]
    top = min(math.floor(10 * max(ends, default=1)) + 1, 10)
    bottom = min(math.floor(10 * min(ends, default=0)), top - 1) if is_timeline else 0
    return max(bottom, 0) / 10, top / 10


def question_title(question: Description) -> str:
    noun = question.traits.noun
    return f"{noun} “{question.name}”" if question.name else noun


def qualified(title: str, gate: Gate, scope: Scope) -> str:
    """A title that says which posts count, how, and for which population, so it can stand alone."""
    clauses = {
        f"where {gate_words(gate)}": gate,
        f"in the posts with {scope.subset}": scope.where,
        "counting each author once": scope.unit == AUTHOR,
        "counting each text once": scope.unit == TEXT,
        f"weighted by {scope.weight}": scope.weight,
        f"for {scope.population_words}": True,
    }
    return ", ".join([title, *(words for words, applies in clauses.items() if applies)])


class Exhibit(Protocol):
    """A table with its chart, as a page shows it and a paper takes it."""

    @property
    def title(self) -> str: ...

    @property
    def caption(self) -> str: ...

    @property
    def plot(self) -> Plot | None: ...

    def figures(self) -> Cells: ...

    def printed(self) -> Cells: ...
