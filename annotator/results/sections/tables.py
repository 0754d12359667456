"""Shares as charts and tables, in which each figure may lead to its posts."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from django.urls import reverse
from django.utils.http import urlencode
from django.utils.safestring import SafeString

from annotator.core.pages.charts import Point
from annotator.projects.models import Project
from annotator.projects.questions import common_questions
from annotator.results.sections.plots import (
    COUNTED,
    WITH_INTERVALS,
    Cells,
    Plot,
    share_limits,
)
from ml.analyses.evidence import Evidence
from ml.analyses.shares import why_undefined
from ml.estimates.shares import Basis, ShareEstimate
from ml.questions import Description
from ml.requests import Scope

OPINIONS = ("support", "oppose")
GUESSED = "A figure with ≈ is an uncorrected guess, which no random sample backs."
MOST_SERIES = 6  # a chart has no more colours

# Gives the address of the posts that pass some filters, or nothing for a report without links.
Linker = Callable[..., str]


@dataclass(frozen=True)
class Cell:
    value: str
    share: ShareEstimate
    link: str
    name: str  # what a screen reader says of the link, after the figure

    @property
    def reason(self) -> str:
        return why_undefined(self.share)

    def point(self, x: float = 0) -> Point:
        name = f"{self.share.share or 0:.1%} {self.name}"
        return Point(self.share.share, self.share.low, self.share.high, x, self.link, name)


@dataclass(frozen=True)
class ShareRow:
    """The shares of a question among some posts."""

    name: str
    cells: list[Cell]
    mean: ShareEstimate | None = None  # of an ordered choice

    @property
    def first(self) -> ShareEstimate:
        return self.cells[0].share

    @property
    def posts(self) -> str:
        return f"{'about ' * self.first.are_posts_estimated}{self.first.posts:,}"

    @property
    def basis(self) -> Basis:
        bases = [cell.share.basis for cell in self.cells]
        return Basis.ASSISTED if Basis.ASSISTED in bases else bases[0]


@dataclass(frozen=True)
class ShareTable:
    title: str
    heading: str  # of the rows' names
    rows: list[ShareRow]
    chart: SafeString
    sentence: str
    plot: Plot
    scope: Scope

    @property
    def caption(self) -> str:
        shares = [it for row in self.rows for _, it in _named_figures(row) if it.share is not None]
        has_intervals = any(it.low != it.high for it in shares)
        notes = {
            WITH_INTERVALS: has_intervals,
            COUNTED: not has_intervals and {it.basis for it in shares} == {Basis.COUNTED},
            GUESSED: any(it.basis == Basis.UNBACKED for it in shares),
        }
        return " ".join([f"{self.plot.title}.", *(it for it, applies in notes.items() if applies)])

    @property
    def basis(self) -> Basis | None:
        """What the figures rest on, if that is the same for all."""
        bases = {row.basis for row in self.rows if row.first.share is not None}
        return bases.pop() if len(bases) == 1 else None

    def figures(self) -> Cells:
        """A line for each share, unrounded."""
        lines: Cells = [
            [row.name, name, it.share, it.low, it.high, it.n, it.posts, it.basis.value]
            for row in self.rows
            for name, it in _named_figures(row)
        ]
        header = [self.heading, "value", "estimate", "low", "high", "n", "posts", "basis"]
        return [[*header, "population"], *([*it, self.scope.population_words] for it in lines)]

    def printed(self) -> Cells:
        def cell(share: ShareEstimate, factor: float, spec: str) -> str:
            value, low, high = (
                it if it is None else format(factor * it, spec)
                for it in (share.share, share.low, share.high)
            )
            if value and share.basis == Basis.UNBACKED:
                return f"≈{value}"
            return f"{value} [{low}, {high}]" if share.low != share.high else value or "–"

        first = self.rows[0]
        header = [self.heading, "Posts", "n", *(f"{it.value} (%)" for it in first.cells)]
        lines = [
            [row.name, row.posts, f"{row.first.n:,}"]
            + [cell(it.share, 100, ".1f") for it in row.cells]
            + ([cell(row.mean, 1, ".2f")] if row.mean else [])
            for row in self.rows
        ]
        return [header + ["Mean"] * bool(first.mean), *lines]


@dataclass(frozen=True)
class SampleFacts:
    """What a reader should know of the sample behind some figures."""

    n: int  # labelled posts, whether or not they pass a gate
    unanswered: int
    left_out: int
    is_stratified: bool
    has_copies: bool  # that were drawn together by lot
    first_phase: int = 0  # its posts, if the predictions of the others are not used

    @classmethod
    def of(cls, evidence: Evidence) -> "SampleFacts":
        chances = evidence.observations.sample.chances
        is_stratified = bool(len(chances) and chances.min() < chances.max())
        n = int(evidence.design.is_labelled[evidence.rows[evidence.is_sampled]].sum())
        texts = evidence.draws[evidence.is_sampled & ~evidence.design.is_alone[evidence.rows]]
        has_copies = is_stratified and len(set(texts.tolist())) < len(texts)
        phase = evidence.design.first_phase
        read = 0 if phase is None else int((phase > 0).sum())
        return cls(n, evidence.unanswered, evidence.left_out, is_stratified, has_copies, read)


def no_links(question: Description, **filters: object) -> str:
    return ""


def links_to_posts(project: Project, **fixed: object) -> Linker:
    address = reverse("results:posts", args=[project.slug])
    ids = {it.key: it.pk for it in common_questions(project)}

    def link(question: Description, **filters: object) -> str:
        about = (
            {"topic": question.name}
            if question.traits.is_per_post
            else {"question": ids[question.key]}
        )
        query = {name: str(value) for name, value in {**about, **fixed, **filters}.items() if value}
        return f"{address}?{urlencode(query)}"

    return link


def share_row(
    name: str,
    question: Description,
    shares: Mapping[str, ShareEstimate],
    link: Linker,
    **filters: object,
) -> ShareRow:
    among = f" among the posts {filters['side']}" if "side" in filters else ""
    spoken = f"{name}{among}: show the posts"
    cells = [
        Cell(value, share, link(question, answer=value, **filters), f"{value}, {spoken}")
        for value, share in shares.items()
        if question.traits.is_telling(value)
    ]
    return ShareRow(name, cells)


def evidence_row(
    name: str, evidence: Evidence, link: Linker, *, is_part: bool = True, **filters: object
) -> ShareRow:
    """A group of a column gets no guess, since a model's errors can hide the gap between two."""
    shares = evidence.shares(is_part=is_part, may_guess="group" not in filters)
    return replace(
        share_row(name, evidence.question, shares, link, **filters), mean=evidence.mean()
    )


def drawn_values(rows: Sequence[ShareRow]) -> list[str]:
    """All of them, or the commonest."""
    totals = Counter({cell.value: 0.0 for cell in rows[0].cells})
    for cell in (cell for row in rows for cell in row.cells):
        totals[cell.value] += cell.share.share or 0  # type: ignore[assignment]
    return [value for value, _ in totals.most_common(MOST_SERIES)]


def axis_title(rows: Sequence[ShareRow]) -> str:
    shares = [cell.share for row in rows for cell in row.cells if cell.share.share is not None]
    if any(it.low != it.high for it in shares):
        return "Share, with 95% intervals"
    return "Share" + ", as an uncorrected guess" * any(it.basis == Basis.UNBACKED for it in shares)


def rows_plot(
    description: str, rows: Sequence[ShareRow], values: Sequence[str] = (), *, may_zoom: bool = True
) -> Plot:
    series: dict[str, list[Point]] = {}
    for cell in (cell for row in rows for cell in row.cells):
        if cell.value in values or not values:
            series.setdefault(cell.value, []).append(cell.point())
    limits = share_limits(series) if may_zoom else (0, 1)
    return Plot(description, [row.name for row in rows], series, axis_title(rows), limits)


def rows_chart(
    description: str, rows: Sequence[ShareRow], values: Sequence[str] = (), *, may_zoom: bool = True
) -> SafeString:
    return rows_plot(description, rows, values, may_zoom=may_zoom).chart()


def _named_figures(row: ShareRow) -> list[tuple[str, ShareEstimate]]:
    return [(it.value, it.share) for it in row.cells] + ([("(mean)", row.mean)] if row.mean else [])
