"""The scheme as a web form. It is checked by the same rules as a scheme in TOML."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django import forms

from annotator.projects.models import Project, Selection
from ml.questions import SIDES
from ml.refusal import Refusal
from ml.scheme_file import (
    NAME_LENGTH,
    SENTENCE_LENGTH,
    repeated,
)
from ml.text.languages import ENGLISH, language_names


@contextmanager
def refusals_on(form: forms.BaseForm) -> Iterator[None]:
    """Show a refusal on the form, so that what was typed is still there."""
    try:
        yield
    except Refusal as refusal:
        form.add_error(None, str(refusal))


def cleaned(form: forms.BaseForm) -> dict[str, Any]:
    """The data of a form that has no page of its own to show its errors on."""
    for name, errors in form.errors.items():
        raise Refusal(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data


class Line(forms.CharField):
    """Words on one line, with single spaces."""

    def to_python(self, value: Any) -> str:
        text = " ".join((super().to_python(value) or "").split())
        if any(character < " " for character in text):
            raise forms.ValidationError("It holds a control character.")
        return text


def _sentence(label: str, example: str, help_text: str = "") -> forms.CharField:
    widget = forms.TextInput({"placeholder": example})
    return Line(
        label=label, required=False, max_length=SENTENCE_LENGTH, widget=widget, help_text=help_text
    )


class SchemeForm(forms.Form):
    """The parts of a scheme that both a new project and the settings page edit."""

    title = Line(max_length=NAME_LENGTH)
    language = forms.ChoiceField(
        label="Language of the posts",
        choices=lambda: language_names().items(),
        initial=ENGLISH,
        required=False,
        help_text="It decides how key topics are found, and which models read the posts.",
    )
    side_for = _sentence("For", "The author wants a car-free town centre.")
    side_against = _sentence("Against", "The author wants to keep cars in the town centre.")
    side_none = _sentence(
        "Neither (optional)",
        "The author takes no side.",
        "Leave it empty if every post takes one of the two sides.",
    )
    has_topics = forms.BooleanField(
        label="Ask about each post's key topics",
        required=False,
        help_text="They are found in the posts. Annotators answer support, oppose or neutral on "
        "each, so a post takes several times as long.",
    )
    top_topics = forms.IntegerField(
        label="Most topics in a post", initial=10, min_value=1, max_value=50
    )
    min_posts = forms.IntegerField(
        label="Fewest posts for a topic",
        initial=10,
        min_value=1,
        max_value=1_000_000,
        help_text="A phrase in fewer posts is not asked about. Lower it for a small corpus.",
    )
    selection = forms.ChoiceField(
        label="Aim",
        choices=Selection.choices,
        initial=Selection.RANDOM,
        required=False,
        help_text="By lot, every label narrows the shares, and the model learns a little more "
        "slowly. When the model chooses, only the test posts count for the shares, so the same "
        "margin takes about five times as many labels. You can switch at any time.",
    )
    annotators_per_post = forms.IntegerField(
        initial=2, min_value=1, max_value=100, help_text="Agreement needs two or more."
    )
    test_share = forms.FloatField(
        initial=0.2,
        min_value=0,
        max_value=0.5,
        help_text="The share of the posts that is set aside to score the models, from 0 to 0.5.",
    )
    ask_imported = forms.BooleanField(
        label="Also ask the questions that a posts file answers",
        required=False,
        help_text="Tick this if your file comes with labels and you want annotators to redo them.",
    )

    def clean_language(self) -> str:
        return str(self.cleaned_data["language"] or self["language"].initial)

    def clean_selection(self) -> str:
        return str(self.cleaned_data["selection"] or self["selection"].initial)

    def clean(self) -> None:
        sides = self._sides()
        for side in ("for", "against"):
            if sides and side not in sides and f"side_{side}" not in self.errors:
                self.add_error(f"side_{side}", "A stance needs a sentence for both sides.")

    def scheme_data(self) -> dict[str, Any]:
        """The form's content, as a scheme file would hold it."""
        data = self.cleaned_data
        topics = {"top": data["top_topics"], "min_posts": data["min_posts"]}
        plain = ("title", "language", "annotators_per_post", "test_share", "ask_imported")
        return {key: data[key] for key in plain} | {
            "aim": Project(selection=data["selection"]).aim,
            "stance": self._sides() or None,
            "topics": topics if data["has_topics"] else None,
        }

    def _sides(self) -> dict[str, str]:
        return {side: text for side in SIDES if (text := self.cleaned_data.get(f"side_{side}"))}


class PairsField(forms.CharField):
    """A name on each line, perhaps with a colon and a sentence."""

    def clean(self, value: Any) -> list[tuple[str, str]]:
        lines = [" ".join(line.split()) for line in super().clean(value).splitlines()]
        parts = [line.partition(":") for line in lines if line]
        return [(name.strip(), sentence.strip()) for name, _, sentence in parts]


class ChoiceFields(forms.Form):
    name = Line(max_length=NAME_LENGTH, help_text="A word or two. Files use it for a column.")
    text = _sentence("Question", "What does the post mostly appeal to?")
    values = PairsField(
        widget=forms.Textarea(
            {"rows": 4, "placeholder": "cost: The author writes about money.\nother"}
        ),
        help_text="One on each line. After a colon, a sentence can say when it applies. "
        "Annotators and the model both read it.",
    )
    ordered = forms.BooleanField(label="The values are a scale, in this order", required=False)

    def table(self, earlier: Sequence[tuple[str, str]] = ()) -> dict[str, Any]:
        """As a scheme file would hold it, but for its gate."""
        data = self.cleaned_data
        values = [*earlier, *data["values"]]
        if twice := repeated([value for value, _ in values]):
            raise Refusal(f"“{data['name']}” has the value “{twice}” twice.")
        return {"text": data["text"], "values": dict(values), "ordered": data["ordered"]}
