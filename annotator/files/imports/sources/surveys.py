"""Exports of Qualtrics and SurveyMonkey, which have more than one header row."""

from collections.abc import Iterator
from itertools import islice

from annotator.files import layout
from annotator.files.imports.reading.table import FileRow, FileTable

RESPONSE_IDS = ("ResponseId", "ResponseID")
DATES = ("StartDate", "EndDate", "RecordedDate")
# An export has either these words or their codes.
TRIALS = {"Survey Preview", "Survey Test", "Survey Preview Spam", "Offline Survey Preview"}
TRIALS |= {"1", "2", "9", "17"}
TRIAL_CHANNELS = ("preview", "test")
OPEN_ENDED = "Open-Ended Response"


def read_qualtrics(table: FileTable) -> FileTable | None:
    """Under the header stand the questions' wording, and in a CSV their ids."""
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
        status = row.cells.get("Status", "").removesuffix(".0")
        if status in TRIALS or row.cells.get("DistributionChannel") in TRIAL_CHANNELS:
            table.left_out["row", "from a preview or a test of the survey"] += 1
        else:
            yield row


def read_surveymonkey(table: FileTable) -> FileTable | None:
    """Under the header stands each question's kind or option, in a row without a respondent."""
    top = [row.cells for row in table.peek(1)]
    names = {layout.bare(name): name for name in table.columns}
    respondent = names.get("respondentid")
    if not top or not ((respondent and "collectorid" in names) or OPEN_ENDED in top[0].values()):
        return None
    if (respondent or table.columns[0]) not in top[0] or OPEN_ENDED in top[0].values():
        table.left_out["row", "of SurveyMonkey’s extra header"] += 1
        table.rows = islice(table.rows, 1, None)
    table.source, table.description = "SurveyMonkey", f"a SurveyMonkey survey, {table.description}"
    table.uses = {respondent: layout.ID} if respondent and layout.ID not in names else {}
    table.text_among = [it for it in top[0] if top[0][it] == OPEN_ENDED] or list(table.columns)
    return table
