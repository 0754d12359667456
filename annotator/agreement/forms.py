"""A reviewer's decisions on one post."""

from collections.abc import Mapping
from typing import Any

from django import forms

from annotator.agreement.sheet import AdjudicationSheet
from annotator.core.pages.merging import MergingForm
from ml.gates import shut_by
from ml.questions import name_of

FIELD = "answer:"  # before a question's key, in the name of a form's field


class DecisionForm(MergingForm):
    def __init__(self, sheet: AdjudicationSheet, data: Any = None) -> None:
        super().__init__(data, auto_id=False)
        self.sheet, self.sent = sheet, data
        for entry in sheet.entries:
            self.fields[FIELD + entry.unit.question.key] = forms.CharField(
                required=False, initial=entry.filled, widget=forms.HiddenInput
            )

    def clean(self) -> None:
        """Someone else's decision on a gate must not swallow these without a word."""
        sent, merged = self._by_key(self.sent), self.answers()
        for entry in self.sheet.entries:
            key = entry.unit.question.key
            gates = {key: dict(entry.gates)}
            is_new = FIELD + key in self.changed_data and not shut_by(key, gates, sent)
            if is_new and (gate := shut_by(key, gates, merged)):
                raise forms.ValidationError(
                    f"While your page was open, “{name_of(gate) or gate}” became “{merged[gate]}”, "
                    f"so “{name_of(key) or key}” is no longer asked. Nothing was saved. "
                    "Change that answer, or save again to accept it."
                )

    @property
    def was_forestalled(self) -> bool:
        """Whether the reviewer decided something, and it is what someone else has just decided."""
        return any(self.sent.get(name, "") != value for name, value in self.shown.items())

    def rows(self) -> list[tuple[Any, forms.BoundField]]:
        return list(zip(self.sheet.entries, self, strict=True))

    def answers(self) -> dict[str, str]:
        """The values that are filled in, by question key."""
        return self._by_key(self.cleaned_data)

    def _by_key(self, data: Mapping[str, str]) -> dict[str, str]:
        return {name.removeprefix(FIELD): data[name] for name in self.fields if data.get(name)}
