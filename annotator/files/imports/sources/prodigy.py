"""Prodigy's JSON Lines: a row for each decision, whose `answer` is accept, reject or ignore."""

import json

from annotator.files.imports.reading.records import as_cell, as_list
from annotator.files.imports.reading.table import Cells, FileTable

ACCEPT, REJECT, IGNORE = DECISIONS = ("accept", "reject", "ignore")
DECISION, LABEL, CHOSEN = "answer", "label", "accept"
INTERFACE = (DECISION, "options", "config", "tokens", "versions", "sessions")
NOT_ACCEPTED = ("answer", "that Prodigy marks as rejected or ignored")
NO_SESSION = "prodigy"


def reshape(cells: Cells, table: FileTable) -> Cells:
    table.order_column, table.uses = "_timestamp", {"meta.id": "id"} if "id" not in cells else {}
    table.unused.update(name for name in cells if name.startswith("_") or name in INTERFACE)
    decision, chosen = cells.get(DECISION), as_list(cells.pop(CHOSEN, ""))
    if chosen is not None:
        cells.pop(LABEL, None)  # above a choice, it is only a heading
        cells[CHOSEN] = json.dumps(_option_names(chosen, cells))
    labels = [name for name in (LABEL, CHOSEN) if name in cells]
    table.label_columns.update(labels)
    # A rejected label may still say “no” to a tag, which only the scheme can tell.
    if decision != ACCEPT and (decision != REJECT or LABEL not in cells):
        table.left_out[NOT_ACCEPTED] += len(labels)
        return {name: cell for name, cell in cells.items() if name not in labels}
    if not labels:  # spans or the like, which are no answers here
        return cells
    return cells | {"annotator": cells.get("_annotator_id") or cells.get("_session_id", NO_SESSION)}


def _option_names(chosen: list[object], cells: Cells) -> list[str]:
    """An option that is numbered goes by its text."""
    options = [each for each in as_list(cells.get("options", "")) or () if isinstance(each, dict)]
    texts = {as_cell(each.get("id")): as_cell(each.get("text")) for each in options}
    return [(texts.get(id) or id) if id.isdecimal() else id for id in map(as_cell, chosen)]
