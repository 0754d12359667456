"""What the pages about posts and results read from their address."""

from collections.abc import Sequence
from typing import Any, Self

from django import forms
from django.http import QueryDict

from annotator.core.requests import check_names, lists_of, options_of, read_query
from annotator.corpus.loading import column_uses, load_corpus
from annotator.learning.predictions.loading import ranked_topics
from annotator.projects.models import Annotator, Project, Question
from annotator.projects.questions import asked_questions, common_questions
from annotator.results.oversampling import LARGEST_FACTOR, USUAL_FACTOR, OversampleRequest
from annotator.results.search import ANY, DIFFERENT, LEAST_SURE, MISSING, SUREST, Search
from ml.analyses.comparisons import CORRECTIONS
from ml.columns.dates import DAY_FIRST, MONTH_FIRST, PERIODS
from ml.columns.uses import ColumnUses
from ml.posts import AUTHOR, TEXT
from ml.questions import OPINIONS, STANCE, TOPIC
from ml.requests import (
    USUAL_MARGIN,
    CompareRequest,
    Correcting,
    Cutting,
    DividingRequest,
    PlanRequest,
    RegressRequest,
    Request,
    Scope,
)

Choices = list[tuple[str, str]]
TOPICS_TO_TEST = 20


def _plain(values: Any, blank: str = "") -> Choices:
    return [("", blank), *((value, value) for value in values)]


def _options(request: type[Request], name: str, words: dict[str, str]) -> Choices:
    """A menu of the request's own values. The default is sent as nothing."""
    option = options_of(request)[name]
    return [
        ("" if it == option["default"] else it, words.get(it, it.capitalize()))
        for it in option["enum"]
    ]


class AddressForm(forms.Form):
    """A page's controls. The menus depend on the project, and on who is looking."""

    shared: type[Request] = Request  # its options are read whether or not they have a control

    def __init__(self, member: Annotator, data: QueryDict) -> None:
        super().__init__(data)
        self.project: Project = member.project
        # A file's columns often give the answer away, and reviewers label too.
        self.columns = load_corpus(self.project).column_names if member.is_admin else []
        self.uses = column_uses(self.project) if self.columns else ColumnUses()

    @classmethod
    def read(cls, member: Annotator, query: QueryDict, *also: str) -> Self:
        """`also` names what else the page reads from its address."""
        lists = [
            name
            for name, it in cls.base_fields.items()
            if isinstance(it, forms.MultipleChoiceField)
        ]
        known = dict.fromkeys([*cls.base_fields, *options_of(cls.shared), *also])
        check_names(query, known, [*lists, *lists_of(cls.shared)])
        return cls(member, query)

    def _offer(self, name: str, choices: Choices) -> None:
        self.fields[name].choices = choices  # type: ignore[attr-defined]

    def _offer_columns(self, name: str, useful: Sequence[str], blank: str = "") -> None:
        """The field takes any column. Its menu has the useful ones, and any that it was given."""
        self._offer(name, _plain(self.columns))
        value = self[name].value()
        given = [it for it in self.columns if it in (value if isinstance(value, list) else [value])]
        choices = _plain(dict.fromkeys([*useful, *given]), blank)
        self.fields[name].widget.choices = choices if blank else choices[1:]


class ScopeForm(AddressForm):
    """What the figures are about."""

    shared = Scope
    unit = forms.ChoiceField(
        label="Count",
        choices=_options(
            Scope, "unit", {"post": "Posts", AUTHOR: "Authors", TEXT: "Texts, with copies once"}
        ),
        required=False,
    )
    weight = forms.ChoiceField(label="Weight by", required=False)
    population = forms.ChoiceField(
        label="Intervals are for",
        choices=_options(
            Scope,
            "population",
            {"kind": "More posts of this kind", "corpus": "Exactly these posts"},
        ),
        required=False,
    )

    def __init__(self, member: Annotator, data: QueryDict) -> None:
        super().__init__(member, data)
        self.query = data
        self._offer_columns("weight", self.uses.weights, "Nothing")
        self.fields["unit"].widget.choices = self._units()

    def _units(self) -> Choices:
        posts = load_corpus(self.project)
        is_lacking = {AUTHOR: AUTHOR not in posts.clusters, TEXT: len(posts.copies) == len(posts)}
        return [it for it in self.fields["unit"].choices if not is_lacking.get(it[0])]  # type: ignore[attr-defined]

    def scope_query(self) -> QueryDict:
        """A control that is left as it stands sends an empty value."""
        query = QueryDict(mutable=True)
        for name in options_of(Scope):
            if given := list(filter(None, self.query.getlist(name))):
                query.setlist(name, given)
        return query

    def scope(self) -> Scope:
        return read_query(Scope, self.scope_query())

    def scope_fields(self) -> list[forms.BoundField]:
        has_weights = bool(self.uses.weights or self.data.get("weight"))
        offered = {"unit": len(self._units()) > 1, "weight": has_weights, "population": True}
        return [self[name] for name, is_offered in offered.items() if is_offered]


class DatesForm(AddressForm):
    dates = forms.ChoiceField(
        label="Dates have",
        choices=[("", "Not known"), (DAY_FIRST, "The day first"), (MONTH_FIRST, "The month first")],
        required=False,
    )


class CutForm(DatesForm):
    """A column of the posts' files, and how to read it if it holds dates or numbers."""

    column = forms.ChoiceField(label="Split by", required=False)
    period = forms.ChoiceField(choices=_plain(PERIODS, "To fit"), required=False)
    bands = forms.CharField(
        label="Bands start at",
        required=False,
        max_length=500,
        widget=forms.TextInput({"placeholder": "30, 45, 60", "size": 12}),
    )
    # The column that the period and the bands were chosen for.
    shown = forms.CharField(required=False)

    def __init__(self, member: Annotator, data: QueryDict) -> None:
        super().__init__(member, data)
        self._offer_columns("column", self.uses.splits)

    def column_name(self) -> str:
        """The chosen column, or else the likeliest. Empty if none can split the posts."""
        return str(self["column"].value() or next(iter(self.uses.splits), ""))

    def cutting(self) -> Cutting:
        data = self.cleaned_data
        if data["shown"] not in ("", self.column_name()):
            return Cutting()
        return Cutting(**{name: data[name] for name in Cutting.model_fields})


class OutcomeForm(ScopeForm):
    """One answer to one question, whose share is compared or explained."""

    outcome = forms.ChoiceField(label="Share of", required=False)

    def __init__(self, member: Annotator, data: QueryDict) -> None:
        super().__init__(member, data)
        project = self.project
        self.outcomes = {
            f"{question.pk}:{value}": (question, value)
            for question in common_questions(project) + ranked_topics(project)[:TOPICS_TO_TEST]
            for value in project.describe(question).values
            if question.traits.is_telling(value)
        }
        self._offer(
            "outcome",
            [
                (key, f"{it.name or 'Stance'}: {value}")
                for key, (it, value) in self.outcomes.items()
            ],
        )

    def asked(self) -> dict[str, Any]:
        """The fields of an `Outcome`."""
        question, value = self.outcomes[self.cleaned_data["outcome"] or next(iter(self.outcomes))]
        return dict(self.scope()) | {"question": question.key, "value": value}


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
            **self.asked(),
            **dict(self.cutting()),
            by=self.column_name(),
            groups=(data["first"], data["second"]),
            correction=data["correction"],
        )


class RegressForm(OutcomeForm, DatesForm):
    on = forms.MultipleChoiceField(
        label="Explained by", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, member: Annotator, data: QueryDict) -> None:
        super().__init__(member, data)
        self._offer_columns("on", self.uses.terms)

    def request(self) -> RegressRequest:
        data = self.cleaned_data
        return RegressRequest(**self.asked(), on=data["on"], dates=data["dates"])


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
        self.fields["column"].label = "Posts"
        self.data = data or {"column": next(iter(self.uses.splits), "")}
        columns = [(name, f"whose {name} is") for name in self.uses.splits]
        self.fields["column"].widget.choices = [*columns, ("", "that the model doubts")]

    def request(self) -> OversampleRequest:
        data = self.cleaned_data
        factor = data["factor"] or USUAL_FACTOR
        return OversampleRequest(
            **dict(self.cutting()), by=data["column"], group=data["group"], factor=factor
        )


class GroupingForm(CutForm):
    """A question, perhaps only on the posts with a topic or on one side."""

    question = forms.ChoiceField(required=False)
    topic = forms.CharField(
        label="Key topic", required=False, widget=forms.TextInput({"list": "topics", "size": 14})
    )
    side = forms.ChoiceField(required=False)

    def __init__(self, member: Annotator, data: QueryDict) -> None:
        super().__init__(member, data)
        self.questions = {str(it.pk): it for it in common_questions(self.project)}
        names = [(pk, it.name or "Stance") for pk, it in self.questions.items()]
        self._offer("question", [("", "The topic, if given")] * self.project.has_topics + names)
        self._offer("side", _plain(self.project.values(STANCE), "Any"))

    def clean_topic(self) -> Question | None:
        if not (name := self.cleaned_data["topic"]):
            return None
        topics = asked_questions(self.project).filter(kind=TOPIC)
        if topic := topics.filter(name=name).first() or topics.filter(name__iexact=name).first():
            return topic
        raise forms.ValidationError(f"“{name}” is not a key topic.")

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        chosen = self.questions.get(data.get("question", "")) or data.get("topic")
        return data | {"question": chosen or next(iter(self.questions.values()), None)}


class SplitForm(GroupingForm, ScopeForm):
    pass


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
        values = _plain(dict.fromkeys([*own, *OPINIONS * self.project.has_topics]), "Any")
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
