"""Everything that decides who may still answer what on a post."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone

from annotator.corpus.models import Post, PostTopics
from annotator.labelling.answers import GivenAnswer, given_answers
from annotator.labelling.models import Assignment, Origin, QueueRow
from annotator.labelling.questions import PostQuestion, post_questions
from annotator.projects.models import Project
from annotator.rows import select, select_joined


@dataclass
class PostState:
    project: Project
    row: QueueRow
    questions: list[PostQuestion]
    answers: list[GivenAnswer]
    assignments: dict[int, Assignment]  # by annotator id

    def own_values(self, annotator_id: int) -> dict[int, str]:
        """An annotator's standing answers, by question id."""
        return {
            answer.question_id: answer.value
            for answer in self.answers
            if answer.annotator_id == annotator_id and answer.role == Origin.ANNOTATOR
        }

    def answered_by(self, annotator_id: int) -> list[PostQuestion]:
        own = self.own_values(annotator_id)
        return [question for question in self.questions if own.keys() & question.ids]

    def open_to(self, annotator_id: int) -> list[PostQuestion]:
        """The questions that still want this annotator's answer, given the others' holds."""
        return [
            question
            for question in self.questions
            if annotator_id not in (people := self._people(question))
            and len(people | self._holders(question) - {annotator_id}) < self._wanted(question)
        ]

    def assignment(self, annotator_id: int) -> Assignment:
        if annotator_id not in self.assignments:
            self.assignments[annotator_id] = Assignment(
                project=self.project, post_id=self.row.post_id, annotator_id=annotator_id
            )
        return self.assignments[annotator_id]

    def count_slots(self) -> None:
        """Set the row's `missing` and `slots`, by the question that needs the most answers."""
        self.row.missing = self.row.slots = 0
        for question in self.questions:
            wanted, people = self._wanted(question), self._people(question)
            self.row.missing = max(self.row.missing, wanted - len(people))
            self.row.slots = max(self.row.slots, wanted - len(people | self._holders(question)))

    def reopened(self) -> list[Assignment]:
        """The finished assignments whose annotator has a new question to answer."""
        return [
            assignment
            for person, assignment in self.assignments.items()
            if assignment.status == Assignment.Status.DONE and self.open_to(person)
        ]

    def _wanted(self, question: PostQuestion) -> int:
        if not self.project.ask_imported and self._people(question, Origin.IMPORTED):
            return 0
        return max(self.project.annotators_per_post, self.row.wanted)

    def _people(self, question: PostQuestion, role: str = Origin.ANNOTATOR) -> set[int]:
        ids = question.ids
        return {a.annotator_id for a in self.answers if a.question_id in ids and a.role == role}

    def _holders(self, question: PostQuestion) -> set[int]:
        return {
            person
            for person, assignment in self.assignments.items()
            if is_held(assignment)
            and any(pk in ids for ids in assignment.asked.values() for pk in question.ids)
        }


def is_held(assignment: Assignment) -> bool:
    return (
        assignment.status == Assignment.Status.HELD
        and assignment.expires_at is not None
        and assignment.expires_at > timezone.now()
    )


def queue_rows(project: Project) -> QuerySet[QueueRow]:
    return QueueRow.objects.filter(project=project).select_related("post__topics")


def select_rows(rest: str, *parameters: object) -> list[QueueRow]:
    """The same rows as `queue_rows` gives, by plain SQL from WHERE on."""
    joins = (
        "JOIN corpus_post ON corpus_post.id = labelling_queuerow.post_id "
        "JOIN corpus_posttopics ON corpus_posttopics.post_id = corpus_post.id"
    )
    found = select_joined([QueueRow, Post, PostTopics], f"{joins} {rest}", *parameters)
    for row, post, topics in found:
        row.post, post.topics = post, topics
    return [row for row, _, _ in found]


def load_states(
    project: Project, rows: Sequence[QueueRow], *, freeze: Collection[int] = ()
) -> list[PostState]:
    """The state of a batch of `queue_rows`, in a fixed number of queries."""
    states = {row.post_id: PostState(project, row, [], [], {}) for row in rows}
    answers = given_answers(project, states.keys())
    for answer in answers:
        states[answer.post_id].answers.append(answer)
    for assignment in select(Assignment, "WHERE post_id IN (?)", states):
        states[assignment.post_id].assignments[assignment.annotator_id] = assignment
    questions = post_questions(project, [row.post for row in rows], answers, freeze=freeze)
    for state, own in zip(states.values(), questions, strict=True):
        state.questions = own
    return list(states.values())
