"""Tell which annotation tool wrote a file, and reshape it to a row for each annotation.

Such a row has the post's own columns, `annotator`, and a column for each thing that was asked.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

from annotator.files.imports.reading.records import Record, as_list
from annotator.files.imports.reading.table import SAMPLE_ROWS, Cells, FileRow, FileTable
from annotator.files.imports.sources import label_studio, mturk, potato, prodigy
from ml.refusal import Refusal

LABEL_STUDIO, POTATO, DOCCANO = "Label Studio", "Potato", "doccano"
MTURK, PRODIGY = "Mechanical Turk", "Prodigy"
# These write a row only for work that was submitted, so no tick there means that no tag applies.
WRITE_ONLY_TICKS = (LABEL_STUDIO, POTATO, MTURK)


def unnest(records: Iterable[Record]) -> Iterator[Record]:
    """Bring the tools' nested JSON into the flat form of their CSV, so each is reshaped once."""
    records = iter(records)
    first, controls, number = list(islice(records, 1)), set[str](), 1
    try:
        if first and _is_task(first[0][1]):  # a control may be blank in the first tasks
            first += islice(records, SAMPLE_ROWS)
        for number, record in first:  # noqa: B007 - the refusal names the row
            controls |= label_studio.control_names(record) if _is_task(record) else set()
        for number, record in chain(first, records):
            if _is_task(record):
                controls |= label_studio.control_names(record)
                yield from ((number, flat) for flat in label_studio.flatten(record, controls))
            elif _has(record, "instance_id", "user_id", "labels"):
                yield number, potato.flatten(record)
            else:
                yield number, record
    except (AttributeError, KeyError, TypeError):
        raise Refusal(
            f"Row {number} is not as {LABEL_STUDIO} or {POTATO} writes it. Export it again."
        ) from None


def _has(record: Any, *keys: str) -> bool:
    return isinstance(record, dict) and all(key in record for key in keys)


def _is_task(record: Any) -> bool:
    return _has(record, "data", "annotations")


def reshape(table: FileTable, file_name: str) -> FileTable:
    """The table as it is, unless its columns show that one of the tools wrote it."""
    first, columns = table.peek(1), set(table.columns)
    is_our_layout = {"question", "value"} <= columns and "controls" not in columns
    if {"annotation_id", "annotator"} <= columns and not is_our_layout:
        return _reshaped(
            table, LABEL_STUDIO, lambda row, to: _with_own_id(label_studio.reshape(row.cells, to))
        )
    if {"instance_id", "user_id"} <= columns and "text" not in columns:
        return _reshaped(table, POTATO, lambda row, to: potato.reshape(row, to, table.columns))
    if {"text", "label", "Comments"} <= columns:
        member = PurePath(file_name).stem
        return _reshaped(table, DOCCANO, lambda row, to: _doccano(row.cells, to, member))
    if {"WorkerId", "AssignmentStatus"} <= columns:
        return _reshaped(table, MTURK, lambda row, to: mturk.reshape(row.cells, to))
    is_decision = first and first[0].cells.get(prodigy.DECISION) in prodigy.DECISIONS
    if is_decision and not columns.isdisjoint(["_task_hash", prodigy.LABEL, prodigy.CHOSEN]):
        return _reshaped(table, PRODIGY, lambda row, to: prodigy.reshape(row.cells, to))
    return table


def _reshaped(
    source: FileTable, tool: str, reshape_row: Callable[[FileRow, FileTable], Cells]
) -> FileTable:
    def rows() -> Iterator[FileRow]:
        for row in source.rows:
            cells = row.cells and reshape_row(row, table)
            table.add_columns(cells)
            if cells or row.fault:
                yield row._replace(cells=cells)

    description = f"{tool}’s export, {source.description}"
    table = FileTable(description, [], rows(), tool, sheets=source.sheets, notes=source.notes)
    table.source, table.marks_labels, table.unused = tool, tool != LABEL_STUDIO, source.unused
    table.has_records = source.has_records
    return table


def _doccano(cells: Cells, table: FileTable, member: str) -> Cells:
    cells.pop("Comments", None)
    label = cells.pop("label", "")
    chosen = as_list(label)
    if chosen is None:
        chosen = label.split("#") if label else []
    if chosen:
        cells |= {"annotator": member, "label": json.dumps(chosen)}
        table.label_columns.add("label")
    else:
        table.note(
            "doccano does not tell “no label applies” from “never seen”, "
            "so its rows without a label count as not labelled."
        )
    return _with_own_id(cells)


def _with_own_id(cells: Cells) -> Cells:
    """The tool numbers the posts itself; the researcher's id survives as `post_id`."""
    if "post_id" in cells:
        cells["id"] = cells.pop("post_id")
    return cells
