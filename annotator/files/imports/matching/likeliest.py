"""Which of a file's columns someone most likely meant, for a guess or for a refusal."""

import difflib
import re
from collections.abc import Sequence
from statistics import mean

from annotator.files import layout
from annotator.files.imports.matching.texts import is_json
from annotator.files.imports.reading.table import FileRow

ROWS = 200
NAMES = {
    layout.ID: re.compile(r"id\b|\bid|key|number|\bn[or]\b|item|ur[il]"),
    layout.ANNOTATOR: re.compile(r"annot|coder|rater|worker|judge|label+er|name|who|person|user"),
}


def by_name(name: str, columns: Sequence[str]) -> str:
    """A sentence that offers the nearest name, if any is near."""
    folded, wanted = {layout.fold(column): column for column in columns}, layout.fold(name)
    near = [each for each in folded if each.endswith(f".{wanted}")]
    near = near or difflib.get_close_matches(wanted, folded, 1)
    return f"Did you mean “{folded[near[0]]}”? " if near else ""


def for_use(use: str, columns: Sequence[str], rows: Sequence[FileRow]) -> str | None:
    if use == layout.TEXT:
        return text(columns, rows)
    named = [column for column in columns if NAMES[use].search(layout.fold(column))]
    sign = 1 if use == layout.ID else -1  # there are many posts, and few annotators
    return max(named, key=lambda column: sign * len(_cells(column, rows)), default=None)


def text(columns: Sequence[str], rows: Sequence[FileRow]) -> str | None:
    """The column with the most words in its distinct cells."""
    words = {}
    for column in columns:
        counts = [_words(cell) for cell in _cells(column, rows) if not is_json(cell)]
        if counts and mean(counts) > 1:
            words[column] = sum(counts)
    return max(words, key=words.__getitem__, default=None)


def _words(cell: str) -> int:
    """Scripts without spaces have a word in every few characters."""
    return sum(
        1 + len(word) // 12 for word in re.findall(r"[^\W\d_]{2,}", cell) if "://" not in cell[:8]
    )


def _cells(column: str, rows: Sequence[FileRow]) -> set[str]:
    return {row.cells[column] for row in rows[:ROWS] if column in row.cells}
