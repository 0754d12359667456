"""Reading back what an export of labels records of each answer. The verdicts are made anew."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from annotator.files import layout
from annotator.files.imports.matching.values import RowFault, UnknownValue
from ml.answers import CONFLICT, OUTDATED, REPLACED
from ml.questions import PRESENCE
from ml.records import IN_FILE, PILOT, PURPOSES, ROUND_NAME_LENGTH
from ml.verdicts import Verdicts

FLAGS = (*layout.SEEN.values(), "is_late")  # as an annotation names them
LEFT_OUT = {
    layout.RETIRED: "whose question is no longer asked",
    CONFLICT: "in conflict after a merge of topics",
}


class Circumstances(NamedTuple):
    revision: int = 0  # from 1, where a file numbers someone's answers to one question
    is_replaced: bool = False
    purpose: str = IN_FILE
    suggested: bool = False
    advised: bool = False
    saw_answers: bool = False
    is_late: bool = False
    is_outdated: bool = False
    round: str = ""  # its name
    is_of_last_pilot: bool = False


UNKNOWN = Circumstances()


def why_left_out(record: Mapping[str, str]) -> str | None:
    """These answers count for nothing, and a new project would have no way to set them aside."""
    why = LEFT_OUT.get(layout.fold(record.get(layout.STATUS, "")))
    return None if why and any(record.get(it) == "yes" for it in Verdicts._fields) else why


def with_cell(known: Circumstances, column: str, cell: str) -> Circumstances:
    word = layout.fold(cell)
    if column == layout.STATUS:
        return known._replace(
            is_replaced=word in (REPLACED, CONFLICT), is_outdated=word == OUTDATED
        )
    if column == layout.ROUND:
        return known._replace(round=" ".join(cell.split())[:ROUND_NAME_LENGTH])
    if column == "training":  # which comes after the purpose
        return known._replace(is_of_last_pilot=word == "yes" and known.purpose == PILOT)
    if column == layout.PURPOSE:
        return known._replace(purpose=_among(column, word, PURPOSES))
    if column == layout.LATE:
        return known._replace(is_late=_among(column, word, PRESENCE) == "yes")
    if column == layout.SAW:
        seen = [layout.SEEN[_among(column, it, tuple(layout.SEEN))] for it in word.split("|")]
        flags: dict[str, Any] = dict.fromkeys(seen, True)
        return known._replace(**flags)
    if column == layout.REVISION:
        number = word.removesuffix(".0")
        if not (number.isdecimal() and len(number) < 7):
            raise RowFault(f"“{cell[:80]}” is not the number of a revision")
        return known._replace(revision=int(number))
    return known


def _among(column: str, word: str, choices: tuple[str, ...]) -> str:
    if word not in choices:
        raise RowFault(str(UnknownValue(column, word, choices)))
    return word
