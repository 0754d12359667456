"""A reviewer's decisions on one post."""

from typing import Any

from django import forms

from annotator.agreement.sheet import AdjudicationSheet
from annotator.core.pages.merging import MergingForm

FIELD = "answer:"  # before a question's key, in the name of a form's field


class DecisionForm(MergingForm):
    def __init__(self, sheet: AdjudicationSheet, data: Any = None) -> None:
        super().__init__(data, auto_id=False)
        self.sheet = sheet
        for entry in sheet.entries:
            self.fields[FIELD + entry.unit.question.key] = forms.CharField(
                required=False, initial=entry.filled, widget=forms.HiddenInput
            )

    def rows(self) -> list[tuple[Any, forms.BoundField]]:
        return list(zip(self.sheet.entries, self, strict=True))

    def answers(self) -> dict[str, str]:
        """The values that are filled in, by question key."""
        filled = self.cleaned_data.items()
        return {name.removeprefix(FIELD): value for name, value in filled if value}
