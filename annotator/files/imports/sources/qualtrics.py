"""A Qualtrics export: under the header stand the questions' wording, and in a CSV their ids."""

from collections.abc import Iterator
from itertools import islice

from annotator.files import layout
from annotator.files.imports.reading.table import FileRow, FileTable

RESPONSE_IDS = ("ResponseId", "ResponseID")
DATES = ("StartDate", "EndDate", "RecordedDate")
TRIALS = ("Survey Preview", "Survey Test")


def read_qualtrics(table: FileTable) -> FileTable | None:
    top = [row.cells for row in table.peek(2)]
    import_ids = [
        place
        for place, cells in enumerate(top, 1)
        if any(cell.replace('"', "'").startswith("{'ImportId'") for cell in cells.values())
    ]
    response_id = next((name for name in RESPONSE_IDS if name in table.columns), None)
    dates = [name for name in DATES if name in table.columns]
    if not (top and (import_ids or (response_id and dates))):
        return None
    # The wording is in the survey's language, but never has a date's digits.
    is_wording = any(name in top[0] and not any(map(str.isdigit, top[0][name])) for name in dates)
    headers = import_ids[0] if import_ids else int(is_wording)
    if headers:
        table.left_out["row", "of Qualtrics’ extra header"] += headers
    table.source, table.description = "Qualtrics", f"a Qualtrics survey, {table.description}"
    table.uses = {response_id: layout.ID} if response_id and "id" not in table.columns else {}
    table.text_among = list(table.columns)
    table.rows = _responses(table, islice(table.rows, headers, None))
    return table


def _responses(table: FileTable, rows: Iterator[FileRow]) -> Iterator[FileRow]:
    for row in rows:
        if row.cells.get("Status") in TRIALS:
            table.left_out["row", "from a preview or a test of the survey"] += 1
        else:
            yield row
