"""The forms that write a whole codebook at once, before any of its questions is stored."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self

from django import forms

from annotator.projects.forms import ChoiceFields, PairsField, SchemeForm
from annotator.projects.ready import READY, ready_codebook
from ml.questions import CHOICE, SIDES, STANCE, TAG
from ml.refusal import Refusal
from ml.scheme_file import MAX_NAMES, MAX_SCHEME_BYTES, check_names


class TypedValues(forms.MultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        return True


class GateFields(forms.Form):
    """The page fills these menus from the questions that are typed. The scheme checks them."""

    gate = forms.CharField(label="Ask it", required=False, widget=forms.Select({"data-gate": ""}))
    gate_values = TypedValues(
        label="Only where the answer is",
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "ticks"}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _keep_chosen(self, "gate")
        _keep_chosen(self, "gate_values")

    def only_if(self, names: Mapping[str, str]) -> dict[str, list[str]]:
        """`names` has the typed questions' names, by their place in the form."""
        place, values = self.cleaned_data["gate"], self.cleaned_data["gate_values"]
        if not place:
            return {}
        if place not in names:
            raise Refusal("A question depends on another that is not there. Choose its gate again.")
        if not values:
            raise Refusal(f"Tick the answers to “{names[place]}” that let a post through.")
        return {names[place]: values}


class NewChoiceFields(GateFields, ChoiceFields):
    pass


ChoiceFormSet = forms.formset_factory(
    NewChoiceFields, extra=0, max_num=MAX_NAMES, validate_max=True
)


class CodebookForm(GateFields, SchemeForm):
    ready = READY
    targets = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3, "placeholder": "the council"}),
        help_text="One on each line. Every post is asked whether it supports or opposes each.",
    )
    tags = PairsField(
        required=False,
        widget=forms.Textarea(
            {"rows": 3, "placeholder": "certainty: The author is sure of what they say."}
        ),
        help_text="One on each line: its name, a colon, and a sentence that says when it applies.",
    )
    focus = forms.CharField(
        label="The question that you most want answered",
        required=False,
        widget=forms.Select,
        help_text="The overview speaks of it, and the queue favours the posts that tell most "
        "about it.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _keep_chosen(self, "focus")

    @classmethod
    def starting(cls, query: Mapping[str, Any], data: Any = None, **initial: Any) -> Self:
        """An address may name a ready codebook, or bring the sentences of a draft."""
        initial |= ready_codebook(query.get("ready", ""), query.get("subject", ""))
        initial |= {name: query[name] for it in SIDES if (name := f"side_{it}") in query}
        return cls(data, initial=initial)

    @cached_property
    def choices(self) -> "forms.BaseFormSet[NewChoiceFields]":
        return ChoiceFormSet(
            self.data if "choices-TOTAL_FORMS" in self.data else None,
            prefix="choices",
            initial=None if self.is_bound else self.initial.get("choices"),
            form_kwargs={"empty_permitted": True},
        )

    def more(self) -> list[forms.BoundField]:
        """What a newcomer need not answer."""
        names = "targets tags top_topics min_posts selection annotators_per_post test_share"
        return [self[name] for name in (*names.split(), "ask_imported")]

    def needs_more(self) -> bool:
        return self.is_bound and any(
            it.errors or it.name in self.changed_data for it in self.more()
        )

    def clean(self) -> None:
        super().clean()
        if self.choices.is_bound and not self.choices.is_valid():
            self.add_error(None, "Nothing was saved. See what is marked among the choices.")
        if self.cleaned_data.get("gate") and not self._sides():
            self.add_error("gate", "There is no stance to ask. Write its sides first.")

    def scheme_data(self) -> dict[str, Any]:
        data, scheme = self.cleaned_data, super().scheme_data()
        choices = {form: form.cleaned_data["name"] for form in self.choices if form.has_changed()}
        check_names(TAG, [name for name, _ in data["tags"]])
        check_names(CHOICE, list(choices.values()))
        names = {STANCE: STANCE} | {str(form.prefix): name for form, name in choices.items()}
        targets = [" ".join(line.split()) for line in data["targets"].splitlines()]
        return scheme | {
            "stance": scheme["stance"] and scheme["stance"] | {"only_if": self.only_if(names)},
            "focus": data["focus"],
            "targets": list(filter(None, targets)),
            "tags": dict(data["tags"]),
            "choices": {
                name: form.table() | {"only_if": form.only_if(names)}
                for form, name in choices.items()
            },
        }


class SchemeFileForm(forms.Form):
    file = forms.FileField(label="Scheme in TOML", widget=forms.FileInput({"accept": ".toml"}))

    def content(self) -> bytes:
        return self.cleaned_data["file"].read(MAX_SCHEME_BYTES + 1)


def _keep_chosen(form: forms.Form, name: str) -> None:
    chosen = form[name].value() or []
    values = chosen if isinstance(chosen, list) else [chosen]
    form.fields[name].widget.choices = [(it, it) for it in values]
