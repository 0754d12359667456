"""JSON and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import chain, islice
from typing import Any, TextIO

import ijson

from annotator.files import limits
from annotator.files.imports.reading.paths import lookup, nested_paths
from annotator.files.imports.reading.table import FileRow, FileTable, Options
from annotator.files.imports.reading.text import BLOCK, lines
from annotator.files.layout import clean, fold
from ml.refusal import Refusal

Record = tuple[int, Any]  # a row's number, and its value or the error that it gave
DEPTHS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda _: None, strict=False)
# X's archive holds scripts, each of which assigns a JSON list to a name.
ASSIGNMENT = re.compile(r"\A\ufeff?\s*window\.[\w.]+\s*=\s*")
PATHS, PATHS_WITHIN = 300, 200  # so many nested fields, of so many rows, are offered as columns


class Nested(str):
    """A cell that was an object or a list, as JSON."""


def line_records(text: TextIO, holding: re.Pattern[str] | None = None) -> Iterator[Record]:
    for number, line in enumerate(lines(text), 1):
        if line.isspace() or not line or (holding and not holding.search(line)):
            continue
        try:
            record = DECODER.decode(line)
        except RecursionError:
            raise limits.too_deep(number) from None
        except ValueError as error:
            record = error
        if line.count("[") + line.count("{") > limits.NESTING and is_too_deep(record):
            raise limits.too_deep(number)
        yield number, record


def is_too_deep(value: Any, depth: int = 1) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return depth > limits.NESTING or any(is_too_deep(item, depth + 1) for item in inner)


class _Document:
    """A JSON document's bytes for the parser, refused once a single item grows too long."""

    def __init__(self, text: TextIO) -> None:
        text.seek(0)
        assignment = ASSIGNMENT.match(text.read(BLOCK))
        text.seek(0)
        text.read(assignment.end() if assignment else 0)
        self.text, self.number, self.pending = text, 1, 0

    def read(self, size: int) -> bytes:
        block = self.text.read(size)
        self.pending += len(block)
        if self.pending > limits.ROW_CHARACTERS + BLOCK:
            raise limits.too_long(self.number)
        return block.encode()

    def events(self) -> Iterator[tuple[str, Any]]:
        return ijson.basic_parse(self, buf_size=BLOCK, allow_comments=True)

    def next_item(self) -> None:
        self.number, self.pending = self.number + 1, 0

    def items(self, events: Iterable[tuple[str, Any]]) -> Iterator[Record]:
        """Of the list that has just begun, up to its end."""
        builder, depth = ijson.ObjectBuilder(), 0
        for event, value in events:
            depth += DEPTHS.get(event, 0)
            if depth < 0:
                break
            if depth > limits.NESTING:
                raise limits.too_deep(self.number)
            builder.event(event, value)
            if depth == 0:
                yield self.number, builder.value
                builder = ijson.ObjectBuilder()
                self.next_item()

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except UnicodeError:
            raise
        except (ijson.JSONError, ValueError) as error:
            cause = str(error).splitlines()[0].rstrip(".")
            raise Refusal(f"The JSON is broken at item {self.number}: {cause}.") from None


def list_records(text: TextIO) -> Iterator[Record]:
    """The items of the document's list, which may stand under a key: {"posts": [...]}."""
    document = _Document(text)
    with document.explaining_errors():
        events = document.events()
        yield from document.items(_from_first_item(events))
        if _find_list(events):
            raise Refusal("The JSON holds several lists of objects. Save each as its own file.")


def records_under(text: TextIO, key: str, context: Mapping[str, str]) -> Iterator[Record]:
    """The objects of every list under this key, at any depth.

    `context` names keys that stand before such a list, and what each is called in its objects.
    """
    document, before, last_key = _Document(text), dict[str, Any](), ""
    with document.explaining_errors():
        events = document.events()
        for event, value in events:
            document.pending = 0
            if (last_key, event) == (key, "start_array"):
                for number, item in document.items(events):
                    yield number, before | item if isinstance(item, dict) else item
                before = {}
            elif last_key in context and value is not None:
                before[context[last_key]] = value
            last_key = value if event == "map_key" else ""


def list_items(text: TextIO) -> Iterator[None]:
    """Once for each item of the list, without building it. `list_records` reports the errors."""
    document, depth = _Document(text), 0
    with suppress(ijson.JSONError, ValueError):
        for event, _ in _from_first_item(document.events()):
            depth += DEPTHS.get(event, 0)
            if depth == 0:
                document.next_item()
                yield None
            elif not 0 < depth <= limits.NESTING:
                return


def _from_first_item(events: Iterator[tuple[str, Any]]) -> Iterable[tuple[str, Any]]:
    if next(events)[0] == "start_array":
        return events
    if _find_list(events):
        return chain([("start_map", None)], events)
    raise Refusal('The JSON holds no list of objects, such as [{"id": "1", "text": "…"}].')


def _find_list(events: Iterator[tuple[str, Any]]) -> bool:
    """Read on to the first object of a list that is a value of the outermost object."""
    previous, depth = "", 1
    for event, _ in events:
        if (previous, event, depth) == ("start_array", "start_map", 2):
            return True
        previous, depth = event, depth + DEPTHS.get(event, 0)
        if depth > limits.NESTING:
            raise limits.too_deep(1)
    return False


def as_table(
    description: str, records: Iterable[Record], options: Options | None = None
) -> FileTable:
    """A nested object is one cell, and each of its fields is a column too: `user.name`."""
    table = FileTable(description, [], iter(()), has_records=True)
    table.rows = _rows(table, records, [p for p in options.paths if "." in p] if options else [])
    return table


def _rows(table: FileTable, records: Iterable[Record], paths: list[str]) -> Iterator[FileRow]:
    names: dict[str, str] = {}
    offered: set[str] = set()
    for count, (number, record) in enumerate(records):
        if isinstance(record, str):
            record = {"text": record}
        if not isinstance(record, dict):
            cause = f"valid JSON ({record})" if isinstance(record, ValueError) else "a JSON object"
            yield FileRow(number, {}, f"it is not {cause}")
            continue
        if not record.keys() <= names.keys():
            limits.check_columns(len(names.keys() | record.keys()))
            # A key in another letter case is the same column, unless one object has both.
            taken = {names[key] for key in record if key in names}
            earlier = {fold(name): name for name in names.values() if name not in taken}
            for key in record:
                names.setdefault(key, earlier.pop(fold(key), "") or as_cell(key))
            table.add_columns(names[key] for key in record)
        if count < PATHS_WITHIN:
            new = (p for p in nested_paths(record) if p not in paths and p == as_cell(p))
            paths.extend(islice(new, max(PATHS - len(paths), 0)))
        unread = table.unread
        cells = {
            names[key]: cell
            for key, value in record.items()
            if value is not None and names[key] not in unread and (cell := as_cell(value))
        }
        for path in paths:
            if (
                path not in unread
                and path not in record
                and (cell := as_cell(lookup(record, path)))
            ):
                cells[path] = cell
                if path not in offered:
                    offered.add(path)
                    table.unused.add(path)
                    table.add_columns([path])
        if cells:
            yield FileRow(number, cells, record=record)


def as_cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, int):
        return str(value).lower()  # true and false, as JSON writes them
    if isinstance(value, list | dict):
        return Nested(as_cell(json.dumps(value, ensure_ascii=False, default=float)))
    text = str(value)
    # A text cut in the middle of an emoji holds half of a surrogate pair, which is no character.
    return clean(text if text.isascii() else text.encode(errors="replace").decode())


def as_list(cell: str) -> list[Any] | None:
    """The items of a cell that holds a JSON list, or Label Studio's {"choices": [...]}."""
    if cell.startswith(("[", "{")):
        try:
            value = json.loads(cell)
        except (ValueError, RecursionError):
            return None
        items = value.get("choices") if isinstance(value, dict) else value
        return items if isinstance(items, list) else None
    return None
