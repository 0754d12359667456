"""The forms on which a study is steered."""

from collections.abc import Iterator, Sequence
from typing import Any, cast

from django import forms
from django.conf import settings

from annotator.core.pages.merging import MergingForm
from annotator.corpus.loading import column_uses
from annotator.learning.reading.presets import preset_options
from annotator.projects.creating import memory_notice
from annotator.projects.forms import Line, SchemeForm
from annotator.projects.models import Consensus, Project, Question, Role
from annotator.projects.questions import load_codebook
from annotator.setup.choice_forms import GateField
from annotator.setup.focus import Focus, focus_of
from ml.overlap import AUTO
from ml.questions import STANCE, TAG, TARGET
from ml.scheme_file import GUIDELINES_LENGTH, NAME_LENGTH, SENTENCE_LENGTH

REPLY_LENGTH = 2000


class Paragraphs(forms.CharField):
    """Browsers send CRLF, which would count twice against the length."""

    widget = forms.Textarea

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)


class InviteForm(RoleForm):
    note = Line(label="Whom it is for (optional)", required=False, max_length=150)


class ReplyForm(MergingForm):
    reply = Paragraphs(max_length=REPLY_LENGTH, widget=forms.Textarea({"rows": 2}))


class GuidelinesForm(MergingForm):
    guidelines = Paragraphs(
        required=False,
        max_length=GUIDELINES_LENGTH,
        widget=forms.Textarea({"rows": 22}),
        help_text="Markdown: # heading, **bold**, - list, > quotation, tables and links. "
        "HTML stays text, and images are not shown.",
    )


class QuestionForm(forms.Form):
    name = Line(max_length=NAME_LENGTH)
    description = Line(required=False, max_length=SENTENCE_LENGTH)


class NewQuestionForm(QuestionForm):
    kind = forms.ChoiceField(choices=[(TAG, TAG), (TARGET, TARGET)])


class QuestionListForm(MergingForm):
    """Every tag and target, and a new one of each, so that no button drops another row's edit."""

    def __init__(self, questions: Sequence[Question], data: Any = None) -> None:
        super().__init__(data, auto_id=False)
        self.questions = [*questions, Question(kind=TAG), Question(kind=TARGET)]
        for question in self.questions:
            for part in self._parts(question):
                self.fields[self._field(question, part)] = Line(
                    label=part.capitalize(),
                    required=part == "name" and question.pk is not None,
                    initial=getattr(question, part),
                    max_length=NAME_LENGTH if part == "name" else SENTENCE_LENGTH,
                )

    def rows(self) -> Iterator[tuple[Question, list[forms.BoundField]]]:
        for question in self.questions:
            yield question, [self[self._field(question, part)] for part in self._parts(question)]

    def edits(self) -> Iterator[tuple[Question, dict[str, str]]]:
        """The rows that differ from what is stored. A new question has no id yet."""
        for question in self.questions:
            parts = self._parts(question)
            typed = {part: self.cleaned_data[self._field(question, part)] for part in parts}
            if any(text != getattr(question, part) for part, text in typed.items()):
                yield question, typed

    def clean(self) -> None:
        if self.cleaned_data.get("description-tag") and self.cleaned_data.get("name-tag") == "":
            self.add_error("name-tag", "A new tag needs a name.")

    def _parts(self, question: Question) -> list[str]:
        """A choice is edited on a page of its own."""
        return {TAG: ["name", "description"], TARGET: ["name"]}.get(question.kind, [])

    def _field(self, question: Question, part: str) -> str:
        return f"{part}-{question.pk or question.kind}"


class MinPostsForm(forms.Form):
    min_posts = SchemeForm.base_fields["min_posts"]


class SettingsForm(MergingForm, SchemeForm):
    model_preset = forms.ChoiceField(
        label="Models",
        widget=forms.RadioSelect,
        required=False,
        help_text="The scores are for the stance on two public debates, from 100 labels, so yours "
        "will differ. The times are this machine's, and show once it has read some of your posts. "
        "After a change, the posts are read again in the background while you label.",
    )
    focus = forms.ChoiceField(
        label="The question that you most want answered",
        required=False,
        help_text="The overview speaks of it, and the queue favours the posts that tell most "
        "about it. The other questions stay answerable.",
    )
    focus_by = forms.ChoiceField(
        label="The groups that you want to compare",
        required=False,
        help_text="Small groups of this column are drawn more often, and weighted back.",
    )
    overlap_share = forms.CharField(
        label="Share of the posts with several annotators",
        required=False,
        help_text="With “auto”, posts go to several people until the agreement is known, and "
        "then a random tenth does. Or give a number from 0 to 1. The others go to one annotator.",
    )
    break_ties = forms.BooleanField(
        label="Ask one more annotator where they have no majority", required=False
    )
    consensus = forms.ChoiceField(
        choices=Consensus.choices,
        required=False,
        help_text="Weighting helps when many people label and some are careless. It needs about "
        "three answers a post. An adjudicator's decision always stands.",
    )
    retrain_every = forms.IntegerField(
        label="Retrain after every",
        min_value=0,
        max_value=1_000_000,
        help_text="This many finished posts. With 0, a run starts only when you ask for one.",
    )
    show_suggestions = forms.BooleanField(
        label="Suggest the model's answers to annotators",
        required=False,
        help_text="One key accepts them. They can sway people, so answers that follow a "
        "suggestion count neither for agreement nor for the shares.",
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        initial = {name: getattr(project, name) for name in self._plain_fields()}
        initial["overlap_share"] = str(project.overlap_setting)
        sides = {f"side_{side}": sentence for side, sentence in project.sides.items()}
        super().__init__(data, initial=initial | sides | dict(focus_of(project)))
        questions = [(it.key, it.name or "Stance") for it in load_codebook(project).listed]
        columns = dict.fromkeys(["", *column_uses(project).splits, project.focus_by])
        cast(forms.ChoiceField, self.fields["focus"]).choices = questions
        cast(forms.ChoiceField, self.fields["focus_by"]).choices = [
            (it, it or "None") for it in columns
        ]
        stance = project.questions.filter(kind=STANCE).first()
        self.fields["only_if"] = GateField(project, stance)
        presets = cast(forms.ChoiceField, self.fields["model_preset"])
        presets.choices = [(it.name, it.label) for it in preset_options(project)]
        if settings.IS_ENTAILMENT_MODEL_SET:
            presets.help_text = (
                "This server's operator has named one entailment model for all three."
            )
        elif notice := memory_notice(project):
            presets.help_text = f"{notice} {presets.help_text}"
        if project.posts.exists():
            self.fields["test_share"].disabled = True
            self.fields["test_share"].help_text = "Fixed, since test posts are chosen at import."

    def clean_model_preset(self) -> str:
        return str(self.cleaned_data["model_preset"] or self["model_preset"].initial)

    def clean_consensus(self) -> str:
        return str(self.cleaned_data["consensus"] or self["consensus"].initial)

    def clean_overlap_share(self) -> float | str:
        share = str(self.cleaned_data["overlap_share"] or self["overlap_share"].initial).lower()
        invalid = {"invalid": "Write “auto”, or a number from 0 to 1."}
        number = forms.FloatField(min_value=0, max_value=1, error_messages=invalid)
        return AUTO if share == AUTO else number.clean(share.replace(",", "."))

    def settings(self) -> dict[str, Any]:
        """The arguments of `change_settings`."""
        plain = {name: self.cleaned_data[name] for name in self._plain_fields()}
        return plain | {"sides": self._sides()}

    def wanted_focus(self) -> Focus:
        return Focus(**{name: self.cleaned_data[name] for name in Focus.model_fields})

    def _plain_fields(self) -> list[str]:
        return [name for name in self.base_fields if not name.startswith(("side_", "focus"))]
