"""Give a platform's rows the columns `text`, `id`, `author`, `date` and `parent_id`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from annotator.files import layout
from annotator.files.imports.reading.paths import lookup
from annotator.files.imports.reading.records import Nested, as_cell
from annotator.files.imports.reading.table import FileRow, FileTable
from annotator.files.imports.sources.markup import DELETED
from annotator.files.imports.sources.platforms import PLATFORMS, Field, Platform, Post, first

DATE = "date"
MARKS_WITHIN = 50  # rows; a stream may open with notices
UNIX_TIME = re.compile(r"\d{9,10}(\.\d*)?")
X_TIME = "%a %b %d %H:%M:%S %z %Y"


def read_platform(table: FileTable) -> FileTable | None:
    records = [row.record for row in table.peek(MARKS_WITHIN)]

    def has(path: str) -> bool:
        return path in table.columns or any(lookup(each, path) is not None for each in records)

    fitting = (each for each in PLATFORMS if not (each.is_table and any(records)))
    platform = next((each for each in fitting if each.marked(has)), None)
    if platform is None:
        return None
    texts = (platform.text_columns or str(platform.text)).split()
    table.rows = _public(table, table.rows, platform)
    if layout.TEXT in table.columns and layout.TEXT not in texts:
        return None  # someone has already made a text column of their own
    ours = [layout.ID, layout.TEXT, layout.AUTHOR, DATE, layout.PARENT]
    table.source, table.description = (
        platform.name,
        f"posts from {platform.name}, {table.description}",
    )
    table.unused |= {*texts, layout.TEXT}
    table.has_edits = platform.has_edits and table.has_records
    if platform.guessed_date in table.columns:
        table.unused.add(platform.guessed_date)
        table.note(
            f"“{platform.guessed_date}” is no date: it was worked out from words such as "
            "“2 years ago”. YouTube’s API has the true dates."
        )
    table.rows = _rows(table, table.rows, platform)
    filled = {name for row in table.peek(MARKS_WITHIN) for name in row.cells}
    table.columns.sort(key=lambda name: ours.index(name) if name in filled & {*ours} else len(ours))
    return table


def _public(table: FileTable, rows: Iterator[FileRow], platform: Platform) -> Iterator[FileRow]:
    for row in rows:
        if platform.is_private(row.record or row.cells):
            table.left_out["row", "of posts that are not public"] += 1
        else:
            yield row


def _rows(table: FileTable, rows: Iterator[FileRow], platform: Platform) -> Iterator[FileRow]:
    for row in rows:
        post, cells = row.record or row.cells, row.cells
        whys = [why for (path, value), why in platform.no_post.items() if post.get(path) == value]
        if whys:
            table.left_out["row", whys[0]] += 1
            continue
        if row.record is None:  # a table has every column in every row, also where it is empty
            post = dict.fromkeys(table.columns) | cells
        found = {
            layout.ID: _own_id(row, _cell(post, platform.id)),
            layout.TEXT: as_cell(platform.markup(_cell(post, platform.text))),
            layout.AUTHOR: _cell(post, platform.author),
            DATE: _iso_date(_cell(post, platform.date)),
            layout.PARENT: _cell(post, platform.parent),
        }
        nested = {name for name, cell in cells.items() if isinstance(cell, Nested)}
        table.unused |= nested - found.keys()
        if cells.get(layout.AUTHOR) in DELETED or layout.AUTHOR in nested:
            del cells[layout.AUTHOR]
        cells.pop(layout.TEXT, None)
        cells.update((name, cell) for name, cell in found.items() if cell)
        table.add_columns(name for name, cell in found.items() if cell)
        yield row


def _cell(post: Post, field: Field) -> str:
    return as_cell((first(post, field) if isinstance(field, str) else field(post)) or None)


def _own_id(row: FileRow, platforms: str) -> str:
    """In a table, a researcher may have numbered the posts, and labelled them by those numbers."""
    own = row.cells.get(layout.ID, "") if row.record is None else ""
    return own if own.isalnum() and len(own) != len(platforms) else platforms


def _iso_date(cell: str) -> str:
    if UNIX_TIME.fullmatch(cell):
        return datetime.fromtimestamp(int(float(cell)), UTC).isoformat()
    if cell[:1].isalpha():
        with suppress(ValueError):
            return datetime.strptime(cell, X_TIME).isoformat()
    return cell
