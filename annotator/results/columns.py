"""Splitting the corpus by a column of its files: by value, by band or over time."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress, islice
from typing import Any

import numpy as np
from django.db.models import F, Func, TextField, Value
from django.db.models.functions import Coalesce

from annotator.core.arrays import to_array
from annotator.core.caching import cached
from annotator.corpus.models import Import, Post
from annotator.projects.models import Project
from annotator.results.data import Corpus, corpus_version
from ml.columns.dates import (
    PERIODS,
    fitting_period,
    is_date,
    lacks_day,
    read_dates,
    without_time,
)
from ml.columns.numbers import band_names, band_starts, read_numbers
from ml.refusal import Refusal

# The columns of a file that a post keeps in fields of their own.
OWN_FIELDS = ("subject", "author", "split")
EMPTY, NO_DATE = "(empty)", "(no date)"
LOOKED_AT = 50  # distinct cells, to tell whether a column holds dates
NO_BANDS = "none"
MOST_UNBANDED = 20  # distinct numbers
NAMES_THINGS = re.compile(r"(\b|_)(id|author|user|thread|code|zip|year)$", re.IGNORECASE)
_CELL = np.dtype([("post", "i8"), ("cell", object)])


@dataclass(frozen=True)
class Group:
    name: str
    start: date | None = None


@dataclass(frozen=True)
class Grouping:
    groups: list[Group]  # the largest first, or in order of time
    of_post: np.ndarray  # for each post of the corpus, its group's place
    period: str = ""
    unreadable: str = ""  # an example of the cells that hold no date
    has_numbers: bool = False

    def holds(self, name: str) -> np.ndarray:
        """Which posts are in a group."""
        return np.isin(
            self.of_post, [n for n, group in enumerate(self.groups) if group.name == name]
        )

    def find(self, name: str) -> int | None:
        """A group's place. A period also answers to its ISO spelling, such as 2025-01."""
        wanted, length = (
            name.strip().casefold(),
            {"month": 7, "day": 10, "week": 10}.get(self.period),
        )
        for place, group in enumerate(self.groups):
            if wanted == group.name.casefold() or (length and wanted == str(group.start)[:length]):
                return place
        return None

    def places_of(self, rows: np.ndarray) -> list[int]:
        """The groups that these posts are in."""
        return np.flatnonzero(np.bincount(self.of_post[rows])).tolist()


@dataclass(frozen=True)
class ColumnCells:
    cells: list[str]  # the distinct ones
    of_post: np.ndarray
    has_dates: bool


class _Cell(Func):
    """One of `Post.columns`. Django's own lookup would take the name 2024 for a list's index."""

    output_field = TextField()
    template = "(SELECT value FROM json_each(%(expressions)s)"
    arg_joiner = ") WHERE key = "

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="(%(expressions)s)", arg_joiner=" ->> ")


def column_names(project: Project) -> list[str]:
    def read() -> list[str]:
        files = project.imports.filter(status=Import.Status.READY)
        kept = [
            name
            for names in files.order_by("id").values_list("columns", flat=True)
            for name in names
        ]
        posts = Post.objects.visible(project)
        own = [name for name in OWN_FIELDS if posts.filter(**{f"{name}__gt": ""}).exists()]
        return list(dict.fromkeys([*kept, *own]))

    return cached(f"columns.{project.pk}", corpus_version(project), read)


def find_column(project: Project, name: str) -> str:
    names = column_names(project)
    for found in (it for it in sorted(names, key=name.__ne__) if it.casefold() == name.casefold()):
        return found
    known = f"The columns are: {', '.join(names)}." if names else "They have none."
    raise Refusal(f"The posts have no column called “{name}”. {known}")


def read_column(project: Project, corpus: Corpus, name: str) -> ColumnCells:
    key = f"column.{project.pk}.{zlib.crc32(name.encode())}"
    version = (len(corpus), corpus_version(project), name)
    return cached(key, version, lambda: _read_column(project, corpus, name))


def read_days(project: Project, column: ColumnCells, order: str) -> list[date | None]:
    """For each distinct cell. Raises `UnclearDates`, unless `order` settles the matter."""
    version = order, column.cells
    days = cached(f"dates.{project.pk}", version, lambda: read_dates(column.cells, order))
    return [days[cell] for cell in column.cells]


def group_posts(
    project: Project,
    corpus: Corpus,
    name: str,
    period: str,
    order: str,
    backed: int = 0,
    bands: str = "",
) -> Grouping:
    """By period, band or value. `bands` lists where bands start, or is `NO_BANDS`.

    Raises `UnclearDates`, unless `order` says whether the day or the month comes first.
    """
    column = read_column(project, corpus, name)
    if bands == NO_BANDS:
        return by_value(column)
    if column.has_dates:
        return _by_period(column, read_days(project, column, order), period, backed)
    if period:
        raise Refusal(f"The column “{name}” holds no dates, so it has no {period}s.")
    if (numbers := read_numbers(column.cells)) is None:
        if bands:
            raise Refusal(f"The column “{name}” holds more than numbers, so it has no bands.")
        return by_value(column)
    if not bands and (len(numbers) <= MOST_UNBANDED or NAMES_THINGS.search(name)):
        return replace(by_value(column, numbers), has_numbers=True)
    return _by_band(numbers[column.of_post], bands)


def _read_column(project: Project, corpus: Corpus, name: str) -> ColumnCells:
    own = F(name) if name in OWN_FIELDS else Value("")
    cell = Coalesce(_Cell("columns", Value(name)), own, output_field=TextField())
    found = corpus.own(to_array(corpus.scan(project).values_list("id", cell), _CELL))
    cells, of_post = _distinct(found["cell"][np.argsort(found["post"])].tolist())
    has_dates = holds_dates(cells, name)
    cells, of_cell = _distinct(
        [without_time(each.strip(), name) if has_dates else each.strip() for each in cells]
    )
    return ColumnCells(cells, of_cell[of_post], has_dates)


def holds_dates(cells: Iterable[str], name: str) -> bool:
    some = [each.strip() for each in islice(filter(str.strip, cells), LOOKED_AT)]
    return 2 * sum(is_date(without_time(each, name), name) for each in some) > len(some)


def _distinct(cells: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The distinct cells in their order, and each cell's place among them."""
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    return list(places), np.fromiter(map(places.__getitem__, cells), int)


def by_value(column: ColumnCells, ranks: np.ndarray | None = None) -> Grouping:
    """Cells that differ only in letter case are one group, under the first spelling.

    The largest group comes first, unless each cell has a rank.
    """
    first: dict[str, int] = {}
    same = [first.setdefault(cell.casefold(), place) for place, cell in enumerate(column.cells)]
    places, of_post, sizes = np.unique(
        np.array(same, int)[column.of_post], return_inverse=True, return_counts=True
    )
    order = np.argsort(-sizes if ranks is None else ranks[places], kind="stable")
    groups = [Group(column.cells[place] or EMPTY) for place in places[order].tolist()]
    return Grouping(groups, np.argsort(order)[of_post])


def _by_period(
    column: ColumnCells, days: Sequence[date | None], period: str, backed: int
) -> Grouping:
    known = set(filter(None, days))
    shortest = (
        "month" if all(map(lacks_day, islice(compress(column.cells, days), LOOKED_AT))) else "day"
    )
    period = (
        max(period, shortest, key=list(PERIODS).index)
        if period
        else fitting_period(known, backed, shortest)
    )
    start, spell = PERIODS[period]
    places = {day: place for place, day in enumerate(sorted(set(map(start, known))))}
    groups = [Group(spell(day), day) for day in places] + [Group(NO_DATE)] * (None in days)
    of_cell = np.array([places[start(day)] if day else len(places) for day in days], int)
    unreadable = (cell for cell, day in zip(column.cells, days, strict=True) if cell and not day)
    return Grouping(groups, of_cell[column.of_post], period, next(unreadable, ""))


def _by_band(numbers: np.ndarray, bands: str) -> Grouping:
    starts = band_starts(numbers, bands)
    of_post = np.where(np.isnan(numbers), len(starts) + 1, np.digitize(numbers, starts))
    return Grouping([*map(Group, band_names(starts)), Group(EMPTY)], of_post, has_numbers=True)
