"""Mechanical Turk's batch results: a row for each assignment, with `Input.` and `Answer.` cells."""

import json

from annotator.files import layout
from annotator.files.imports.reading.records import as_cell, as_list
from annotator.files.imports.reading.table import Cells, FileTable

INPUT, ANSWER = "Input.", "Answer."
USES = {"WorkerId": layout.ANNOTATOR, "WorkTimeInSeconds": layout.SECONDS}
FEEDBACK = ("comment", "comments", "feedback", "submit")


def reshape(cells: Cells, table: FileTable) -> Cells:
    answers = _answers({name: cells.pop(name) for name in list(cells) if name.startswith(ANSWER)})
    for name in (*cells, *answers):
        if name.startswith((INPUT, ANSWER)):
            table.short_names[name] = name.partition(".")[2].removesuffix(".label")
        else:
            table.unused.add(name)
    table.uses = USES
    table.text_among = [name for name in table.short_names if name.startswith(INPUT)]
    table.label_columns.update(answers)
    table.add_columns(answers)
    table.optional.update(name for name in answers if table.short_names[name].lower() in FEEDBACK)
    # `Reject` is where a requester marks an assignment before sending the file back.
    if cells.get("AssignmentStatus") == "Rejected" or "Reject" in cells:
        table.left_out["answer", "of rejected assignments"] += len(answers)
        return {name: cell for name, cell in cells.items() if name not in USES}
    return cells | answers


def _answers(cells: Cells) -> Cells:
    """Crowd elements write one JSON cell, or a true or false column for each option."""
    for form in as_list(cells.pop(f"{ANSWER}taskAnswers", "")) or ():
        for name, value in form.items() if isinstance(form, dict) else ():
            parts = value.items() if isinstance(value, dict) else [("", value)]
            cells |= {f"{ANSWER}{name}.{key}".rstrip("."): as_cell(inner) for key, inner in parts}
    answers: Cells = {}
    ticked: dict[str, list[str]] = {}
    for name, cell in cells.items():
        question, _, option = name.removeprefix(ANSWER).partition(".")
        if option not in ("", "on", question) and cell.lower() in ("true", "false"):
            ticked.setdefault(ANSWER + question, []).extend([option] * (cell.lower() == "true"))
        elif cell not in ("", "{}"):  # an empty text area
            answers[ANSWER + question if option in ("on", question) else name] = cell
    return answers | {name: json.dumps(options) for name, options in ticked.items()}
