"""The controls of the regressions. Terms are built from these choices."""

from typing import Any

from django import forms
from django.http import QueryDict

from annotator.projects.models import Annotator
from annotator.results.forms.base import OutcomeForm, Words
from ml.analyses.regressions import MEAN
from ml.questions import Description
from ml.requests import EffectRequest, RegressRequest


class ExplainingForm(OutcomeForm):
    on = forms.MultipleChoiceField(
        label="Explained by", required=False, widget=forms.CheckboxSelectMultiple
    )
    first = forms.ChoiceField(label="Interaction of", required=False)
    second = forms.ChoiceField(label="With", required=False)
    factor = forms.MultipleChoiceField(
        label="Take as categories", required=False, widget=forms.CheckboxSelectMultiple
    )
    reference = Words(required=False)

    def __init__(self, member: Annotator, data: QueryDict) -> None:
        super().__init__(member, data)
        self._offer_columns("on", self.uses.terms)
        self._offer_columns("first", self.uses.terms, "Nothing")
        self._offer_columns("second", self.uses.terms, "Nothing")
        self.factors = [it for it in self.uses.numbers if it in self.uses.levels]
        self._offer_columns("factor", self.factors)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if bool(data.get("first")) != bool(data.get("second")):
            raise forms.ValidationError("Choose two columns for an interaction, or none.")
        return data

    def explaining(self) -> dict[str, Any]:
        """A reference level may be left from a column that has since been unticked."""
        data = self.cleaned_data
        joined = [data["first"], data["second"]] * bool(data["first"])
        used = [*data["on"], *joined]
        factors = [it for it in used if it in data["factor"]]
        named = tuple(f"{it}=" for it in used if it in factors or it not in self.uses.numbers)
        return self.asked() | {
            "on": data["on"] + [":".join(joined)] * bool(joined),
            "factor": factors,
            "reference": [it for it in data["reference"] if it.startswith(named)],
        }


class RegressForm(ExplainingForm):
    def values_of(self, question: Description) -> list[str]:
        return super().values_of(question) + [MEAN] * question.ordered

    def request(self) -> RegressRequest | None:
        asked = self.explaining()
        return RegressRequest(**asked, margins=True) if asked["on"] else None


class EffectForm(ExplainingForm):
    column = forms.ChoiceField(label="Column to explain", required=False)

    def __init__(self, member: Annotator, data: QueryDict) -> None:
        super().__init__(member, data)
        self["outcome"].label = "By the answer"
        self["on"].label = "Holding equal"
        pairs = [name for name, levels in self.uses.levels.items() if len(levels) == 2]
        self.explained = [*self.uses.numbers, *pairs]
        self._offer_columns("column", self.explained)

    def request(self) -> EffectRequest | None:
        column = self.cleaned_data["column"] or next(iter(self.explained), "")
        return EffectRequest(**self.explaining(), column=column) if column else None
