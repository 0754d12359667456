"""Bytes as text, and text as lines."""

import io
from collections.abc import Iterator
from functools import partial
from typing import IO, TextIO

import chardet

from annotator.files import limits
from annotator.files.imports.reading.table import FileRow, FileTable
from annotator.files.layout import clean
from ml.refusal import Refusal

BLOCK = 1 << 17
# What spreadsheets save. Among all that chardet knows, a few accents are too little to go by.
USUAL_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"),
    *("cp874", "cp932", "cp949", "gb18030", "big5hkscs"),
)


def guess_encoding(file: IO[bytes]) -> str:
    sample = _first_beyond_ascii(file)
    found = chardet.detect(sample, max_bytes=2 * BLOCK, include_encodings=USUAL_ENCODINGS)
    if found["encoding"] is None:
        raise Refusal("The file is not text. Use CSV, TSV, XLSX, JSON, JSON Lines or plain text.")
    return found["encoding"]


def _first_beyond_ascii(file: IO[bytes]) -> bytes:
    """A block of whole lines. The first accent may be far down a file that is too large to hold."""
    try:
        while file.tell() < limits.UNPACKED_BYTES and (block := file.read(BLOCK)):
            block += file.readline(BLOCK)
            if not block.isascii() or b"\0" in block:
                return block
        return b""
    finally:
        file.seek(0)


def decode(file: IO[bytes], encoding: str) -> TextIO:
    try:
        return io.TextIOWrapper(file, encoding, newline="")
    except (LookupError, ValueError):
        raise Refusal(f"“{encoding}” is not an encoding. Try utf-8 or windows-1252.") from None


def lines(text: TextIO) -> Iterator[str]:
    """The lines from the start, never holding more than the limit in memory."""
    text.seek(0)
    for number, line in enumerate(iter(partial(text.readline, limits.ROW_CHARACTERS + 1), ""), 1):
        if len(line) > limits.ROW_CHARACTERS:
            raise limits.too_long(number)
        yield line.removeprefix("\ufeff")


def read_plain(text: TextIO) -> FileTable:
    posts = enumerate(map(clean, lines(text)), 1)
    rows = (FileRow(number, {"text": post}) for number, post in posts if post)
    return FileTable("plain text with a post on each line", ["text"], rows)
