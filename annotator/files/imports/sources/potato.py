"""Potato's exports. An answer is stored under its scheme's name and a label, joined by a dot."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from annotator.files.imports.reading.records import as_cell
from annotator.files.imports.reading.table import Cells, FileRow, FileTable
from ml.questions import TOPIC, question_key

TICKED = ("true", "on")
SELECT = "select-one"
NUMBERS = ("slider", "number")
FREE_TEXT = ("text_box", "free_response", "_spans", "_room", "_room_id")
OWN = ("instance_id", "user_id", "annotator_origin", "engine_")


def flatten(record: dict[str, Any]) -> dict[str, Any]:
    """Only what tells the tool. The labels are read from the record, where dots mean nothing."""
    origin = record.get("annotator_origin")
    return {
        "instance_id": record["instance_id"],
        "user_id": record["user_id"],
        "annotator_origin": origin.get("kind") if isinstance(origin, dict) else origin,
        "labels": [
            (schema, label, value)
            for schema, chosen in record["labels"].items()
            for label, value in (chosen if isinstance(chosen, dict) else {"": chosen}).items()
        ],
    }


def reshape(row: FileRow, table: FileTable, header: list[str]) -> Cells:
    if row.cells.get("annotator_origin", "human") != "human":
        table.left_out["row", "from Potato’s machine raters"] += 1
        return {}
    ticked: dict[str, list[str]] = {}
    labels = {}
    for schema, label, value in _answers(row, header):
        if label in FREE_TEXT:
            table.note(f"The free text and spans of “{schema}” were left out.")
        elif label in ("", SELECT, *NUMBERS, f"scale_{value}"):
            labels[schema] = value
            table.optional.update([schema] if label in NUMBERS else [])
        elif value == label or value.lower() in TICKED:
            ticked.setdefault(schema, []).append(label)
        elif value.lower() != "false":  # a row of a `multirate`
            labels[question_key(TOPIC, label)] = value
    # Where old data holds two answers of one radio, Potato names the last beside them.
    labels = {schema: json.dumps(chosen) for schema, chosen in ticked.items()} | labels
    table.label_columns.update(labels)
    who = {"id": row.cells.get("instance_id"), "annotator": row.cells.get("user_id")}
    return {name: cell for name, cell in who.items() if cell} | labels


def _answers(row: FileRow, header: list[str]) -> Iterator[tuple[str, str, str]]:
    if row.record and isinstance(row.record.get("labels"), list):
        given: Iterable[Any] = row.record["labels"]
        yield from ((as_cell(s), as_cell(k), cell) for s, k, v in given if (cell := as_cell(v)))
        return
    for column, value in row.cells.items():
        if not column.startswith(OWN):
            schema = _schema_of(column, value, header)
            yield schema, column[len(schema) + 1 :], value


def _schema_of(column: str, value: str, header: list[str]) -> str:
    """Both a scheme's name and a label may hold dots."""
    for label in (value, f"scale_{value}", SELECT, *NUMBERS, *FREE_TEXT):
        if column.endswith(f".{label}"):
            return column.removesuffix(f".{label}")
    steps = column.split(".")
    if len(steps) < 3:
        return steps[0]
    # The rows of a `multirate` share their scheme's name.
    starts = (".".join(steps[:count]) for count in range(len(steps) - 1, 0, -1))
    shared = (it for it in starts if sum(name.startswith(f"{it}.") for name in header) > 1)
    return next(shared, steps[0])
