"""Everything that decides who may still answer what on a post."""

import zlib
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.rows import select, select_joined
from annotator.corpus.models import Post, PostTopics
from annotator.labelling.answers import GivenAnswer, answers_and_excluded
from annotator.labelling.models import Assignment, Lane, Origin, QueueRow, Reason
from annotator.labelling.questions import PostQuestion, gates_of, post_questions
from annotator.projects.models import Project
from ml.consensus import has_majority
from ml.gates import shut_by
from ml.questions import Gate

EVERYONE = 1_000_000


@dataclass
class PostState:
    project: Project
    row: QueueRow
    questions: list[PostQuestion]
    stored: list[GivenAnswer]  # every answer, oldest first
    assignments: dict[int, Assignment]  # by annotator id
    excluded: set[int] = field(default_factory=set)  # whose answers fill no slot and shut no gate
    # The number of the pilot that the post is being asked in.
    pilot: int | None = None
    answers: list[GivenAnswer] = field(init=False)  # those that fill a slot

    def __post_init__(self) -> None:
        self.answers = list(filter(self._fills_a_slot, self.stored))

    def _fills_a_slot(self, answer: GivenAnswer) -> bool:
        """A pilot is not recoded, since its team has met over the posts."""
        if answer.is_pilot:
            return answer.round == self.pilot
        return not answer.is_outdated and (self.pilot is None or answer.role == Origin.IMPORTED)

    def add(self, answers: Sequence[GivenAnswer]) -> None:
        self.stored += answers
        self.answers += filter(self._fills_a_slot, answers)

    def in_pilot(self, number: int) -> "PostState":
        """The post as that pilot left it. Nothing that is counted on this state may be saved."""
        return replace(self, stored=list(self.stored), pilot=number)

    @property
    def is_recoded(self) -> bool:
        return any(it.is_outdated and not it.is_pilot for it in self.stored)

    @property
    def is_fresh(self) -> bool:
        """Whether the next person to be asked would start it."""
        return self.pilot is None and self.row.lane != Lane.STARTED

    @property
    def labellers(self) -> set[int]:
        """The annotators who have answered, and whose answers count."""
        people = {it.annotator_id for it in self.answers if it.role == Origin.ANNOTATOR}
        return people - self.excluded

    @property
    def overlap_share(self) -> float:
        """Aimed posts are the harder ones. They would not tell the agreement on the others."""
        is_spared = self.project.is_overlap_auto and self.row.reason == Reason.AIMED
        return 0 if is_spared else self.project.overlap_share

    @property
    def overlap(self) -> int:
        """How many people the post goes to, whatever they answer."""
        share, test_share = self.overlap_share, self.project.test_share
        if self.project.is_overlap_auto and 0 < share <= test_share:  # which are never aimed
            share *= self.row.post.is_test / test_share
        # A lot of its own, so that these posts are not the first drawn.
        is_shared = share >= 1 or zlib.crc32(self.row.group.encode()) < share * 2**32
        return self.project.annotators_per_post if is_shared else 1

    @property
    def answers_wanted(self) -> int:
        """How many people are to answer each question."""
        if self.pilot is not None:
            return EVERYONE
        return max(self.overlap + (self.project.break_ties and self._is_tied()), self.row.wanted)

    def is_tie_break(self, annotator_id: int) -> bool:
        """Whether someone's first answers here would be wanted only because others differed."""
        was_sent_on = self.project.break_ties or self.row.wanted > 0
        return was_sent_on and len(self.labellers - {annotator_id}) >= self.overlap

    def own_values(self, annotator_id: int) -> dict[int, str]:
        """An annotator's standing answers, by question id."""
        return {
            answer.question_id: answer.value
            for answer in self.answers
            if answer.annotator_id == annotator_id and answer.role == Origin.ANNOTATOR
        }

    def last_annotation(self, annotator_id: int) -> int:
        """The id of an annotator's last revision, or 0."""
        own = (it for it in self.stored if it.annotator_id == annotator_id)
        return max((it.annotation_id for it in own if it.role == Origin.ANNOTATOR), default=0)

    def answered_by(self, annotator_id: int) -> list[PostQuestion]:
        own = self.own_values(annotator_id)
        return [question for question in self.questions if own.keys() & question.ids]

    def open_to(self, annotator_id: int) -> list[PostQuestion]:
        """The questions that still want this annotator's answer, given the others' holds.

        One that is behind a gate is among them until an answer shuts it.
        """
        return [
            question
            for question, wanted, people, holders in self._demand()
            if annotator_id not in people
            and len((people | holders - {annotator_id}) - self.excluded) < wanted
        ]

    def revisable_by(self, annotator_id: int) -> list[PostQuestion]:
        """The questions that an annotator answered, and those that they shut with a gate."""
        answered = self.answered_by(annotator_id)
        if not (answered and (gates := self.gates)):
            return answered
        fixed = self.gate_answers()
        return [
            question
            for question, wanted, people, _ in self._demand()
            if (question in answered or (wanted and annotator_id in people))
            and not shut_by(question.key, gates, fixed)
        ]

    @property
    def gates(self) -> dict[str, Gate]:
        return gates_of(self.questions)

    def values_by_key(self, role: str, annotator_id: int | None = None) -> dict[str, str]:
        """The standing answers that count in a role, or those of one person in it."""
        keys = {pk: question.key for question in self.questions for pk in question.ids}
        return {
            keys[answer.question_id]: answer.value
            for answer in self.answers
            if answer.role == role
            and annotator_id in (None, answer.annotator_id)
            and (annotator_id or answer.annotator_id not in self.excluded)
            and answer.question_id in keys
        }

    def gate_answers(self, own: Mapping[str, str] | None = None) -> dict[str, str]:
        """What opens or shuts gates for everyone, or for someone who gave the `own` answers."""
        if not self.gates:
            return {}
        imported = {} if self.project.ask_imported else self.values_by_key(Origin.IMPORTED)
        by_people = self.values_by_key(Origin.ANNOTATOR)
        unchallenged = {key: value for key, value in imported.items() if key not in by_people}
        return {**unchallenged, **(own or {}), **self.values_by_key(Origin.ADJUDICATOR)}

    def assignment(self, annotator_id: int) -> Assignment:
        if annotator_id not in self.assignments:
            self.assignments[annotator_id] = Assignment(
                project=self.project, post_id=self.row.post_id, annotator_id=annotator_id
            )
        return self.assignments[annotator_id]

    def count_slots(self) -> None:
        """Set the row's `missing` and `slots`, by the question that needs the most answers."""
        self.row.missing = self.row.slots = 0
        for _, wanted, people, holders in self._demand():
            self.row.missing = max(self.row.missing, wanted - len(people - self.excluded))
            self.row.slots = max(self.row.slots, wanted - len((people | holders) - self.excluded))
        if self.pilot is not None:
            self.row.missing = self.row.slots = min(self.row.missing, 1)

    def reopened(self) -> list[Assignment]:
        """The finished assignments whose annotator has a new question to answer."""
        return [
            assignment
            for person, assignment in self.assignments.items()
            if assignment.status == Assignment.Status.DONE and self.open_to(person)
        ]

    def _is_tied(self) -> bool:
        """Whether an undecided question has all its answers, and no strict majority."""
        said = [self.values_by_key(Origin.ANNOTATOR, person) for person in self.labellers]
        decided = self.values_by_key(Origin.ADJUDICATOR)
        for key in {key for own in said for key in own} - decided.keys():
            values = [own[key] for own in said if key in own]
            if len(values) >= self.overlap and not has_majority(values):
                return True
        return False

    def _demand(self) -> Iterator[tuple[PostQuestion, int, set[int], set[int]]]:
        """Each question, how many people it wants, who is done with it and who holds it."""
        people, holders, settled = defaultdict(set), defaultdict(set), set()
        for answer in self.answers:
            if answer.role == Origin.ANNOTATOR:
                people[answer.question_id].add(answer.annotator_id)
            elif answer.role == Origin.IMPORTED and not self.project.ask_imported:
                settled.add(answer.question_id)
        for assignment in filter(is_held, self.assignments.values()):
            for pk in chain.from_iterable(assignment.asked.values()):
                holders[pk].add(assignment.annotator_id)
        if self.gates:
            self._count_gates(people, settled)
        wanted = self.answers_wanted
        for question in self.questions:
            first, *synonyms = question.ids
            done, holding = people[first], holders[first]
            for pk in synonyms:
                done, holding = done | people[pk], holding | holders[pk]
            yield question, wanted if settled.isdisjoint(question.ids) else 0, done, holding

    def _count_gates(self, people: Mapping[int, set[int]], settled: set[int]) -> None:
        """Whoever shut a question is done with it. One that is shut for everyone wants nobody."""
        gates, fixed = self.gates, self.gate_answers()
        decided = self.values_by_key(Origin.ADJUDICATOR)
        gated = [question for question in self.questions if question.key in gates]
        for question in gated:
            if shut_by(question.key, gates, fixed):
                settled.update(question.ids)
        for person in {person for group in people.values() for person in group}:
            own = self.values_by_key(Origin.ANNOTATOR, person)
            overruled = fixed | own | decided
            for question in gated:
                # An adjudicator who opens a gate has its question asked, unless they answer it too.
                if shut_by(question.key, gates, own if question.key in decided else overruled):
                    people[question.ids[0]].add(person)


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
    answers, excluded = answers_and_excluded(project, [row.post_id for row in rows])
    pilots = {Lane.PILOT.value: project.round}
    states = {
        row.post_id: PostState(project, row, [], [], {}, excluded, pilots.get(row.lane))
        for row in rows
    }
    for answer in answers:
        states[answer.post_id].add([answer])
    for assignment in select(Assignment, "WHERE post_id IN (?)", states):
        states[assignment.post_id].assignments[assignment.annotator_id] = assignment
    questions = post_questions(project, [row.post for row in rows], answers, freeze=freeze)
    for state, own in zip(states.values(), questions, strict=True):
        state.questions = own
    return list(states.values())
