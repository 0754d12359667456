"""The answers that stand on each question of each post, and their consensus, as objects."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Q

from annotator.labelling.gates import GateState
from annotator.labelling.models import Reason
from annotator.labelling.table import read_table
from annotator.labelling.votes import PRECEDENCE
from annotator.projects.models import Project, Question
from annotator.projects.questions import load_questions


@dataclass(slots=True)
class Unit:
    """One question on one post. The mappings are by annotator id."""

    post_id: int
    question: Question
    reason: str = ""  # why the post was first labelled by a person
    answers: dict[int, str] = field(default_factory=dict)
    # Each annotator's last answer from before they saw a suggestion or a reviewer's note.
    independent: dict[int, str] = field(default_factory=dict)
    # Where a merge joined one person's differing answers. These are in neither mapping above.
    conflicts: dict[int, dict[str, str]] = field(default_factory=dict)
    adjudicated: str | None = None
    imported: str | None = None
    gate: GateState = GateState.OPEN
    weighted: str | None = None  # where people differ, if the project weighs them

    @property
    def basis(self) -> str:
        """The name of what gives the consensus, or the empty string."""
        is_open = self.gate == GateState.OPEN
        return next((name for name in PRECEDENCE if is_open and getattr(self, name)), "")

    @property
    def consensus(self) -> str | None:
        return getattr(self, self.basis, None)

    @property
    def majority(self) -> str | None:
        values = list(self.answers.values())
        return next((value for value in values if 2 * values.count(value) > len(values)), None)

    @property
    def is_disputed(self) -> bool:
        """Whether people differ, adjudicated or not."""
        return bool(self.conflicts) or len(set(self.answers.values())) > 1


def read_units(
    project: Project,
    post_ids: Collection[int] | None = None,
    *,
    with_imported: bool = True,
    with_excluded: bool = False,
    with_gated: bool = False,
) -> list[Unit]:
    """Every answered question that is still asked, under its present name, in order of post.

    `with_gated` adds those whose gate is shut or undecided. They have no consensus.
    """
    table = read_table(
        project,
        post_ids=post_ids,
        with_imported=with_imported,
        with_excluded=with_excluded,
        with_gated=with_gated,
    )
    ids = np.union1d(table.units["question"], table.conflicts["question"]).tolist()
    questions = load_questions(project, Q(pk__in=ids))
    # `NO_VALUE` is -1, so it picks the last of each.
    values = {pk: (*project.describe(each).values, None) for pk, each in questions.items()}
    reasons, states = (*Reason.values, ""), list(GateState)
    names = ["post", "question", "reason", "gate", "adjudicated", "imported", "weighted"]
    rows = table.units[names].tolist()
    units = []
    for post_id, pk, reason, gate, *places in rows:
        unit = Unit(post_id, questions[pk], reasons[reason], gate=states[gate])
        unit.adjudicated, unit.imported, unit.weighted = (values[pk][it] for it in places)
        units.append(unit)
    oldest_first = table.standing.take(np.argsort(table.standing["since"], kind="stable"))
    for row, person, value, independent, *_ in oldest_first.tolist():
        unit = units[row]
        own = values[unit.question.pk]
        unit.answers[person] = str(own[value])
        if unaided := own[independent]:
            unit.independent[person] = unaided
    for row, person, pk, value in table.conflicts.tolist():
        units[row].conflicts.setdefault(person, {})[questions[pk].name] = str(values[pk][value])
    return units
