"""The table of answers as objects, for the pages and files that go through it post by post."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Q

from annotator.labelling.history import load_answers
from annotator.projects.models import Project, Question
from annotator.projects.questions import load_questions
from ml.consensus import PRECEDENCE
from ml.gates import GateState
from ml.records import REASONS


@dataclass(slots=True)
class Unit:
    """One question on one post, as `ml.consensus` settled it. The mappings are by annotator id."""

    post_id: int
    question: Question
    reason: str  # why the post was first labelled by a person
    gate: GateState
    basis: str  # the name of what gives the consensus, or the empty string
    is_disputed: bool  # people differ, adjudicated or not
    consensus: str | None
    adjudicated: str | None
    majority: str | None
    imported: str | None
    answers: dict[int, str] = field(default_factory=dict)
    # Where a merge joined one person's differing answers. These are not in `answers`.
    conflicts: dict[int, dict[str, str]] = field(default_factory=dict)


def read_units(
    project: Project, post_ids: Collection[int] | None = None, **counted: bool
) -> list[Unit]:
    """The units of `Answers.table`, under their questions' present names, in order of post."""
    table = load_answers(project, post_ids).table(**counted)  # type: ignore[arg-type]
    ids = np.union1d(table.units["question"], table.conflicts["question"]).tolist()
    questions = load_questions(project, Q(pk__in=ids))
    # `NO_VALUE` is -1, so it picks the last of each.
    values = {pk: (*project.describe(each).values, None) for pk, each in questions.items()}
    reasons, states, bases = (*REASONS, ""), list(GateState), (*PRECEDENCE, "")
    facts = ["post", "question", "reason", "gate", "basis", "is_disputed"]
    rows = table.units[[*facts, "consensus", "adjudicated", "majority", "imported"]].tolist()
    units = [
        Unit(
            *(post, questions[pk], reasons[reason], states[gate], bases[basis], is_disputed),
            *(values[pk][place] for place in places),
        )
        for post, pk, reason, gate, basis, is_disputed, *places in rows
    ]
    oldest_first = table.standing.take(np.argsort(table.standing["since"], kind="stable"))
    for row, person, value, _ in oldest_first.tolist():
        units[row].answers[person] = str(values[units[row].question.pk][value])
    for row, person, pk, value in table.conflicts.tolist():
        units[row].conflicts.setdefault(person, {})[questions[pk].name] = str(values[pk][value])
    return units
