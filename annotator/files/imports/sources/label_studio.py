"""Label Studio's JSON, JSON-MIN and CSV exports."""

import re
from collections.abc import Iterator
from typing import Any

from annotator.files.imports.reading.records import as_cell, as_list
from annotator.files.imports.reading.table import Cells, FileTable
from ml.questions import TOPIC, question_key
from ml.refusal import Refusal

INDEXED = re.compile(r".+_(\d{1,4})")
READ_RESULTS = ("choices", "rating")
# The columns that an annotation adds to its task's data.
OWN = ("annotation_id", "annotator", "updated_at", "lead_time", "seconds", "controls", "ratings")


def control_names(task: dict[str, Any]) -> set[str]:
    return {
        result["from_name"]
        for annotation in task["annotations"]
        for result in annotation.get("result", ())
        if result["type"] in READ_RESULTS
    }


def flatten(task: dict[str, Any], controls: set[str]) -> Iterator[dict[str, Any]]:
    """A field of the data gives way to a control of its name, so it never becomes an answer."""
    data = {
        f"{name} (data)" if name in controls or name in OWN else name: value
        for name, value in task["data"].items()
    }
    post = {"id": task.get("id"), **data, "annotation_id": None, "annotator": None, "controls": []}
    done = [one for one in task["annotations"] if not one.get("was_cancelled")]
    if not done:
        yield post
    for annotation in done:
        who = annotation["completed_by"]
        read = [result for result in annotation["result"] if result["type"] in READ_RESULTS]
        yield {
            **post,
            **{result["from_name"]: result["value"][result["type"]] for result in read},
            "annotator": who.get("email") or who["id"] if isinstance(who, dict) else who,
            "lead_time": annotation.get("lead_time"),
            "updated_at": annotation.get("updated_at"),
            "controls": [result["from_name"] for result in read],
            "ratings": [result["from_name"] for result in read if result["type"] == "rating"],
            "other_results": len(annotation["result"]) > len(read) or None,
        }


def reshape(cells: Cells, table: FileTable) -> Cells:
    controls = as_list(cells.pop("controls", ""))  # known only from the full JSON
    topics = [
        as_cell(topic.get("name") if isinstance(topic, dict) else topic)
        for topic in as_list(cells.get("topics", "")) or []
    ]
    if cells.pop("other_results", ""):
        table.note("Only choices and ratings were read: spans and free text were left out.")
    table.optional.update(as_list(cells.pop("ratings", "")) or ())
    table.order_column = "updated_at"
    table.unused.add("updated_at")
    for name in ("annotation_id", "created_at"):
        cells.pop(name, None)
    if "lead_time" in cells:
        cells["seconds"] = cells.pop("lead_time")
    by_topic = {
        name: topics[int(index[1])]
        for name in (cells if controls is None else controls)
        if (index := INDEXED.fullmatch(name)) and int(index[1]) < len(topics)
    }
    lost = controls is None and not by_topic and not table.label_columns
    if lost and topics and "annotator" in cells:
        raise Refusal(
            "This Label Studio export has lost its labels for each topic, as CSV and JSON-MIN "
            "do when the topics’ choices point at the post. Export the project as JSON instead."
        )
    for name, topic in by_topic.items():
        cells[question_key(TOPIC, topic)] = cells.pop(name)
    table.label_columns.update(question_key(TOPIC, topic) for topic in by_topic.values())
    table.marks_labels |= controls is not None
    table.label_columns.update(name for name in controls or () if name not in by_topic)
    return cells
