"""What a reviewer sees of one post: its text, and who gave which answer."""

import json
from dataclasses import dataclass

from annotator.corpus.models import Post
from annotator.labelling.cards import Piece, split_text
from annotator.labelling.consensus import Unit, read_units
from annotator.labelling.questions import post_questions
from annotator.labelling.rationales import GivenReason, standing_reasons
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from ml.gates import GateState, conditions
from ml.questions import Gate


@dataclass(frozen=True)
class ValueVotes:
    value: str
    meaning: str
    people: list[str]


@dataclass(frozen=True)
class QuestionVotes:
    """`conflicts` has each person whose answers a merge joined, with their value by synonym."""

    unit: Unit
    choices: list[ValueVotes]
    conflicts: list[tuple[str, list[tuple[str, str]]]]
    # Each question that it is behind, with the answers that let it pass.
    gates: list[tuple[str, tuple[str, ...]]]
    reasons: list[tuple[str, GivenReason]]  # each with its giver's name

    @property
    def gates_json(self) -> str:
        return json.dumps(self.gates)

    @property
    def shows_people(self) -> bool:
        """Behind a gate that is not open there is no consensus to fill in, only who said what."""
        return self.unit.is_disputed or self.unit.gate != GateState.OPEN

    @property
    def filled(self) -> str:
        """A dispute is never filled in from its majority: deciding it is the reviewer's work."""
        return (self.unit.adjudicated if self.unit.is_disputed else self.unit.consensus) or ""


@dataclass(frozen=True)
class AdjudicationSheet:
    pieces: list[Piece]
    entries: list[QuestionVotes]


def load_sheet(project: Project, post: Post) -> AdjudicationSheet:
    """The post's answered questions, in the order in which annotators saw them."""
    units = {unit.question.pk: unit for unit in read_units(project, [post.pk], with_gated=True)}
    asked = [each for each in post_questions(project, [post])[0] if each.question.pk in units]
    names, gates = dict(project.annotators.values_list("id", "name")), load_codebook(project).gates
    reasons = standing_reasons(project, post.pk)
    entries = [_entry(project, units[each.question.pk], names, gates, reasons) for each in asked]
    return AdjudicationSheet(split_text(post.text, asked), entries)


def _entry(
    project: Project,
    unit: Unit,
    names: dict[int, str],
    gates: dict[str, Gate],
    reasons: list[GivenReason],
) -> QuestionVotes:
    choices = [
        ValueVotes(
            value,
            sentence,
            sorted(names[who] for who, given in unit.answers.items() if given == value),
        )
        for value, sentence in project.describe(unit.question).sentences.items()
    ]
    conflicts = [(names[who], list(own.items())) for who, own in unit.conflicts.items()]
    own = [
        (names[it.annotator_id], it)
        for it in reasons
        if it.question == unit.question and unit.answers.get(it.annotator_id) == it.value
    ]
    return QuestionVotes(unit, choices, conflicts, list(conditions(unit.question.key, gates)), own)
