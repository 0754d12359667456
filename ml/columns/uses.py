"""Which columns the menus offer. An address, a command or the API may still name any other."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from statistics import median

import numpy as np

from ml.columns.authors import AUTHOR, author_columns
from ml.columns.cells import Column, holds_dates
from ml.columns.dates import UnclearDates
from ml.columns.groups import NAMES_THINGS
from ml.columns.numbers import read_numbers

# The columns of a file that a post keeps in fields of their own.
OWN_FIELDS = ("subject", "author", "split")
SAMPLED = 1000  # posts
FEW_GROUPS = 30
LONGEST_NAME = 80  # characters; longer cells are free text
_ID_NAME = re.compile(r"(?i:(\b|_)(id|ids|id_str|uuid|key|url|uri|link|permalink))$|[a-z]I[dD]$")
_ID_NUMBER = re.compile(r"\d{12,}")


class Content(IntEnum):
    """What a column holds. The earlier, the likelier it is what the user wants to split by."""

    GROUPS = 0
    DATES = 1
    NUMBERS = 2
    UNEVEN_GROUPS = 3  # nearly every post is in one of them
    MANY_GROUPS = 4
    NOTHING_SHARED = 5  # ids, free text, or one value throughout


@dataclass(frozen=True)
class ColumnUses:
    splits: Sequence[str] = ()  # the default comes first
    groups: Sequence[str] = ()  # those with a few groups of some size, which invite a comparison
    terms: Sequence[str] = ()  # of a regression
    weights: Sequence[str] = ()
    numbers: Sequence[str] = ()
    dates: Sequence[str] = ()
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of columns with a few


def find_uses(cells: Mapping[str, Sequence[str]], posts: int) -> ColumnUses:
    """From each column's cells on up to `SAMPLED` of the posts."""
    contents = {name: _content(name, own, posts) for name, own in cells.items()}
    for name in author_columns(cells)[1:] if AUTHOR in cells else ():  # the same people again
        contents[name] = Content.NOTHING_SHARED
    if len(dated := [it for it in cells if contents[it] == Content.DATES]) > 1:
        days = [_days(it, cells[it]) for it in dated]
        for place, name in enumerate(dated):
            if days[place] in days[:place]:  # as a platform's `created_at` repeats our `date`
                contents[name] = Content.NOTHING_SHARED
    ranked = sorted(contents, key=contents.__getitem__)
    return ColumnUses(
        splits=[it for it in ranked if contents[it] < Content.NOTHING_SHARED],
        groups=[it for it in ranked if contents[it] == Content.GROUPS],
        terms=[it for it in ranked if contents[it] < Content.MANY_GROUPS],
        weights=[it for it in ranked if contents[it] == Content.NUMBERS and _weighs(it, cells[it])],
        numbers=[it for it in ranked if contents[it] == Content.NUMBERS],
        dates=[it for it in ranked if contents[it] == Content.DATES],
        levels={
            it: levels
            for it in ranked
            if contents[it] < Content.MANY_GROUPS
            and len(levels := sorted(set(filter(None, cells[it])))) <= FEW_GROUPS
        },
    )


def _content(name: str, cells: Sequence[str], posts: int) -> Content:
    counts = Counter(map(str.casefold, cells))
    if len(counts) < 2:  # a group may be too small to be in the sample
        return Content.UNEVEN_GROUPS if len(cells) < posts else Content.NOTHING_SHARED
    if name in OWN_FIELDS:
        return Content.MANY_GROUPS if len(counts) > FEW_GROUPS else Content.UNEVEN_GROUPS
    filled = list(filter(None, cells))
    if holds_dates(dict.fromkeys(filled), name):
        return Content.DATES
    is_id = _ID_NAME.search(name) or _ID_NUMBER.fullmatch(filled[0])
    if not is_id and (numbers := read_numbers(filled)) is not None:
        return Content.NOTHING_SHARED if _number_rows(numbers, posts) else Content.NUMBERS
    repeats = 2 * len(set(filled)) <= len(filled)
    if median(map(len, filled)) > LONGEST_NAME:
        return Content.NOTHING_SHARED
    if len(counts) > FEW_GROUPS or (len(filled) > FEW_GROUPS / 3 and not repeats):
        return Content.MANY_GROUPS if repeats and not is_id else Content.NOTHING_SHARED
    sizes = sorted((size for cell, size in counts.items() if cell), reverse=True)
    is_even = len(sizes) > 1 and 20 * sizes[1] >= len(cells)
    return Content.GROUPS if is_even else Content.UNEVEN_GROUPS


def _days(name: str, cells: Sequence[str]) -> Sequence[object]:
    column = Column.of(name, cells)
    try:
        days = column.days("")
    except UnclearDates:
        return cells
    return [days[it] for it in column.of_post]


def _number_rows(numbers: np.ndarray, posts: int) -> bool:
    """As a data frame's index does."""
    is_distinct = len(np.unique(numbers)) == len(numbers) > FEW_GROUPS
    return bool(is_distinct and (numbers % 1 == 0).all() and np.ptp(numbers) < 2 * posts)


def _weighs(name: str, cells: Sequence[str]) -> bool:
    numbers = read_numbers(cells)
    return numbers is not None and bool((numbers >= 0).all()) and not NAMES_THINGS.search(name)
