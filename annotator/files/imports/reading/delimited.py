"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain, islice
from typing import Literal, TextIO

from annotator.files import limits
from annotator.files.imports.reading.table import (
    HEADER_WITHIN,
    FileTable,
    Options,
    header_score,
    under_header,
)
from annotator.files.imports.reading.text import lines
from annotator.files.layout import clean
from ml.columns.formulas import unguard
from ml.refusal import Refusal

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
ONE_COLUMN = "\x1f"  # a separator that no line holds
SAMPLE_CHARACTERS = 4_000
# R's write.table quotes every name, and by default puts spaces between them.
BETWEEN_SPACES = re.compile(r'"[^"]*"( "[^"]*")+\s*')
Lines = Iterator[tuple[int, list[str]]]

csv.field_size_limit(limits.ROW_CHARACTERS)


class Quotes(Enum):
    """How a double quote is written inside a quoted cell."""

    DOUBLED = auto()
    ESCAPED = auto()  # after a backslash, as R's write.table does
    UNUSED = auto()


def header_names(line: str) -> list[str]:
    names = re.split(r'[,;\t|]|" "', line, maxsplit=limits.COLUMNS)
    return [name.strip().strip('"') for name in names]


def read_delimited(text: TextIO, options: Options, crowded: bool) -> FileTable:
    separator = options.separator or _guess_separator(text, options)
    if len(separator) != 1 or separator in '"\r\n':
        raise Refusal(f"“{separator}” cannot be the separator. Give one character, such as ;")
    opens_quoted = next(lines(text), "").startswith('"')
    quoted = _quotes(text, separator, opens_quoted)
    if crowded:
        filled = (cells for _, cells in _split(text, separator, quoted) if any(cells))
        limits.check_rows(islice(filled, 1, None))
    rows: Lines = (
        (number, [unguard(clean(cell)) for cell in cells])
        for number, cells in _split(text, separator, quoted)
    )
    if not options.no_header and options.header_row <= 1 and (opens_quoted or separator == "\t"):
        rows = _with_row_names(rows, opens_quoted, options)
    between = (SEPARATORS | {" ": "spaces"}).get(separator, f"“{separator}”")
    description = "one column" if separator == ONE_COLUMN else f"columns between {between}"
    return under_header(description, rows, options)


def _with_row_names(rows: Lines, are_quoted: bool, options: Options) -> Lines:
    """R's write.table starts each row with its name, for which the header has no cell."""
    first = list(islice(rows, HEADER_WITHIN))
    header, *below = [cells for _, cells in first if any(cells)] or [[]]
    if (
        {len(cells) for cells in below} == {len(header) + 1}
        and any(cells[-1] for cells in below)
        and len({cells[0] for cells in below}) == len(below)
        and (
            all(it[0].isdecimal() for it in below) or (are_quoted and header_score(header, options))
        )
        and header_score(below[0], options) < max(header_score(header, options), 1)
        and (are_quoted or len(below) > 1)
    ):
        header.insert(0, "")
    return chain(first, rows)


def _guess_separator(text: TextIO, options: Options) -> str:
    import clevercsv

    start = max(options.header_row - 1, 0)
    first = list(islice(lines(text), start, start + HEADER_WITHIN))
    if first and BETWEEN_SPACES.fullmatch(first[0]):
        return " "
    marks = list(SEPARATORS)
    if (place := _header_line(first, options)) is not None:
        # Posts are full of commas, and a file of one column would be cut at them.
        first = first[place:]
        marks = [mark for mark in marks if mark in first[0]] or [ONE_COLUMN]
    sample = "".join(first)[:SAMPLE_CHARACTERS].replace("\0", "")
    dialect = clevercsv.Detector().detect(sample, marks)
    return (dialect and dialect.delimiter) or marks[0]


def _header_line(first: list[str], options: Options) -> int | None:
    """The line that was named, or else the one with the most familiar names."""
    if options.header_row and first:
        return 0
    scores = [(header_score(it, options), len(it) > 1) for it in map(header_names, first)]
    best = max(scores, default=(0, False))
    return scores.index(best) if best[0] and not options.no_header else None


def _quotes(text: TextIO, separator: str, opens_quoted: bool) -> Quotes:
    # Programs that write tabs or one column often quote nothing, even a text that opens a quote.
    may_be_unused = separator in ("\t", ONE_COLUMN)
    if not (may_be_unused or opens_quoted) or _is_well_quoted(text, separator, Quotes.DOUBLED):
        return Quotes.DOUBLED
    if opens_quoted and _is_well_quoted(text, separator, Quotes.ESCAPED):
        return Quotes.ESCAPED
    return Quotes.UNUSED if may_be_unused else Quotes.DOUBLED


def _is_well_quoted(text: TextIO, separator: str, quoted: Quotes) -> bool:
    try:
        deque(_reader(text, separator, quoted), maxlen=0)
    except csv.Error:
        return False
    return True


def _reader(text: TextIO, separator: str, quoted: Quotes) -> Iterator[list[str]]:
    # Strict, because a quote that is never closed would swallow the rows after it in silence.
    quoting: Literal[0, 3] = csv.QUOTE_NONE if quoted is Quotes.UNUSED else csv.QUOTE_MINIMAL
    source = lines(text)
    if quoted is Quotes.ESCAPED:  # not `escapechar`, since R leaves other backslashes single
        source = (line.replace('\\"', '""') for line in source)
    return csv.reader(
        source, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )


def _split(text: TextIO, separator: str, quoted: Quotes) -> Lines:
    number = 0
    try:
        for number, cells in enumerate(_reader(text, separator, quoted), 1):
            yield number, cells
    except csv.Error as error:
        raise Refusal(
            f"Row {number + 1} has a double quote that is not closed at the end of its cell "
            f'({error}). Inside a quoted text, write each quote twice: "she said ""no""".'
        ) from None
