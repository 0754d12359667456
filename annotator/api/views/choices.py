"""Changing a project's choices and gates in mid-study, by the same rules as its settings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from django.shortcuts import get_object_or_404
from pydantic import ConfigDict, Field

from annotator.api.views.base import Result, Route, operation
from annotator.api.views.projects import Choice
from annotator.core.requests import StrictRequest, Text, Texts
from annotator.projects.models import Question
from annotator.projects.questions import load_codebook
from annotator.setup.choices import add_choice, edit_choice, set_stance_gate
from annotator.setup.codebook import delete_question, set_retired
from annotator.setup.revising import Meaning, revising
from ml.questions import CHOICE, STANCE, Description, Gate
from ml.refusal import Refusal
from ml.scheme_file import Score, check_choice, repeated

OnlyIf = Annotated[
    dict[Text, Annotated[list[Text], Field(min_length=1)]],
    Field(
        description="By question key, the answers that open this question. All must hold.",
        examples=[{"choice:relevant": ["yes"]}],
        json_schema_extra={"additionalProperties": False},
    ),
]


class NewChoice(StrictRequest):
    model_config = ConfigDict(str_strip_whitespace=True)

    name: Text
    text: Text = ""
    values: list[Text] = Field(description="In their order.", examples=[["yes", "no"]])
    sentences: Texts = Field({}, description="By value.")
    ordered: bool = False
    scores: dict[Text, Score] = Field(
        {},
        description="By value, for an ordered choice. A value that is left out is off the scale.",
        json_schema_extra={"additionalProperties": False},
    )
    only_if: OnlyIf = {}


class ChoiceChange(NewChoice, Meaning):
    """A key that is left out stays as it is."""

    name: Text = ""
    values: list[Text] = Field([], description="All of them. One that has answers cannot go.")
    renamed: Texts = Field({}, description="Old values' new names. Answers and gates follow.")
    is_retired: bool = Field(False, description="It is not asked, and its answers are kept.")


class StanceGate(StrictRequest):
    only_if: OnlyIf


class StoredChoice(Choice):
    id: int
    name: str
    is_retired: bool


class StoredChoices(Result):
    choices: list[StoredChoice] = Field(description="The retired ones too.")
    stance_only_if: OnlyIf


def _gate(only_if: Mapping[str, list[str]]) -> Gate:
    return {key: tuple(dict.fromkeys(values)) for key, values in only_if.items()}


def _checked(new: NewChoice) -> Description:
    if twice := repeated(new.values):
        raise Refusal(f"“{new.name}” has the value “{twice}” twice.")
    if unknown := new.sentences.keys() - set(new.values):
        raise Refusal(f"“{min(unknown)}” has a sentence, but is not among the values.")
    values = {value: new.sentences.get(value, "") for value in new.values}
    table = {"text": new.text, "values": values, "ordered": new.ordered, "scores": new.scores}
    return replace(check_choice(new.name, table), gate=_gate(new.only_if))


def _shown(choice: Question) -> dict[str, Any]:
    sentences = dict(choice.options)
    return {
        "name": choice.name,
        "text": choice.description,
        "values": list(sentences),
        "sentences": sentences,
        "ordered": choice.is_ordered,
        "only_if": choice.only_if,
    }


def _changed(choice: Question, change: ChoiceChange) -> NewChoice:
    """The choice with the keys that were sent. A renamed value keeps its place and sentence."""
    stored = dict(choice.options)
    if unknown := change.renamed.keys() - stored.keys():
        raise Refusal(f"“{choice.name}” has no value “{min(unknown)}” to rename.")
    spelt = [change.renamed.get(value, value) for value in stored]
    if twice := repeated(spelt):
        raise Refusal(f"Two values would be called “{twice}”. Their answers cannot be joined.")
    sent = change.model_dump(
        exclude_unset=True, exclude={"renamed", "is_retired", *Meaning.model_fields}
    )
    values = sent.get("values", spelt)
    if lost := set(change.renamed.values()) - set(values):
        raise Refusal(f"“{min(lost)}” is a new name, but is not among the values.")
    kept = {new: it for new, it in zip(spelt, stored.values(), strict=True) if new in values}
    sent |= {"values": values, "sentences": kept | change.sentences}
    return NewChoice(**_shown(choice) | sent)


class ChoicesRoute(Route):
    def find_choice(self, choice_id: int) -> Question:
        return get_object_or_404(self.project.questions, kind=CHOICE, pk=choice_id)

    def choices(self) -> StoredChoices:
        rows = self.project.questions.filter(kind=CHOICE).order_by("position", "id")
        choices = [
            {"id": it.pk, **_shown(it), "is_retired": it.is_retired}
            | {"scores": self.project.describe(it).scores}
            for it in rows
        ]
        gate = load_codebook(self.project).describe(STANCE).gate
        return StoredChoices.model_validate({"choices": choices, "stance_only_if": gate})


class ChoiceList(ChoicesRoute):
    @operation("list_choices")
    def get(self) -> StoredChoices:
        """The project's choices, and the stance's gate."""
        return self.choices()

    @operation("add_choice")
    def post(self, body: NewChoice) -> StoredChoices:
        """Add a choice. Finished posts reopen for it alone."""
        with revising(self.member, Meaning()):
            add_choice(self.member, _checked(body))
        return self.choices()


class ChoiceDetail(ChoicesRoute):
    @operation("change_choice")
    def post(self, id: int, body: ChoiceChange) -> StoredChoices:
        """Change, retire or bring back a choice, whole or not at all. No answer is lost."""
        with revising(self.member, body):
            choice = self.find_choice(id)
            new = _checked(_changed(choice, body))
            rescored = {it: body.scores.get(it) for it in new.values if body.scores}
            edit_choice(self.member, choice, new, body.renamed, rescored)
            if "is_retired" in body.model_fields_set:
                set_retired(self.member, choice, body.is_retired)
        return self.choices()


class RemoveChoice(ChoicesRoute):
    @operation("remove_choice")
    def post(self, id: int) -> StoredChoices:
        """Delete a choice that has no answers."""
        with revising(self.member, Meaning()):
            delete_question(self.member, self.find_choice(id))
        return self.choices()


class GateOfStance(ChoicesRoute):
    @operation("set_stance_gate")
    def post(self, body: StanceGate) -> StoredChoices:
        """Ask the stance only behind these answers, or with none, of every post."""
        gate = _gate(body.only_if)
        if not self.project.sides:
            raise Refusal("The project has no stance to ask.")
        with revising(self.member, Meaning()):
            set_stance_gate(self.member, gate)
        return self.choices()
