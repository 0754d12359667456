"""The forms that change choices and gates."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django import forms

from annotator.core.pages.merging import MergingForm
from annotator.projects.forms import ChoiceFields, Line
from annotator.projects.models import Project, Question
from ml.questions import CHOICE, STANCE, Description, Gate, gate_words
from ml.scheme_file import MAX_SCORE, SENTENCE_LENGTH, VALUE_LENGTH, check_choice

PARTS = ("place", "value", "score", "sentence")


class GateField(forms.MultipleChoiceField):
    """A tick for each answer to each other question. It cleans to a `Gate`."""

    def __init__(self, project: Project, question: Question | None) -> None:
        others = project.questions.filter(kind__in=[STANCE, CHOICE]).order_by("position", "id")
        gate = question.gate if question else {}
        self.answers = {
            gate_words({other.key: (value,)}): (other.key, value)
            for other in others
            if other != question and (not other.is_retired or other.key in gate)
            for value in project.describe(other).values
        }
        super().__init__(
            label="Ask it only if",
            required=False,
            choices=[(words, words) for words in self.answers],
            initial=[it for it, (key, value) in self.answers.items() if value in gate.get(key, ())],
            widget=forms.CheckboxSelectMultiple({"class": "ticks"}),
            help_text="With no tick, every post is asked. Of one question's ticks, any will do. "
            "Answers behind a shut gate are kept, and count again if it opens.",
        )

    def clean(self, value: Any) -> Gate:
        ticked, gate = super().clean(value), dict[str, tuple[str, ...]]()
        for words, (key, answer) in self.answers.items():
            if words in ticked:
                gate[key] = (*gate.get(key, ()), answer)
        return gate


class ChoiceForm(MergingForm, ChoiceFields):
    """A stored value has a row of its own, so that renaming it differs from replacing it."""

    def __init__(self, project: Project, choice: Question | None, data: Any = None) -> None:
        super().__init__(data)
        self.fields["only_if"] = GateField(project, choice)
        self.stored = dict(choice.options) if choice else {}
        self.scores = project.describe(choice).scores if choice else {}
        if choice:
            self.initial = {
                "name": choice.name,
                "text": choice.description,
                "ordered": choice.is_ordered,
            }
            self.fields["values"].label, self.fields["values"].required = "More values", False
        for place, (value, sentence) in enumerate(self.stored.items(), 1):
            fields = (
                forms.FloatField(initial=place),
                Line(initial=value, required=False, max_length=VALUE_LENGTH),
                self._score_field(value),
                Line(initial=sentence, required=False, max_length=SENTENCE_LENGTH),
            )
            for part, field in zip(PARTS, fields, strict=True):
                field.widget.attrs |= {"aria-label": f"{part.capitalize()}: {value}", "class": part}
                self.fields[f"{part}:{value}"] = field

    def _score_field(self, value: str) -> forms.FloatField:
        score = self.scores.get(value)
        return forms.FloatField(
            initial=score if score is None or score % 1 else int(score),
            required=False,
            min_value=-MAX_SCORE,
            max_value=MAX_SCORE,
            widget=forms.NumberInput({"placeholder": "none", "step": "any"}),
        )

    def rows(self) -> Iterator[list[forms.BoundField]]:
        for value in self.stored:
            yield [self[f"{part}:{value}"] for part in PARTS if self.scores or part != "score"]

    def rescored(self) -> dict[str, float | None]:
        """By each stored value's new name. None is off the scale."""
        names = self.renamed().items() if self.scores else ()
        return {new: self.cleaned_data[f"score:{old}"] for old, new in names}

    def renamed(self) -> dict[str, str]:
        """Each stored value's new name, which is empty if it is to go."""
        return {value: self.cleaned_data[f"value:{value}"] for value in self.stored}

    def description(self) -> Description:
        """Checked as in a scheme file."""
        data = self.cleaned_data
        order = sorted(self.stored, key=lambda value: data[f"place:{value}"])
        kept = [
            (data[f"value:{it}"], data[f"sentence:{it}"]) for it in order if data[f"value:{it}"]
        ]
        return replace(check_choice(data["name"], self.table(kept)), gate=data["only_if"])
