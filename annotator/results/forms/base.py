"""What the pages about posts and results read from their address."""

from collections.abc import Sequence
from typing import Any, Self

from django import forms
from django.http import QueryDict

from annotator.core.requests import check_names, lists_of, options_of, read_query
from annotator.corpus.loading import column_uses, load_corpus
from annotator.learning.predictions.loading import ranked_topics
from annotator.projects.models import Annotator, Project, Question
from annotator.projects.questions import asked_questions, common_questions, load_codebook
from ml.columns.dates import DAY_FIRST, MONTH_FIRST, PERIODS, YEAR_FIRST
from ml.columns.uses import ColumnUses
from ml.posts import AUTHOR, TEXT
from ml.questions import STANCE, TOPIC, Description
from ml.requests import (
    Cutting,
    Request,
    Scope,
)

Choices = list[tuple[str, str]]
TOPICS_TO_TEST = 20


def plain(values: Any, blank: str = "") -> Choices:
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
        self._offer(name, plain(self.columns))
        value = self[name].value()
        given = [it for it in self.columns if it in (value if isinstance(value, list) else [value])]
        choices = plain(dict.fromkeys([*useful, *given]), blank)
        self.fields[name].widget.choices = choices if blank else choices[1:]


class DatesForm(AddressForm):
    dates = forms.ChoiceField(
        label="Dates have",
        choices=[
            ("", "Not known"),
            (DAY_FIRST, "The day first"),
            (MONTH_FIRST, "The month first"),
            (YEAR_FIRST, "The year first"),
        ],
        required=False,
    )


class Words(forms.MultipleChoiceField):
    """Any number of values, which the request checks."""

    def valid_value(self, value: str) -> bool:
        return len(value) <= 500 and "\0" not in value

    def clean(self, value: Any) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, super().clean(value)))))


class ScopeForm(DatesForm):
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
    where = Words(required=False)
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
            if given := list(dict.fromkeys(filter(str.strip, self.query.getlist(name)))):
                query.setlist(name, given)
        return query

    def scope(self) -> Scope:
        return read_query(Scope, self.scope_query())

    def conditions(self) -> list[str]:
        return self.scope_query().getlist("where")

    def possible_conditions(self) -> list[str]:
        levels = dict(self.uses.levels)
        levels |= {self.name_of(it): it.values for it in load_codebook(self.project).listed}
        return [f"{name}={it}" for name, own in levels.items() for it in own]

    def name_of(self, question: Description) -> str:
        """What a request may call it, where it could also name a column."""
        is_taken = question.name.casefold() in map(str.casefold, self.columns)
        return question.key if is_taken or not question.name else question.name

    def scope_fields(self) -> list[forms.BoundField]:
        has_weights = bool(self.uses.weights or self.data.get("weight"))
        offered = {"unit": len(self._units()) > 1, "weight": has_weights, "population": True}
        return [self[name] for name, is_offered in offered.items() if is_offered]


class CutForm(DatesForm):
    """A column of the posts' files, and how to read it if it holds dates or numbers."""

    column = forms.ChoiceField(label="Split by", required=False)
    period = forms.ChoiceField(choices=plain(PERIODS, "To fit"), required=False)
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
            for value in self.values_of(project.describe(question))
        }
        self._offer(
            "outcome",
            [
                (key, f"{it.name or 'Stance'}: {value}")
                for key, (it, value) in self.outcomes.items()
            ],
        )

    def values_of(self, question: Description) -> list[str]:
        return list(filter(question.traits.is_telling, question.values))

    def asked(self) -> dict[str, Any]:
        """The fields of an `Outcome`."""
        question, value = self.outcomes[self.cleaned_data["outcome"] or next(iter(self.outcomes))]
        return dict(self.scope()) | {"question": question.key, "value": value}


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
        self._offer("side", plain(self.project.values(STANCE), "Any"))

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
