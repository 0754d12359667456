"""The forms on which a study is steered."""

from typing import Any

from django import forms

from annotator.projects.forms import Line, SchemeForm
from annotator.projects.models import NAME_LENGTH, Project, Role, Selection
from annotator.projects.scheme import SENTENCE_LENGTH
from ml.questions import TAG, TARGET

GUIDELINES_LENGTH = 50_000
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


class ReplyForm(forms.Form):
    reply = Paragraphs(max_length=REPLY_LENGTH)


class GuidelinesForm(forms.Form):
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


class MinPostsForm(forms.Form):
    min_posts = SchemeForm.base_fields["min_posts"]


class SettingsForm(SchemeForm):
    retrain_every = forms.IntegerField(
        label="Retrain after every",
        min_value=0,
        max_value=1_000_000,
        help_text="This many finished posts. With 0, a run starts only when you ask for one.",
    )
    selection = forms.ChoiceField(
        label="Choose the next post",
        choices=Selection.choices,
        help_text="Test posts are always mixed in, in their fixed random order.",
    )
    show_suggestions = forms.BooleanField(
        label="Suggest the model's answers to annotators",
        required=False,
        help_text="One key accepts them. They can sway people, so answers that follow a "
        "suggestion are reported apart from agreement.",
    )

    def __init__(self, project: Project, data: Any = None) -> None:
        initial = {name: getattr(project, name) for name in self._plain_fields()}
        sides = {f"side_{side}": sentence for side, sentence in project.sides.items()}
        super().__init__(data, initial=initial | sides)
        if project.posts.exists():
            self.fields["test_share"].disabled = True
            self.fields["test_share"].help_text = "Fixed, since test posts are chosen at import."

    def settings(self) -> dict[str, Any]:
        """The arguments of `change_settings`."""
        plain = {name: self.cleaned_data[name] for name in self._plain_fields()}
        return plain | {"sides": self._sides()}

    def _plain_fields(self) -> list[str]:
        return [name for name in self.base_fields if not name.startswith("side_")]
