"""The controls of the pages that compare, split and plan."""

import csv

from django import forms
from django.http import QueryDict

from annotator.projects.models import Annotator
from annotator.projects.questions import load_codebook
from annotator.results.forms.base import CutForm, GroupingForm, OutcomeForm, ScopeForm
from annotator.results.oversampling import LARGEST_FACTOR, USUAL_FACTOR, OversampleRequest
from ml.analyses.comparisons import CORRECTIONS
from ml.requests import (
    USUAL_MARGIN,
    CompareRequest,
    Correcting,
    DividingRequest,
    PlanRequest,
    SharesRequest,
)


class CorrectionForm(ScopeForm):
    correction = forms.ChoiceField(
        label="Correct for many tests by", choices=CORRECTIONS.items(), required=False
    )

    def clean_correction(self) -> str:
        return self.cleaned_data["correction"] or Correcting().correction


class DividingForm(CorrectionForm):
    def request(self) -> DividingRequest:
        return DividingRequest(**dict(self.scope()), correction=self.cleaned_data["correction"])


class CompareForm(OutcomeForm, CutForm, CorrectionForm):
    first = forms.CharField(required=False)
    second = forms.CharField(required=False)

    def request(self) -> CompareRequest:
        data = self.cleaned_data
        return CompareRequest(
            **self.asked() | dict(self.cutting()),
            by=self.column_name(),
            groups=(data["first"], data["second"]),
            correction=data["correction"],
        )


class PlanForm(ScopeForm):
    margin = forms.FloatField(
        label="Margin wanted (± points)",
        min_value=0.1,
        max_value=49,
        required=False,
        widget=forms.NumberInput({"placeholder": f"{100 * USUAL_MARGIN:g}", "step": "any"}),
    )

    def request(self) -> PlanRequest:
        points = self.cleaned_data["margin"] or 100 * USUAL_MARGIN
        return PlanRequest(**dict(self.scope()), margin=points / 100)


class OversamplingForm(CutForm):
    group = forms.CharField(required=False, max_length=500, widget=forms.TextInput({"size": 14}))
    factor = forms.FloatField(
        label="Times the chance",
        min_value=1,
        max_value=LARGEST_FACTOR,
        required=False,
        widget=forms.NumberInput({"placeholder": f"{USUAL_FACTOR:g}", "step": "any"}),
    )

    def __init__(self, member: Annotator, data: QueryDict) -> None:
        super().__init__(member, data)
        self["column"].label = "Posts"
        self.data = data or {"column": next(iter(self.uses.splits), "")}
        columns = [(name, f"whose {name} is") for name in self.uses.splits]
        self.fields["column"].widget.choices = [*columns, ("", "that the model doubts")]

    def request(self) -> OversampleRequest:
        data = self.cleaned_data
        factor = data["factor"] or USUAL_FACTOR
        return OversampleRequest(
            **dict(self.cutting()), by=data["column"], group=data["group"], factor=factor
        )


class SplitForm(GroupingForm, ScopeForm):
    pass


class TwoWayForm(OutcomeForm, CutForm):
    """Either way of splitting the posts may be a column or a question."""

    lines = forms.ChoiceField(label="And by", required=False)
    order = forms.CharField(
        label="Order of the groups",
        required=False,
        max_length=2000,
        widget=forms.TextInput({"placeholder": "left, centre, right", "size": 18}),
    )

    def __init__(self, member: Annotator, data: QueryDict) -> None:
        super().__init__(member, data)
        names = [self.name_of(it) for it in load_codebook(self.project).listed]
        self.ways = [*self.uses.splits, *names * (len(names) > 1)]
        self.columns = [*self.columns, *names]
        self._offer_columns("column", self.ways)
        self._offer_columns("lines", self.ways, "Nothing")
        if "column" not in data:  # such as a line for each party over time
            first = next(iter(self.uses.dates), self.column_name())
            second = next((it for it in self.uses.groups if it != first), "")
            self.data = start = data.copy()
            start.update({"column": first, "lines": data.get("lines", second)})

    def column_name(self) -> str:
        return str(self.data.get("column") or next(iter(self.uses.splits or self.ways[-1:]), ""))

    def request(self) -> SharesRequest:
        data = self.cleaned_data
        by = filter(None, [self.column_name(), data["lines"]])
        order = next(csv.reader([data["order"]], skipinitialspace=True), [])
        return SharesRequest(
            **dict(self.scope()) | dict(self.cutting()), by=tuple(by), order=tuple(order)
        )
