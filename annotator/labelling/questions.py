"""Which questions a post has: the scheme's, and its own topics after curation."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from annotator.core.rows import save, select
from annotator.corpus.models import Post
from annotator.corpus.topics import Span, key_phrases, phrase_spans
from annotator.labelling.answers import GivenAnswer, given_answers
from annotator.projects.models import Project, Question
from annotator.projects.questions import (
    ASKING_ORDER,
    ensure_topics,
    new_topic,
    topics_by_phrase,
)
from ml.gates import conditions
from ml.questions import TOPIC, Gate

# Each alternative spells out an index, since a project may have thousands of topics.
_WANTED = f"""
    WHERE (project_id = ? AND kind IN {tuple(kind for kind in ASKING_ORDER if kind != TOPIC)})
    OR (project_id = ? AND is_pinned)
    OR (project_id = ? AND NOT (phrase = '') AND phrase IN (?))
    OR (project_id = ? AND kind = '{TOPIC}' AND name IN (?))
    OR (+project_id = ? AND id IN (?))
"""


@dataclass
class PostQuestion:
    """A question as it is asked of one post.

    An answer is kept under each of `parts`, the post's own questions that were merged into this
    one, so that undoing a merge strands nothing. A topic that was never asked has no id yet.
    """

    question: Question
    parts: list[Question]
    spans: list[Span]

    @cached_property
    def key(self) -> str:
        return self.question.key

    @cached_property
    def ids(self) -> list[int]:
        return [part.pk for part in self.parts]


def post_questions(
    project: Project,
    posts: Sequence[Post],
    answers: Iterable[GivenAnswer] | None = None,
    *,
    freeze: Collection[int] = (),
) -> list[list[PostQuestion]]:
    """The questions of a batch of parsed posts, loaded with `select_related("topics")`.

    A topic that someone answered on a post is one of its questions: that is how files and
    annotators add topics. Gated questions are all there. The posts in `freeze` keep their key
    topics from now on.
    """
    if answers is None:
        answers = given_answers(project, [post.pk for post in posts]) if project.has_topics else []
    answered: dict[int, set[int]] = {}
    for answer in answers:
        answered.setdefault(answer.post_id, set()).add(answer.question_id)
    phrases = key_phrases(project, [post.topics for post in posts])
    wanted = set().union(*phrases)
    questions = _load(project, wanted, set().union(*answered.values()))
    topics = topics_by_phrase(questions.values())
    for post, own in zip(posts, phrases, strict=True):
        if post.pk in freeze and project.has_topics:
            _freeze(project, post, own, topics)
    topics |= {phrase: new_topic(project, phrase) for phrase in wanted - topics.keys()}
    shared = [each for each in questions.values() if not each.traits.is_per_post or each.is_pinned]
    return [
        _arrange(post, _parts(post, own, answered.get(post.pk, ()), topics, questions, shared))
        for post, own in zip(posts, phrases, strict=True)
    ]


def _load(project: Project, phrases: Collection[str], ids: Collection[int]) -> dict[int, Question]:
    """The questions that any post has, and those with these phrases or ids, with `root` ready."""
    pk = project.pk
    found = select(Question, _WANTED, pk, pk, pk, phrases, pk, phrases, pk, ids)
    found.sort(key=lambda question: (question.position, question.pk))
    if merged := [question for question in found if question.merged_into_id]:
        roots = project.questions.in_bulk([question.merged_into_id for question in merged])
        for question in merged:
            question.merged_into = roots[question.merged_into_id]
    return {question.pk: question for question in found}


def _freeze(project: Project, post: Post, phrases: list[str], topics: dict[str, Question]) -> None:
    if missing := set(phrases) - topics.keys():
        topics.update(ensure_topics(project, missing))
    if post.topics.frozen is None:
        post.topics.frozen = phrases
        save(post.topics, "frozen")


def _parts(
    post: Post,
    phrases: list[str],
    answered: Collection[int],
    topics: Mapping[str, Question],
    questions: Mapping[int, Question],
    shared: list[Question],
) -> list[Question]:
    parts = [
        *(each for each in shared if not each.is_pinned or phrase_spans(post, each.phrase)),
        *(topics[phrase] for phrase in phrases),
        *(questions[pk] for pk in sorted(answered)),
    ]
    withdrawn = post.topics.withdrawn or ()
    return list({part.key: part for part in parts if part.pk not in withdrawn}.values())


def _arrange(post: Post, parts: list[Question]) -> list[PostQuestion]:
    """Join merged questions and drop retired ones.

    Topics come in the order of reading, and a gate before what is behind it.
    """
    asked: dict[str, PostQuestion] = {}
    for part in parts:
        if not part.root.is_retired:
            entry = asked.setdefault(part.root.key, PostQuestion(part.root, [], []))
            entry.parts.append(part)
            if part.traits.is_per_post:
                entry.spans += phrase_spans(post, part.phrase)
    end = (len(post.text), 0)
    entries = sorted(
        asked.values(),
        key=lambda entry: (ASKING_ORDER.index(entry.question.kind), min(entry.spans, default=end)),
    )
    if not (gates := gates_of(entries)):
        return entries
    keys = (key for entry in entries for key in (*dict(conditions(entry.key, gates)), entry.key))
    return [asked[key] for key in dict.fromkeys(keys) if key in asked]


def gates_of(questions: Collection[PostQuestion]) -> dict[str, Gate]:
    return {each.key: each.question.gate for each in questions if each.question.only_if}
