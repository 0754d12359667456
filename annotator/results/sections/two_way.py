"""One answer's share in each combination of two ways to split the posts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from annotator.core.pages.charts import ANSWERS
from annotator.results.sections.plots import Plot, qualified, question_title, share_limits
from annotator.results.sections.tables import (
    MOST_SERIES,
    SampleFacts,
    ShareRow,
    ShareTable,
    axis_title,
    evidence_row,
    no_links,
)
from ml.analyses.shares import Axis, cells, find_axes
from ml.estimates.shares import MIN_GROUP_SAMPLE, Basis
from ml.questions import name_of
from ml.refusal import Refusal
from ml.requests import SharesRequest
from ml.study import Study

MOST_CELLS = 120  # on a page; the command and the API take more

Rows = Mapping[tuple[str, ...], ShareRow]


@dataclass(frozen=True)
class TwoWaySection:
    table: ShareTable
    axes: Sequence[Axis]
    sample: SampleFacts
    thin: int  # cells
    undrawn: int  # groups of the second way, for which the chart has no colour
    least: int = MIN_GROUP_SAMPLE


def two_way_section(study: Study, asked: SharesRequest, key: str, value: str) -> TwoWaySection:
    evidence = study.evidence(key, asked)
    axes = find_axes(study, asked, evidence, MOST_CELLS)
    if any(it.name == key and not it.grouping for it in axes):
        raise Refusal("A question cannot be split by its own answers.")
    rows = {
        names: evidence_row(" · ".join(names), own, no_links, group=names)
        for names, own in cells(study, evidence, axes)
    }
    if not (filled := [it for it in rows.values() if it.first.posts]):
        raise Refusal("No post fits that choice.")
    ways = [it.name if it.grouping else name_of(it.name) or it.name for it in axes]
    subject = f"{question_title(evidence.question)}: the share of “{value}” by {' and '.join(ways)}"
    plot = _plot(qualified(subject, evidence.question.gate, asked), axes[0], ways[-1], rows, value)
    heading, sentence = " · ".join(ways), _sentence(filled, value)
    table = ShareTable(plot.title, heading, filled, plot.chart(), sentence, plot, asked)
    thin = sum(it.basis == Basis.THIN for it in filled)
    undrawn = len(rows) // len(axes[0].groups) - len(plot.series)
    return TwoWaySection(table, axes, SampleFacts.of(evidence), thin, undrawn)


def _plot(title: str, across: Axis, second: str, rows: Rows, value: str) -> Plot:
    """The largest groups of the second way are its series. Posts without a date have no place."""
    sizes = Counter[tuple[str, ...]]()
    for names, row in rows.items():
        sizes[names[1:]] += row.first.posts
    largest = dict(sizes.most_common(MOST_SERIES))
    dated = {it.name: it.start.toordinal() for it in across.groups if it.start}
    places = dated if len(dated) > 1 else {it.name: 0 for it in across.groups}
    # A bare “yes” or “3” would read as an answer.
    is_bare = any(name in ANSWERS or name.isdigit() for line in largest for name in line)
    series = {
        f"{second}=" * is_bare + "".join(line) or value: [
            cell.point(x)
            for name, x in places.items()
            for cell in rows[name, *line].cells
            if cell.value == value
        ]
        for line in sizes
        if line in largest
    }
    axis = axis_title(list(rows.values())).replace("Share", f"Share of “{value}”")
    limits = share_limits(series, is_timeline=len(dated) > 1)
    return Plot(title, list(places), series, axis, limits, is_timeline=len(dated) > 1)


def _sentence(rows: Sequence[ShareRow], value: str) -> str:
    shares = {
        row.name: cell.share.share
        for row in rows
        for cell in row.cells
        if cell.value == value and cell.share.share is not None
    }
    if len(shares) < 2:
        return f"Fewer than two cells have {MIN_GROUP_SAMPLE} labelled posts in a random sample."
    low, high = (pick(shares, key=shares.__getitem__) for pick in (min, max))
    return (
        f"In the {len(shares)} cells with enough labels, the share of “{value}” runs from "
        f"{shares[low]:.0%} in “{low}” to {shares[high]:.0%} in “{high}”."
    )
