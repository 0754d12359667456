"""The answers that stand on each question of each post, and their consensus."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from django.db.models import Q

from annotator.corpus.models import PostTopics
from annotator.labelling.answers import GivenAnswer, given_answers
from annotator.labelling.models import Origin
from annotator.projects.models import Project, Question
from annotator.projects.questions import load_questions


@dataclass(slots=True)
class Unit:
    """One question on one post. The mappings are by annotator id."""

    post_id: int
    question: Question
    reason: str = ""  # why the post was first labelled by a person
    answers: dict[int, str] = field(default_factory=dict)
    # Each annotator's last answer from before they saw a suggestion or a reviewer's note.
    independent: dict[int, str] = field(default_factory=dict)
    # Where a merge joined one person's differing answers. These are in neither mapping above.
    conflicts: dict[int, dict[str, str]] = field(default_factory=dict)
    adjudicated: str | None = None
    imported: str | None = None

    @property
    def consensus(self) -> str | None:
        return self.adjudicated or self.majority or self.imported

    @property
    def majority(self) -> str | None:
        values = list(self.answers.values())
        return next((value for value in values if 2 * values.count(value) > len(values)), None)

    @property
    def is_disputed(self) -> bool:
        """Whether people differ, adjudicated or not."""
        return bool(self.conflicts) or len(set(self.answers.values())) > 1

    @property
    def dissent(self) -> float:
        """The share of the people who did not give the commonest answer."""
        people = len(self.answers) + len(self.conflicts)
        return 1 - max(Counter(self.answers.values()).values(), default=0) / people if people else 0


def read_units(
    project: Project,
    post_ids: Collection[int] | None = None,
    *,
    with_imported: bool = True,
    with_excluded: bool = False,
) -> list[Unit]:
    """Every answered question that is still asked, under its present name, in order of post."""
    roles = [] if with_imported else [Origin.ANNOTATOR, Origin.ADJUDICATOR]
    answers = given_answers(project, post_ids, roles)
    answered = {answer.question_id for answer in answers}
    questions = load_questions(project, Q(pk__in=answered) | Q(synonyms__in=answered))
    roots = {pk: each.root for pk, each in questions.items() if not each.root.is_retired}
    excluded = set(project.annotators.filter(is_excluded=True).values_list("id", flat=True))
    taken_back = PostTopics.objects.filter(withdrawn__isnull=False)
    withdrawn = {
        (post_id, pk)
        for post_id, pks in taken_back.values_list("post", "withdrawn")
        for pk in pks or ()
    }
    grouped: dict[tuple[int, int], list[GivenAnswer]] = {}
    for answer in answers:
        root = roots.get(answer.question_id)
        if root is None or (withdrawn and (answer.post_id, answer.question_id) in withdrawn):
            continue
        if with_excluded or answer.annotator_id not in excluded:
            grouped.setdefault((answer.post_id, root.id), []).append(answer)
    merged = {question.merged_into_id for question in questions.values()}
    return [
        _merged_unit(post_id, questions[pk], given, questions)
        if pk in merged
        else _unit(post_id, questions[pk], given)
        for (post_id, pk), given in sorted(grouped.items())
    ]


def _unit(post_id: int, question: Question, given: list[GivenAnswer]) -> Unit:
    unit = Unit(post_id, question)
    for _, _, annotator_id, role, reason, suggested, advised, _, value in given:
        if role == "annotator":
            unit.reason = unit.reason or reason
            unit.answers[annotator_id] = value
            if not (suggested or advised):
                unit.independent[annotator_id] = value
        elif role == "adjudicator":
            unit.adjudicated = value
        else:
            unit.imported = value
    return unit


def _merged_unit(
    post_id: int, root: Question, given: list[GivenAnswer], questions: Mapping[int, Question]
) -> Unit:
    """Join the synonyms' units. What differs between them is left out, never guessed."""
    parts = [
        _unit(post_id, questions[pk], [answer for answer in given if answer.question_id == pk])
        for pk in dict.fromkeys(answer.question_id for answer in given)
    ]
    unit = Unit(post_id, root, next((part.reason for part in parts if part.reason), ""))
    unit.adjudicated = _sole({part.adjudicated for part in parts})
    unit.imported = _sole({part.imported for part in parts})
    for person in dict.fromkeys(person for part in parts for person in part.answers):
        own = {part.question.name: part.answers[person] for part in parts if person in part.answers}
        if value := _sole(set(own.values())):
            unit.answers[person] = value
            if first := _sole({part.independent.get(person) for part in parts}):
                unit.independent[person] = first
        else:
            unit.conflicts[person] = own
    return unit


def _sole(values: Collection[str | None]) -> str | None:
    given = [value for value in values if value]
    return given[0] if len(given) == 1 else None
