"""A question's shares in each group of a column, or in each period of time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotator.core.pages.charts import Point
from annotator.results.sections.plots import Plot, share_limits
from annotator.results.sections.tables import (
    Linker,
    ShareRow,
    ShareTable,
    axis_title,
    drawn_values,
    evidence_row,
    rows_plot,
)
from ml.analyses.evidence import Evidence
from ml.analyses.shares import backed_places, in_groups
from ml.columns.groups import Grouping
from ml.estimates.shares import MIN_GROUP_SAMPLE, Basis
from ml.requests import Scope

CONTENDERS = 30  # for the highest share, and as many for the lowest


@dataclass(frozen=True)
class SplitSection:
    table: ShareTable
    thin: int  # rows
    least: int = MIN_GROUP_SAMPLE  # sampled posts


def split_section(
    evidence: Evidence,
    grouping: Grouping,
    places: Sequence[int],
    link: Linker,
    column: str,
    title: str,
    scope: Scope,
) -> SplitSection:
    """The groups at these `places`. `link` knows how the corpus was split."""
    backed = backed_places(evidence, grouping)
    contenders = _contenders(evidence, grouping, backed)
    wanted = list(dict.fromkeys([*places, *contenders]))
    found = {
        place: evidence_row(name, own, link, group=name)
        for place, own in zip(wanted, in_groups(evidence, grouping, wanted), strict=True)
        for name in [grouping.groups[place].name]
    }
    rows = [found[place] for place in places]
    dated = {day.toordinal(): found[it] for it in places if (day := grouping.groups[it].start)}
    plot = _timeline(title, dated) if len(dated) > 1 else rows_plot(title, rows, drawn_values(rows))
    heading = "week from" if grouping.period == "week" else grouping.period or column
    sentence = _sentence([found[place] for place in contenders], len(backed))
    table = ShareTable(title, heading, rows, plot.chart(), sentence, plot, scope)
    return SplitSection(table, sum(row.basis == Basis.THIN and row.first.posts > 0 for row in rows))


def _contenders(evidence: Evidence, grouping: Grouping, backed: list[int]) -> list[int]:
    """Of thousands of groups, only those with extreme samples are worth estimating."""
    if len(backed) <= 2 * CONTENDERS:
        return backed
    groups = grouping.of_post[evidence.rows[evidence.is_sampled]]
    answers = evidence.answers[evidence.is_sampled]
    having, passing = (
        np.bincount(groups, it)[backed] for it in (answers[:, 0], answers.sum(axis=1))
    )
    ranked = np.array(backed)[np.argsort(having / passing)].tolist()
    return ranked[:CONTENDERS] + ranked[-CONTENDERS:]


def _timeline(title: str, rows: dict[int, ShareRow]) -> Plot:
    series: dict[str, list[Point]] = {}
    values, axis = drawn_values(list(rows.values())), axis_title(list(rows.values()))
    if len(cells := next(iter(rows.values())).cells) <= 2:  # the second would mirror the first
        values, axis = [cells[0].value], axis.replace("Share", f"Share of “{cells[0].value}”")
    for day, row in rows.items():
        for cell in (cell for cell in row.cells if cell.value in values):
            series.setdefault(cell.value, []).append(cell.point(day))
    names = [row.name for row in rows.values()]
    return Plot(
        title, names, series, axis, share_limits(series, is_timeline=True), is_timeline=True
    )


def _sentence(rows: Sequence[ShareRow], backed: int) -> str:
    """The range of the question's first value, over all groups with enough labels."""
    if not rows:
        return f"No group has {MIN_GROUP_SAMPLE} labelled posts in a random sample yet."
    low, high = (pick(rows, key=lambda row: row.first.share or 0) for pick in (min, max))
    opening = f"share of “{low.cells[0].value}”"
    if backed == 1:
        return f"Only “{low.name}” has enough labels. Its {opening} is {low.first.share:.0%}."
    if low is high:
        return (
            f"In all {backed:,} groups with enough labels, the {opening} is {low.first.share:.0%}."
        )
    return (
        f"Among the {backed:,} groups with enough labels, the {opening} runs from "
        f"{low.first.share:.0%} in “{low.name}” to {high.first.share:.0%} in “{high.name}”."
    )
