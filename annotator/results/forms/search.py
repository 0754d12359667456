"""The filters of the list of posts."""

from typing import Any

from django import forms
from django.http import QueryDict

from annotator.projects.models import Annotator
from annotator.results.forms.base import GroupingForm, plain
from annotator.results.search import ANY, DIFFERENT, LEAST_SURE, MISSING, SUREST, Search
from ml.questions import OPINIONS


class SearchForm(GroupingForm):
    q = forms.CharField(
        label="Words, a “phrase” or an id", required=False, max_length=200, widget=forms.SearchInput
    )
    label = forms.ChoiceField(required=False)
    prediction = forms.ChoiceField(required=False)
    answer = forms.ChoiceField(required=False)
    least = forms.IntegerField(label="Confidence from", min_value=0, max_value=100, required=False)
    most = forms.IntegerField(label="to (%)", min_value=0, max_value=100, required=False)
    annotator = forms.ChoiceField(required=False)
    disputed = forms.BooleanField(label="Disputed", required=False)
    unanswered = forms.BooleanField(label="Drawn, but not answered", required=False)
    group = forms.CharField(required=False)
    order = forms.ChoiceField(
        choices=[("", "As imported"), (LEAST_SURE, "Least sure first"), (SUREST, "Surest first")],
        required=False,
    )

    def __init__(self, member: Annotator, data: QueryDict) -> None:
        super().__init__(member, data)
        own = [
            value for it in self.questions.values() for value in self.project.describe(it).values
        ]
        values = plain(dict.fromkeys([*own, *OPINIONS * self.project.has_topics]), "Any")
        self._offer("label", [*values, (ANY, "Labelled"), (MISSING, "Not labelled")])
        self._offer("prediction", [*values, (DIFFERENT, "Not the label")])
        self._offer("answer", values)
        self.annotators = {str(it.pk): it for it in self.project.annotators.order_by("name")}
        names = [(pk, it.name) for pk, it in self.annotators.items()]
        self._offer("annotator", [("", "Anyone"), *names])

    def clean(self) -> dict[str, Any]:
        data = super().clean()
        question = data["question"]
        values = self.project.describe(question).values if question else ()
        for name in ("label", "prediction", "answer"):
            if (value := data.get(name)) and not question:
                raise forms.ValidationError("Give a key topic, to filter by its answers.")
            if value and value not in (*values, ANY, MISSING, DIFFERENT):
                raise forms.ValidationError(
                    f"“{value}” is no answer to {question.name or 'the stance'}. "
                    f"Choose {' or '.join(values)}, or another question."
                )
        return data

    def filters(self) -> list[forms.BoundField]:
        shown = ("label", "prediction", "least", "most", "annotator", "order", "disputed")
        return [self[name] for name in shown]

    def carried(self) -> list[forms.BoundField]:
        """The filters that only a link from the results sets."""
        linked = ("answer", "unanswered", "side", "column", "group", "period", "dates", "bands")
        return [self[name] for name in linked if self[name].value()]

    def search(self) -> Search:
        data = {name: it for name, it in self.cleaned_data.items() if name != "shown"}
        data |= {"words": data.pop("q"), "annotator": self.annotators.get(data["annotator"])}
        return Search(**data)
