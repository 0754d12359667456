"""Splitting the corpus by a column of its files: by value, by band or over time."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress, islice

import numpy as np

from ml.columns.cells import LOOKED_AT, Column
from ml.columns.dates import (
    PERIODS,
    fitting_period,
    lacks_day,
)
from ml.columns.numbers import band_names, band_starts, read_numbers
from ml.refusal import Refusal

EMPTY, NO_DATE = "(empty)", "(no date)"
NO_BANDS = "none"
MOST_UNBANDED = 20  # distinct numbers
MOST_NATURAL = 50  # groups
_DIGITS = re.compile(r"[0-9]+")
NAMES_THINGS = re.compile(r"(\b|_)(id|author|user|thread|code|zip|year)$", re.IGNORECASE)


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

    def ordered(self, first: Sequence[str]) -> "Grouping":
        """With these groups first. Those that it lacks are passed over."""
        named = [place for place in map(self.find, first) if place is not None]
        if not named:
            return self
        order = list(dict.fromkeys([*named, *range(len(self.groups))]))
        groups = [self.groups[place] for place in order]
        return replace(self, groups=groups, of_post=np.argsort(order)[self.of_post])

    def places_of(self, rows: np.ndarray) -> list[int]:
        """The groups that these posts are in."""
        return np.flatnonzero(np.bincount(self.of_post[rows])).tolist()


def group_posts(
    column: Column, period: str = "", order: str = "", bands: str = "", backed: int = 0
) -> Grouping:
    """By period, band or value. `bands` lists where bands start, or is `NO_BANDS`.

    Raises `UnclearDates`, unless `order` says whether the day or the month comes first.
    """
    name = column.name
    if bands == NO_BANDS:
        return by_value(column)
    if column.has_dates:
        return _by_period(column, column.days(order), period, backed)
    if period:
        raise Refusal(f"The column “{name}” holds no dates, so it has no {period}s.")
    if (numbers := read_numbers(column.cells)) is None:
        if bands:
            raise Refusal(f"The column “{name}” holds more than numbers, so it has no bands.")
        return by_value(column, _natural_ranks(column.cells))
    if not bands and (len(numbers) <= MOST_UNBANDED or NAMES_THINGS.search(name)):
        return replace(by_value(column, numbers), has_numbers=True)
    return _by_band(numbers[column.of_post], bands)


def by_value(column: Column, ranks: np.ndarray | None = None) -> Grouping:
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


def _natural_ranks(cells: Sequence[str]) -> np.ndarray | None:
    """If a few cells differ only in their numbers, as “wave 2” and “wave 10” do, or each starts
    with one, as “18-29” and “65+” do.
    """
    named = [it for it in cells if it]
    if len(named) > MOST_NATURAL or not all(map(_DIGITS.search, named)):
        return None
    if len({_DIGITS.sub("", it).casefold() for it in named}) > 1 and not all(
        map(_DIGITS.match, named)
    ):
        return None
    keys = [[float(it[:15]) for it in _DIGITS.findall(cell)] or [math.inf] for cell in cells]
    return np.argsort(sorted(range(len(cells)), key=keys.__getitem__))


def _by_period(column: Column, days: Sequence[date | None], period: str, backed: int) -> Grouping:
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
