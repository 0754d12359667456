"""Tell what kind of file this is, by its content first and its name second, and read it."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, TextIO

from annotator.files import limits
from annotator.files.imports import sources
from annotator.files.imports.reading import compressed, datasets, records
from annotator.files.imports.reading.delimited import header_names, read_delimited
from annotator.files.imports.reading.table import (
    HEADER_WITHIN,
    EmptyFile,
    FileRow,
    FileTable,
    Options,
    header_score,
)
from annotator.files.imports.reading.text import BLOCK, decode, guess_encoding, lines, read_plain
from annotator.files.imports.reading.workbook import check_extent, read_workbook
from ml.refusal import Refusal

ZIP, OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
LINES_SUFFIXES = (".jsonl", ".ndjson")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".json", *LINES_SUFFIXES)


@contextmanager
def open_table(path: Path, name: str, options: Options) -> Iterator[FileTable]:
    """The rows of the file at `path`, which its owner calls `name`."""
    with ExitStack() as stack:
        file = stack.enter_context(open_file(path))
        if not options.is_part:
            limits.check_size(path.stat().st_size)
        try:
            table = _read(path, file, name, options, stack)
            if not options.is_part:
                table.rows = within_limit(table.rows)
            yield table
        except limits.ZIP_ERRORS as error:
            raise limits.damaged_file(error) from None
        except UnicodeError as error:
            raise Refusal(
                f"The file is not in one encoding throughout ({error}). "
                "Save it as UTF-8, or name its encoding."
            ) from None


def open_file(path: Path) -> IO[bytes]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
    if not file.seekable():
        file.close()
        raise Refusal(f"{path} is a stream, which cannot be read twice. Save it as a file.")
    return file


def within_limit(rows: Iterator[FileRow]) -> Iterator[FileRow]:
    yield from islice(rows, limits.ROWS)
    if next(rows, None):
        raise limits.too_many_rows()


def _read(path: Path, file: IO[bytes], name: str, options: Options, stack: ExitStack) -> FileTable:
    start = file.read(16)
    file.seek(0)
    if start.startswith(ZIP):
        return _read_zip(path, stack.enter_context(zipfile.ZipFile(file)), name, options)
    if start.startswith(OLD_WORKBOOK):
        return sources.recognise(read_workbook(path, options), name)
    if datasets.PARQUET.match(start):
        return sources.recognise(datasets.read_parquet(path, options), name)
    if (is_spss := bool(datasets.SPSS.match(start))) or datasets.STATA.match(start):
        return sources.recognise(datasets.read_statistics_file(path, is_spss, options), name)
    limit = limits.unpacked_limit(path.stat().st_size, options.is_part)
    if content := compressed.unpack(file, start, limit):
        file, name = stack.enter_context(content), compressed.SUFFIX.sub("", name)
    return _read_text(file, name, options)


def _read_zip(path: Path, package: zipfile.ZipFile, name: str, options: Options) -> FileTable:
    names = package.namelist()
    if "mimetype" in names or any(each.startswith("xl/") for each in names):
        limits.check_unpacked(package, limits.UNPACKED_BYTES)
        check_extent(package)
        return sources.recognise(read_workbook(path, options), name)
    if "stanceloop.json" in names:
        raise Refusal("This is a project archive. Restore it as a project of its own.")
    visible = [each for each in names if not PurePath(each).name.startswith(".")]
    of_account = [each for each in visible if sources.ACCOUNT_POSTS.fullmatch(PurePath(each).name)]
    members = of_account or [each for each in visible if each.lower().endswith(TEXT_SUFFIXES)]
    if not members:
        raise Refusal("The file holds no workbook, and no CSV, TSV, JSON or text file.")
    limit = limits.unpacked_limit(path.stat().st_size, options.is_part)
    limits.check_unpacked(package, limit, members)
    tables = _filled_members(package, members, options)
    table = next(tables, None)
    if table is None:
        raise EmptyFile("The file has no rows of data.")
    if of_account or table.tool == sources.DOCCANO:  # which has a file for each annotator
        table.rows = _joined(table, table.rows, tables)
    elif next(tables, None):
        raise Refusal(f"The zip file holds {len(members)} files. Import them one at a time.")
    return table


def _filled_members(
    package: zipfile.ZipFile, names: list[str], options: Options
) -> Iterator[FileTable]:
    for name in names:
        table = None
        with suppress(EmptyFile):
            table = _read_text(package.open(name), name, options)
        if table and table.peek(1):
            yield table


def _joined(
    table: FileTable, rows: Iterator[FileRow], others: Iterator[FileTable]
) -> Iterator[FileRow]:
    yield from rows
    for other in others:
        for row in other.rows:
            table.add_columns(row.cells)
            table.label_columns |= other.label_columns
            yield row
        table.left_out += other.left_out


def _read_text(file: IO[bytes], name: str, options: Options) -> FileTable:
    encoding = options.encoding or guess_encoding(file)
    crowded = not options.is_part and _may_have_too_many_rows(file)
    table = _read_format(decode(file, encoding), PurePath(name).suffix.lower(), options, crowded)
    # The byte order mark that Excel writes is no other encoding to its user.
    table.description += f", in {'utf-8' if encoding.lower() == 'utf-8-sig' else encoding}"
    if not options.encoding and not encoding.lower().startswith("utf"):
        table.note(f"Read as {encoding}, by a guess. If letters look wrong, name the encoding.")
    return sources.recognise(table, name)


def _may_have_too_many_rows(file: IO[bytes]) -> bool:
    """Such a file's rows are counted first, so that its refusal does not wait for an import."""
    ends = objects = 0
    while max(ends, objects) <= limits.ROWS and (block := file.read(BLOCK)):
        ends += block.count(b"\n") or block.count(b"\r")
        objects += block.count(b"{")
    file.seek(0)
    return max(ends, objects) > limits.ROWS


def _read_format(text: TextIO, suffix: str, options: Options, crowded: bool) -> FileTable:
    start = records.ASSIGNMENT.sub("", text.read(BLOCK).lstrip("\ufeff"))
    first = [line.strip() for line in start.splitlines() if line.strip()][:HEADER_WITHIN]
    if not first:
        raise EmptyFile("The file is empty.")
    if first[0].startswith("```"):
        raise Refusal("The file starts with a code fence (```). Delete that line and the last.")
    if first[0].startswith(("%PDF-", "{\\rtf", "<?xml", "<!DOCTYPE", "<html")):
        raise Refusal("The file is a document, not a table. Save it as CSV or XLSX.")
    filled = (line for line in lines(text) if line.strip()) if crowded else ()
    opening = "".join("".join(first[:3]).split())[:3]
    if suffix in (".json", ".js", *LINES_SUFFIXES) or opening.startswith(('{"', '[{"')):
        if not opening.startswith("[") and (suffix in LINES_SUFFIXES or _is_one_a_line(text)):
            limits.check_rows(filled)
            description, found = "JSON Lines", records.line_records(text)
            changes = records.line_records(text, sources.jetstream.MAY_CHANGE)
        else:
            limits.check_rows(records.list_items(text) if crowded else ())
            description, found = "JSON", sources.document_records(text)
            changes = records.list_records(text)
        if sources.jetstream.MARK.search(start) and '"rkey"' in start:
            found = sources.jetstream.with_fates(changes, found)
        return records.as_table(description, sources.unnest(found), options)
    is_table = options.separator or options.header_row
    if not is_table and sources.is_chat(first):
        return sources.read_chat(lines(text))
    is_table = is_table or (not options.no_header and _has_header(first, options))
    if suffix in (".txt", ".text", "") and not is_table:
        limits.check_rows(filled)
        return read_plain(text)
    return read_delimited(text, options, crowded)


def _is_one_a_line(text: TextIO) -> bool:
    text.seek(0)
    return bool(re.match(r"\s*+[^\r\n]*\}[ \t]*[\r\n]\s*\S", text.read(limits.ROW_CHARACTERS)))


def _has_header(first: list[str], options: Options) -> bool:
    """Spreadsheets save tables as .txt too. One familiar word between commas may be a post."""
    if header_score(first[:1], options):
        return True
    if len(first) > 1 and len({line.count("\t") for line in first}) == 1 and "\t" in first[0]:
        return True
    return any(
        header_score(header_names(line), options) >= (1 if "\t" in line else 2) for line in first
    )
