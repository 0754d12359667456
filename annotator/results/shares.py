"""The shares that the Results page, the `shares` command, the API and the report all give."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from django.db.models import Count, QuerySet

from annotator.labelling.gates import conditions
from annotator.labelling.models import Answer
from annotator.learning.models import PackedAnswers
from annotator.projects.models import Project, Question
from annotator.projects.questions import load_codebook
from annotator.results.columns import Grouping, find_column, group_posts
from annotator.results.data import QuestionData, load_corpus, load_question_data
from annotator.results.evidence import Evidence, build_evidence
from annotator.results.sample import Sampler
from annotator.results.scope import CORPUS, DEFAULT_SCOPE, Scope, load_clusters, load_weights
from ml.estimates.shares import MIN_GROUP_SAMPLE, Basis, ShareEstimate
from ml.questions import CHOICE, STANCE, TAG, TARGET, TOPIC, name_of
from ml.refusal import Refusal

MOST_GROUPS = 1000


@dataclass(frozen=True)
class Cut:
    """A column to split the posts by, and how to cut it if it holds dates or numbers."""

    column: str
    period: str = ""
    dates: str = ""  # whether the day or the month comes first
    bands: str = ""


def asked_questions(project: Project) -> QuerySet[Question]:
    asked = project.questions.filter(is_retired=False, merged_into=None)
    return asked if project.sides else asked.exclude(kind=STANCE)


def common_questions(project: Project) -> list[Question]:
    """The questions that every post has: the stance, the choices, the targets and the tags."""
    questions = asked_questions(project).exclude(kind=TOPIC).order_by("position", "id")
    return sorted(
        questions, key=lambda question: (STANCE, CHOICE, TARGET, TAG).index(question.kind)
    )


def ranked_topics(project: Project) -> list[Question]:
    """The topics that have a prediction or an answer, the commonest first."""
    topics = project.questions.filter(kind=TOPIC)
    posts = dict(PackedAnswers.objects.filter(question__in=topics).values_list("question", "posts"))
    given = Answer.objects.filter(question__in=topics).values_list("question")
    merged = dict(topics.exclude(merged_into=None).values_list("id", "merged_into"))
    answers: Counter[int] = Counter()
    for pk, count in given.annotate(Count("question")):
        answers[merged.get(pk, pk)] += count
    asked = asked_questions(project).filter(kind=TOPIC)
    found = [topic for topic in asked if topic.pk in posts or answers[topic.pk]]
    return sorted(found, key=lambda it: (-posts.get(it.pk, 0), -answers[it.pk], it.name))


def find_question(project: Project, name: str) -> Question:
    """By its key, or by its name alone where that is clear."""
    asked, wanted = asked_questions(project), name.strip().casefold()
    known = common_questions(project)
    topics = asked.filter(kind=TOPIC, name__in={name_of(name) or name, name_of(wanted) or wanted})
    found = [it for it in (*known, *topics) if it.key.casefold() == wanted]
    if found := found or [it for it in (*known, *topics) if it.name.casefold() == wanted]:
        return found[0]
    keys = [it.key for it in known] + ["topic:NAME"] * project.has_topics
    raise Refusal(f"There is no question “{name}”. The questions are: {', '.join(keys)}.")


def find_value(project: Project, question: Question, name: str) -> str:
    values = project.describe(question).values
    for value in (it for it in values if it.casefold() == name.strip().casefold()):
        return value
    raise Refusal(f"“{name}” is no answer to {question.key}. Choose {' or '.join(values)}.")


class ProjectData:
    """Some questions of a project. `by_side` adds the stance, to divide their posts by."""

    def __init__(
        self,
        project: Project,
        questions: Iterable[Question | None],
        *,
        by_side: bool = False,
        scope: Scope = DEFAULT_SCOPE,
    ) -> None:
        self.project, self.scope, self.corpus = project, scope, load_corpus(project)
        self._sampler, self._gates = Sampler(project, self.corpus), load_codebook(project).gates
        self._by_key = {it.key: it for it in common_questions(project)}
        self.stance = self._by_key.get(STANCE) if by_side else None
        wanted = list(filter(None, [*questions, self.stance]))
        wanted += [gate for question in wanted for gate, _ in self._conditions(question)]
        self.known: dict[Question, QuestionData] = {
            it.question: it
            for it in load_question_data(project, self.corpus, list(dict.fromkeys(wanted)))
        }
        self._of_gates: dict[str, Evidence] = {}

    def evidence(self, question: Question) -> Evidence:
        known = self.known[question]
        gates = [(self.known[gate], passing) for gate, passing in self._conditions(question)]
        evidence = build_evidence(
            known,
            self._sampler.draw(known, *(gate for gate, _ in gates)),
            gates,
            self._weights,
            list(self.clusters.values()),
            self.scope.population == CORPUS,
        )
        own = self._gates.get(question.key, {}).items()
        return replace(evidence, gates=[(self._gate(k), it) for k, it in own if k in self._by_key])

    def shares(self, question: Question) -> dict[str, ShareEstimate]:
        return self.evidence(question).shares(is_part=question.traits.is_per_post)

    def sides(self) -> dict[str, np.ndarray]:
        """For each side, which posts take it: by their label, or else by prediction."""
        if self.stance is None:
            return {}
        known = self.known[self.stance]
        best = known.best_answers()
        return {side: best == place for place, side in enumerate(known.values)}

    def by_side(self, evidence: Evidence) -> dict[str, Evidence]:
        sides = self._stance_evidence
        return {side: evidence.among(sides, side) for side in sides.values} if sides else {}

    def grouping(self, cut: Cut, evidence: Evidence) -> Grouping:
        """Unless the cut names a period, it is one that the evidence's sample can fill."""
        column, backed = (
            find_column(self.project, cut.column),
            evidence.labelled // MIN_GROUP_SAMPLE,
        )
        return group_posts(
            self.project, self.corpus, column, cut.period, cut.dates, backed, cut.bands
        )

    @cached_property
    def clusters(self) -> dict[str, np.ndarray]:
        return load_clusters(self.project, self.corpus)

    @cached_property
    def _weights(self) -> np.ndarray:
        return load_weights(self.project, self.corpus, self.scope)

    @cached_property
    def _stance_evidence(self) -> Evidence | None:
        return self.evidence(self.stance) if self.stance else None

    def _gate(self, key: str) -> Evidence:
        if key not in self._of_gates:
            self._of_gates[key] = self.evidence(self._by_key[key])
        return self._of_gates[key]

    def _conditions(self, question: Question) -> list[tuple[Question, tuple[str, ...]]]:
        found = dict.fromkeys(conditions(question.key, self._gates))
        return [(self._by_key[key], passing) for key, passing in found if key in self._by_key]


def on_topic(evidence: Evidence, topic: QuestionData) -> Evidence:
    """Until a run has predicted every post, only the labelled ones are known to have a topic."""
    on_it = evidence.where(topic.asked()[evidence.rows])
    return replace(
        on_it, has_every_post=topic.is_whole, may_assist=on_it.may_assist and topic.is_whole
    )


def backed_places(evidence: Evidence, grouping: Grouping) -> list[int]:
    """The groups with enough of the sample for an estimate."""
    counts = evidence.is_sampled & evidence.answers.any(axis=1)
    counts &= evidence.design.weights[evidence.rows] > 0
    size = len(grouping.of_post)
    pairs = np.unique(grouping.of_post[evidence.rows[counts]] * size + evidence.draws[counts])
    return np.flatnonzero(np.bincount(pairs // size) >= MIN_GROUP_SAMPLE).tolist()


def in_groups(evidence: Evidence, grouping: Grouping, places: Iterable[int]) -> Iterator[Evidence]:
    group_of = grouping.of_post[evidence.rows]
    return (evidence.where(group_of == place) for place in places)


def reported_questions(project: Project, with_topics: bool = False) -> list[Question]:
    """A project that asks only about topics reports those."""
    questions = common_questions(project)
    return questions + ranked_topics(project) if with_topics or not questions else questions


def shares_document(
    project: Project, *, with_topics: bool = False, scope: Scope = DEFAULT_SCOPE
) -> dict[str, dict[str, dict]]:
    """Each value's share by question key."""
    questions = reported_questions(project, with_topics)
    data = ProjectData(project, questions, scope=scope)
    return {
        it.key: describe_shares(data.evidence(it), it.traits.is_per_post, True) for it in questions
    }


def group_shares_document(
    project: Project, cut: Cut, *, with_topics: bool = False, scope: Scope = DEFAULT_SCOPE
) -> dict[str, dict[str, dict[str, dict]]]:
    """The same for each group, by its name."""
    questions = reported_questions(project, with_topics)
    data, document = ProjectData(project, questions, scope=scope), {}  # type: ignore[var-annotated]
    if not questions:
        return {}
    grouping = data.grouping(cut, data.evidence(questions[0]))
    if len(places := grouping.places_of(np.arange(len(data.corpus)))) > MOST_GROUPS:
        raise Refusal(
            f"The column “{cut.column}” has {len(places):,} groups; the most is {MOST_GROUPS:,}."
        )
    for question in questions:
        groups = in_groups(data.evidence(question), grouping, places)
        for place, own in zip(places, groups, strict=True):
            document.setdefault(grouping.groups[place].name, {})[question.key] = describe_shares(
                own, True, False
            )
    return document


def why_undefined(share: ShareEstimate) -> str:
    if not share.posts:
        return "no posts"
    if share.basis == Basis.THIN:
        return f"too few labels: {share.n} of the {MIN_GROUP_SAMPLE} needed"
    return "no labelled post is in a random sample"


def describe_shares(evidence: Evidence, is_part: bool, may_guess: bool) -> dict[str, dict]:
    """What holds for the whole question stands with each value, so that only values are keys."""
    common: dict[str, object] = {"unanswered": evidence.unanswered, "left_out": evidence.left_out}
    if mean := evidence.mean():
        common["mean"] = {"mean": mean.share, "low": mean.low, "high": mean.high}
    return {
        value: {"share": it.share, "low": it.low, "high": it.high, "n": it.n, "posts": it.posts}
        | {
            "posts_estimated": it.are_posts_estimated,
            "basis": it.basis.name.lower(),
            "reason": None if it.share is not None else why_undefined(it),
        }
        | common
        for value, it in evidence.shares(is_part=is_part, may_guess=may_guess).items()
    }
