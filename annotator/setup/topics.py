"""A project's topics as an admin curates them: each with its counts and its agreement."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from annotator.labelling.history import load_answers
from annotator.projects.models import Project
from annotator.setup.examples import EXAMPLES, count_phrases
from ml.agreement.answers import by_group, merge_conflicts
from ml.agreement.questions import measure_questions
from ml.answers import Answers
from ml.figure import Figure
from ml.questions import OPINIONS, TOPIC


@dataclass(slots=True)
class ListedTopic:
    """A merged topic is only among its root's `synonyms`, and its answers count as the root's."""

    phrase: str
    name: str
    posts: int
    example_ids: list[int]
    id: int | None = None  # of its question, once it has been asked or curated
    is_hidden: bool = False
    is_pinned: bool = False
    is_estimated: bool = False
    synonyms: list["ListedTopic"] = field(default_factory=list)
    answers: int = 0
    neutral: int = 0
    conflicts: int = 0  # undecided posts where a merge joined one person's differing answers
    kappa: Figure | None = None  # see `add_kappas`

    @property
    def group(self) -> list["ListedTopic"]:
        return [self, *self.synonyms]

    @property
    def reach(self) -> int:
        return self.posts + sum(synonym.posts for synonym in self.synonyms)

    @property
    def neutral_share(self) -> float | None:
        return self.neutral / self.answers if self.answers else None

    def matches(self, words: str) -> bool:
        return any(words in each.name or words in each.phrase for each in self.group)


def list_topics(project: Project) -> list[ListedTopic]:
    """The common phrases and every topic that was asked or curated, the commonest first."""
    # Before the rows, so that every topic that these name is among them.
    phrases, given = count_phrases(project), load_answers(project)
    questions = project.questions.filter(kind=TOPIC)
    rare = project.frequencies.filter(phrase__in=questions.values("phrase"))
    counts = dict(rare.values_list("phrase", "posts")) | phrases.posts
    topics, roots = {}, {}
    columns = "id", "phrase", "name", "is_retired", "is_pinned", "merged_into"
    for pk, phrase, name, is_hidden, is_pinned, root in questions.values_list(*columns):
        own = counts.get(phrase, 0), phrases.examples.get(phrase, [])
        topics[pk] = ListedTopic(
            phrase, name, *own, pk, is_hidden, is_pinned, phrase in phrases.estimated
        )
        if root:
            roots[pk] = root
    named = {words for topic in topics.values() for words in (topic.phrase, topic.name)}
    _count_answers(given, topics)
    for pk, root in roots.items():
        topics[root].synonyms.append(topics.pop(pk))
    listed = [
        *(t for t in topics.values() if t.posts or t.is_hidden or t.is_pinned or t.synonyms),
        *(
            ListedTopic(phrase, phrase, posts, phrases.examples.get(phrase, []))
            for phrase, posts in phrases.posts.items()
            if phrase not in named
        ),
    ]
    return sorted(listed, key=lambda topic: (-topic.reach, topic.name))


def add_kappas(project: Project, topics: Iterable[ListedTopic]) -> None:
    """For the few topics that a page shows. One that no two people answered on a post has none."""
    by_id = {topic.id: topic for topic in topics if topic.id}
    for question in measure_questions(load_answers(project), TOPIC, list(by_id)):
        by_id[question.id].kappa = question.figures.cohen


def _count_answers(given: Answers, topics: dict[int, ListedTopic]) -> None:
    standing = by_group(given)[TOPIC].standing
    ids, row = np.unique(standing.question, return_inverse=True)
    neutral = np.bincount(row, standing.value == OPINIONS.index("neutral")).astype(int)
    for pk, answers, own in zip(ids.tolist(), np.bincount(row).tolist(), neutral, strict=True):
        topics[pk].answers, topics[pk].neutral = answers, int(own)
    # A topic from a file or an annotator may be a phrase that the extractor never found.
    units = standing.units
    order = np.argsort(units.question, kind="stable")
    ends = np.cumsum(np.bincount(np.searchsorted(ids, units.question)))
    for pk, posts in zip(ids.tolist(), np.split(units.post[order], ends), strict=False):
        topic = topics[pk]
        topic.example_ids = topic.example_ids or posts[:EXAMPLES].tolist()
        topic.posts = topic.posts or len(posts)
    for pk, conflicts in merge_conflicts(given).items():
        topics[pk].conflicts = conflicts
