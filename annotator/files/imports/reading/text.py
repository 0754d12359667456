"""Bytes as text, and text as lines."""

import io
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO, TextIO

import chardet

from annotator.files import limits
from annotator.files.imports.faults import NeedsOption
from annotator.files.imports.reading.table import FileRow, FileTable
from annotator.files.layout import clean
from ml.refusal import Refusal

BLOCK = 1 << 17
SAMPLE_BYTES = 50_000
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32")
WESTERN = "Windows-1252"
LATIN_CODE_PAGES = ("cp1252", "cp1250", "cp1254", "cp1257", "cp1258")
USUAL_ENCODINGS = (
    *UNICODE,
    *LATIN_CODE_PAGES,
    *("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949", "gb18030", "big5hkscs"),
)
# A code page is taken if the detector has this much confidence, and this lead over any other.
CONFIDENCE, LEAD = 0.05, 1.5


def guess_encoding(file: IO[bytes]) -> str:
    """Refuses, with the likeliest answers, where the file leaves a doubt."""
    sample = _telling_bytes(file)
    # Other scripts take several bytes beyond ASCII in a row; an accent in Latin letters, one.
    pages = USUAL_ENCODINGS if re.search(rb"[\x80-\xff]{2}", sample) else UNICODE + LATIN_CODE_PAGES
    ranked = chardet.detect_all(sample, include_encodings=pages, ignore_threshold=True)
    if ranked[0]["encoding"] is None:
        raise Refusal("The file is not text. Use CSV, TSV, XLSX, JSON, JSON Lines or plain text.")
    western = sample.decode(WESTERN, "replace")
    readings: dict[str, tuple[str, float]] = {}  # code pages that give the same letters are one
    for each in ranked:
        name = each["encoding"] or WESTERN
        text = sample.decode(name, "replace")
        is_western = text == western and not sample.isascii()
        readings.setdefault(text, (WESTERN if is_western else name, each["confidence"]))
    (best, confidence), *others = readings.values()
    is_clear = not others or confidence >= max(CONFIDENCE, LEAD * others[0][1])
    if best.lower().startswith("utf") or is_clear:
        return best
    if "\ufffd" not in western and not re.search(rb"[\xa1-\xff]{2}", sample):
        return WESTERN  # a few accents in English are too little to go by
    samples = [f"as {name}, “{_telling_words(text)}”" for text, (name, _) in readings.items()]
    raise NeedsOption(
        f"The file’s encoding is in doubt. It reads, {'; '.join(samples[:3])}. "
        "Name its encoding, or save it as UTF-8.",
        f"--encoding {best}",
    )


def _telling_bytes(file: IO[bytes]) -> bytes:
    """The first lines that are not plain ASCII, which says nothing."""
    sample = file.read(BLOCK)
    if b"\0" not in sample:  # UTF-16 has no lines to cut at
        file.seek(0)
        sample = b""
        while len(sample) < SAMPLE_BYTES and file.tell() < limits.UNPACKED_BYTES:
            if not (block := file.read(BLOCK) + file.readline(BLOCK)):
                break
            if not block.isascii():
                sample += b"".join(line for line in block.splitlines(True) if not line.isascii())
    file.seek(0)
    return sample


def _telling_words(text: str) -> str:
    return " ".join(islice((word for word in text.split() if not word.isascii()), 4))[:60]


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
