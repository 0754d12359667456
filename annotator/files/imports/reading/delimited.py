"""CSV and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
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

csv.field_size_limit(limits.ROW_CHARACTERS)


def header_names(line: str) -> list[str]:
    return [name.strip().strip('"') for name in re.split(r"[,;\t|]", line, maxsplit=limits.COLUMNS)]


def read_delimited(text: TextIO, options: Options, crowded: bool) -> FileTable:
    separator = options.separator or _guess_separator(text, options)
    if len(separator) != 1 or separator in '"\r\n':
        raise Refusal(f"“{separator}” cannot be the separator. Give one character, such as ;")
    # Programs that write tabs or one column often quote nothing, even a text that opens a quote.
    quoted = separator not in ("\t", ONE_COLUMN) or _is_well_quoted(text, separator)
    if crowded:
        filled = (cells for _, cells in _split(text, separator, quoted) if any(cells))
        limits.check_rows(islice(filled, 1, None))
    rows = (
        (number, [unguard(clean(cell)) for cell in cells])
        for number, cells in _split(text, separator, quoted)
    )
    between = SEPARATORS.get(separator, f"“{separator}”")
    description = "one column" if separator == ONE_COLUMN else f"columns between {between}"
    return under_header(description, rows, options)


def _guess_separator(text: TextIO, options: Options) -> str:
    import clevercsv

    start = max(options.header_row - 1, 0)
    first = list(islice(lines(text), start, start + HEADER_WITHIN))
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


def _is_well_quoted(text: TextIO, separator: str) -> bool:
    try:
        deque(_reader(text, separator, quoted=True), maxlen=0)
    except csv.Error:
        return False
    return True


def _reader(text: TextIO, separator: str, quoted: bool) -> Iterator[list[str]]:
    # Strict, because a quote that is never closed would swallow the rows after it in silence.
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(
        lines(text), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )


def _split(text: TextIO, separator: str, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        for number, cells in enumerate(_reader(text, separator, quoted), 1):
            yield number, cells
    except csv.Error as error:
        raise Refusal(
            f"Row {number + 1} has a double quote that is not closed at the end of its cell "
            f'({error}). Inside a quoted text, write each quote twice: "she said ""no""".'
        ) from None
