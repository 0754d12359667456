"""XLSX workbooks, and the older kinds that the same library reads."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from annotator.files import limits
from annotator.files.imports.reading.table import (
    HEADER_WITHIN,
    FileTable,
    Options,
    header_score,
    under_header,
)
from annotator.files.imports.reading.text import BLOCK
from annotator.files.layout import clean, fold
from ml.refusal import Refusal

FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d{1,8})"[^>/]{0,200}>')
EXACT_BELOW = 10**15  # a spreadsheet keeps 15 digits of a number


def check_extent(package: zipfile.ZipFile) -> None:
    """A sheet is loaded whole, the gaps included, so one stray cell could take all the memory.

    The extent that a sheet states is no guide: Excel counts empty cells that have a format.
    """
    for name in package.namelist():
        if name.startswith("xl/worksheets/"):
            with package.open(name) as sheet:
                _check_sheet(sheet)


def _check_sheet(sheet: IO[bytes]) -> None:
    width = height = 0
    tail = b""
    while block := sheet.read(BLOCK):
        cells, tail = FILLED_CELL.findall(tail + block), block[-256:]
        for letters in {letters for letters, _ in cells}:
            width = max(width, sum(26**at * (c - 64) for at, c in enumerate(letters[::-1])))
        height = max([height, *(int(row) for _, row in cells)])
        limits.check_columns(width)
        if height > limits.ROWS + 1:
            raise limits.too_many_rows()
        limits.check_cells(height, width)


def read_workbook(path: Path, options: Options) -> FileTable:
    try:
        with CalamineWorkbook.from_path(path) as book:
            visible = SheetVisibleEnum.Visible
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == visible]
            sheet = _choose_sheet(book, names, options)
    except CalamineError as error:
        raise Refusal(
            f"The workbook cannot be read ({error}). Save it again as XLSX, without a password."
        ) from None
    table = under_header(f"the sheet “{sheet.name}” of a workbook", _lines(sheet), options)
    table.sheets = names
    table.sheet = sheet.name
    if len(names) > 1:
        table.note(only_one_sheet(table))
        if not options.sheet:
            table.open_sheet = lambda name: read_workbook(path, replace(options, sheet=name))
    return table


def only_one_sheet(table: FileTable) -> str:
    return f"Only “{table.sheet}” was read, of the sheets {', '.join(table.sheets)}."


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
            yield (
                number,
                [clean(cell) if isinstance(cell, str) else as_shown(cell) for cell in cells],
            )


def as_shown(cell: object) -> str:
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
