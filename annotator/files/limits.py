"""The stated limits on what a file may hold. docs/reference/file-formats.md lists them."""

import zipfile
import zlib
from collections.abc import Iterable
from itertools import islice

from ml.refusal import Refusal

MEGABYTE = 1_000_000
FILE_BYTES = 500 * MEGABYTE
UNPACKED_BYTES = 500 * MEGABYTE
ARCHIVE_BYTES = 10_000 * MEGABYTE  # unpacked
PART_RATIO = 200  # of unpacked to packed size; real dumps have less than 30
ROWS = 1_000_000
ROW_CHARACTERS = 5_000_000
POST_CHARACTERS = 100_000
NAME_CHARACTERS = 150
COLUMNS = 5_000  # Potato writes a column for each topic of the corpus
SHEET_CELLS = 12_000_000
NESTING = 100  # each reply in a thread of Reddit's API stands five levels deeper

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


def check_size(size: int) -> None:
    if size > FILE_BYTES:
        raise Refusal(
            f"The file is {size / MEGABYTE:,.0f} MB; the limit is {FILE_BYTES // MEGABYTE} MB. "
            "Split it into several files, or import a sample of it by command."
        )


def unpacked_limit(size: int, is_part: bool) -> int:
    """Of a dump, only a part is kept. It may be of any size, if it is no bomb."""
    return max(UNPACKED_BYTES, PART_RATIO * size * is_part)


def unpacks_too_far(limit: int) -> Refusal:
    advice = " Split it, or import only a part: a sample, or the rows that pass a filter."
    return Refusal(f"The file unpacks to more than the limit of {limit // MEGABYTE:,} MB.{advice}")


def damaged_file(error: Exception) -> Refusal:
    return Refusal(f"The file is damaged or cut short ({error}). Save it again.")


def check_unpacked(package: zipfile.ZipFile, limit: int, names: Iterable[str] = ()) -> None:
    """The declared sizes can be trusted, because `zipfile` reads no member past its own."""
    if any(member.flag_bits & 1 for member in package.infolist()):
        raise Refusal("The zip file has a password. Pack it again without one.")
    size = sum(member.file_size for member in [*map(package.getinfo, names)] or package.infolist())
    if size > limit:
        raise Refusal(
            f"The file unpacks to {size / MEGABYTE:,.0f} MB; the limit is {limit // MEGABYTE:,} MB."
        )


def check_columns(count: int) -> None:
    if count > COLUMNS:
        raise Refusal(f"The file has {count:,} columns; the limit is {COLUMNS:,}.")


def check_cells(height: int, width: int) -> None:
    if width * height > SHEET_CELLS:
        raise Refusal(
            f"A sheet spans {height:,} rows by {width:,} columns; the limit is "
            f"{SHEET_CELLS:,} cells. Delete the unused ones, or save it as CSV."
        )


def check_rows(rows: Iterable[object]) -> None:
    for _ in islice(rows, ROWS, None):
        raise too_many_rows()


def too_many_rows() -> Refusal:
    return Refusal(f"The file is past the limit of {ROWS:,} rows. Split it, or import a sample.")


def too_long(number: int) -> Refusal:
    return Refusal(f"Row {number} is past the limit of {ROW_CHARACTERS:,} characters in a row.")


def too_deep(number: int) -> Refusal:
    return Refusal(f"Row {number} is nested past the limit of {NESTING} levels.")
