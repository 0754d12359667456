"""Stances towards different things must not be pooled into a project's one stance."""

import re
import shlex

from annotator.files.imports import mapping as m
from annotator.files.imports.faults import NeedsOption
from annotator.files.imports.matching.columns import Columns
from annotator.files.imports.reading.table import FileRow
from annotator.files.layout import fold

TARGET = re.compile(r"(stance )?target( name| entity)? ?\d*")
# These may also be no more than a category of the post.
PERHAPS_TARGET = re.compile(r"topic|topic str|new topic|claim|motion|proposition|entity|issue")
SHOWN = 5


class TargetCheck:
    def __init__(self, columns: Columns) -> None:
        self.table = columns.table
        self.seen: dict[str, dict[str, str]] = {
            column: {}
            for column in (*columns.having(m.KEEP), *columns.having(m.IGNORE))
            if column not in columns.given
            and (TARGET.fullmatch(_name(column)) or PERHAPS_TARGET.fullmatch(_name(column)))
        }

    def see(self, row: FileRow) -> None:
        """A row that has a stance."""
        for column, values in self.seen.items():
            if column in row.cells and len(values) <= SHOWN:
                values.setdefault(fold(row.cells[column]), row.cells[column][:60])

    def check(self) -> None:
        for column, values in self.seen.items():
            if len(values) < 2:
                continue
            first, *_ = names = list(values.values())
            listing = ", ".join(f"“{name}”" for name in names[:SHOWN]) + " …" * (len(names) > SHOWN)
            if TARGET.fullmatch(_name(column)):
                raise NeedsOption(
                    f"The column “{column}” names several targets ({listing}), but this project "
                    "has one stance. Filter the rows by one target, or give the scheme these "
                    "targets. To pool them all the same, read the column as the subject.",
                    f"--where {shlex.quote(f'{column}={first}')}",
                )
            self.table.note(
                f"The column “{column}” has several values ({listing}). If they are different "
                "targets, their stances are pooled: filter the rows by one of them instead."
            )


def _name(column: str) -> str:
    return fold(column.rpartition(".")[2])
