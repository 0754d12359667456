"""Write rows as CSV, JSON Lines or XLSX, as a stream of bytes in steady memory."""

import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from annotator.core.batches import batches
from annotator.files.downloads import read_once
from ml.columns.formulas import guard
from ml.refusal import Refusal

Cell = str | int | float | None
Rows = Iterable[Sequence[Cell]]
SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
ROWS_AT_ONCE = 500
NEEDS_QUOTES = re.compile(r'[,"\n\r;\t]')


def write_csv(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    lines = (",".join(map(_csv_cell, row)) for row in chain([columns], rows))
    return _in_blocks(lines)


def _csv_cell(cell: Cell) -> str:
    """Quoted for semicolons and tabs too: where Excel splits at those, a formula could follow."""
    if not isinstance(cell, str):
        return "" if cell is None else str(cell)
    cell = guard(cell)
    if NEEDS_QUOTES.search(cell):
        return '"' + cell.replace('"', '""') + '"'
    return cell


def write_jsonl(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    # Escaped to ASCII, since many readers take a Unicode line separator for the end of a record.
    return _in_blocks(json.dumps(dict(zip(columns, row, strict=True))) for row in rows)


def _in_blocks(lines: Iterator[str]) -> Iterator[bytes]:
    for block in batches(lines, ROWS_AT_ONCE):
        yield "\n".join([*block, ""]).encode()


def write_xlsx(columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """A workbook is finished on disk before its first byte goes, so a refusal comes in time."""
    import xlsxwriter  # large, and most processes never write a workbook

    file = tempfile.TemporaryFile()  # noqa: SIM115 - `read_once` closes it
    with (
        tempfile.TemporaryDirectory() as folder,
        xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder}) as book,
    ):
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(chain([columns], rows)):
            for place, cell in enumerate(row):
                if cell is None or cell == "":
                    continue
                # `write_string` never makes a formula or a link. Both return 0 if the cell fits.
                write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                if write(number, place, cell):
                    raise Refusal(
                        f"Row {number + 1} does not fit: a workbook holds {SHEET_ROWS:,} rows, "
                        f"{SHEET_COLUMNS:,} columns and {CELL_CHARACTERS:,} characters in a cell. "
                        "Export CSV or JSON Lines instead."
                    )
    return read_once(file)


@dataclass(frozen=True)
class Format:
    title: str
    content_type: str
    write: Callable[[Sequence[str], Rows], Iterator[bytes]]


FORMATS = {
    "csv": Format("CSV", "text/csv; charset=utf-8", write_csv),
    "jsonl": Format("JSON Lines", "application/x-ndjson", write_jsonl),
    "xlsx": Format(
        "XLSX", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", write_xlsx
    ),
}
