"""XLSX workbooks, and the older kinds that the same library reads."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from annotator.errors import Refusal
from annotator.exchange import limits
from annotator.exchange.reading.table import (
    HEADER_WITHIN,
    Options,
    Table,
    clean,
    fold,
    header_score,
    under_header,
)

LAST_CELL = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits of a number


def check_extent(package: zipfile.ZipFile) -> None:
    """A sheet is loaded whole, the gaps included, so its stated extent is checked first."""
    for name in package.namelist():
        if name.startswith("xl/worksheets/"):
            with package.open(name) as sheet:
                last = LAST_CELL.search(sheet.read(4096))
            if last:
                width = sum(26**at * (letter - 64) for at, letter in enumerate(last[1][::-1]))
                _check_shape(width, int(last[2]))


def _check_shape(width: int, height: int) -> None:
    limits.check_columns(width)
    if width * height > limits.SHEET_CELLS:
        raise Refusal(
            f"A sheet spans {height:,} rows by {width:,} columns; the limit is "
            f"{limits.SHEET_CELLS:,} cells. Delete the unused ones, or save it as CSV."
        )


def read_workbook(path: Path, options: Options) -> Table:
    try:
        with CalamineWorkbook.from_path(path) as book:
            visible = SheetVisibleEnum.Visible
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
            sheet = _choose_sheet(book, names, options)
    except CalamineError as error:
        raise Refusal(
            f"The workbook cannot be read ({error}). Save it again as XLSX, without a password."
        ) from None
    if sheet.height > limits.ROWS + 1:
        raise limits.too_many_rows()
    table = under_header(f"the sheet “{sheet.name}” of a workbook", _lines(sheet), options)
    table.sheets = names
    if len(names) > 1:
        table.note(f"Only “{sheet.name}” was read, of the sheets {', '.join(names)}.")
    return table


def _choose_sheet(book: CalamineWorkbook, names: list[str], options: Options) -> CalamineSheet:
    """The one asked for; else the first with a familiar header; else the longest."""
    if options.sheet:
        asked = [name for name in names if fold(name) == fold(options.sheet)]
        if not asked:
            raise Refusal(f"There is no sheet “{options.sheet}”, only {', '.join(names)}.")
        return book.get_sheet_by_name(asked[0])
    longest = None
    for sheet in map(book.get_sheet_by_name, names):
        if any(header_score(cells, options) for _, cells in islice(_lines(sheet), HEADER_WITHIN)):
            return sheet
        if longest is None or sheet.height > longest.height:
            longest = sheet
    if longest is None:
        raise Refusal("The workbook has no visible sheet.")
    return longest


def _lines(sheet: CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    if sheet.height:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield number, [clean(cell) if isinstance(cell, str) else _shown(cell) for cell in cells]


def _shown(cell: object) -> str:
    """A number or a date as text: the id 7 is stored as 7.0."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float | int) and abs(cell) >= EXACT_BELOW:
        return f"{cell:.14E}"
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.date | datetime.time):
        return cell.isoformat()
    return str(cell)
