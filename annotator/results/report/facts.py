"""What the report says of the corpus and its labelling: what happened, whatever is set today."""

from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from django.db.models import Count, Exists, Min, OuterRef, Q

from annotator.corpus.loading import load_corpus
from annotator.corpus.models import Import, Post
from annotator.files.exports.pseudonyms import annotator_names
from annotator.labelling.favours import ACTION
from annotator.labelling.models import (
    Annotation,
    AnnotationQuerySet,
    Origin,
    Purpose,
    Reason,
)
from annotator.projects.log import setting_history
from annotator.projects.models import Project
from ml.questions import TOPIC
from ml.records import DRAWN


@dataclass(frozen=True)
class Person:
    name: str
    posts: int
    adjudicated: int  # posts
    is_excluded: bool


class Overlap(NamedTuple):
    """A random share of the posts was to go to so many annotators, and the others to one."""

    annotators: int
    share: float


@dataclass(frozen=True)
class Facts:
    """The numbers count posts."""

    posts: int
    test: int
    has_split: bool
    labelled: int  # by annotators
    imported: int  # with labels from a posts file
    adjudicated: int
    doubted: int  # decided after seeing the model's answer
    shared: int  # labelled by several annotators, tie-breaks aside
    changed: int  # by their annotator, and not at once
    overlaps: dict[Overlap, int]  # what they were last handed out under
    shown_columns: dict[str, int]
    top_topics: list[int]  # each value under which topics were answered
    min_posts: list[int]
    has_replies: bool
    has_authors: bool
    chosen: int  # by the model
    aimed: int  # drawn with unequal chances
    suggested: int
    files: list[Import]
    people: list[Person]
    drawn: int = 0  # by lot
    clusters: tuple[str, ...] = ()
    oversampling: tuple[str, ...] = ()  # what was done, in words
    tie_breaks: int = 0
    is_split_by_thread: bool = False

    @property
    def annotators(self) -> int:
        return sum(person.posts > 0 for person in self.people)

    @property
    def annotations(self) -> int:
        return sum(person.posts for person in self.people)


def gather_facts(project: Project, *, pseudonyms: bool) -> Facts:
    corpus, annotations = load_corpus(project), Annotation.objects.visible(project)
    annotations = annotations.exclude(purpose=Purpose.PILOT)  # the history tells of those
    labelled, adjudicated = _posts(role=Origin.ANNOTATOR), _posts(role=Origin.ADJUDICATOR)
    counts = annotations.aggregate(
        labelled=labelled,
        imported=_posts(role=Origin.IMPORTED),
        adjudicated=adjudicated,
        doubted=_posts(purpose=Purpose.DOUBT),
        changed=_posts(is_late=True),
        aimed=_posts(role=Origin.ANNOTATOR, reason=Reason.AIMED),
        chosen=_posts(role=Origin.ANNOTATOR, reason=Reason.UNCERTAIN),
        drawn=_posts(role=Origin.ANNOTATOR, reason__in=DRAWN),
        tie_breaks=_posts(purpose=Purpose.TIE_BREAK),
        assisted=_posts(role=Origin.ANNOTATOR, suggested=True),
    )
    own, posts = annotations.filter(role=Origin.ANNOTATOR), Post.objects.visible(project)
    firsts = own.exclude(purpose=Purpose.TIE_BREAK).values("post")
    names = annotator_names(project, pseudonyms)
    work = annotations.exclude(role=Origin.IMPORTED).values("annotator", "annotator__is_excluded")
    people = [
        Person(names[it["annotator"]], it["own"], it["decided"], it["annotator__is_excluded"])
        for it in work.annotate(own=labelled, decided=adjudicated).order_by("annotator")
    ]
    parent = posts.filter(key=OuterRef("parent_key"))
    return Facts(
        posts=len(corpus),
        test=int(corpus.is_test.sum()),
        has_split=corpus.has_split,
        suggested=counts.pop("assisted"),
        files=list(project.imports.filter(status=Import.Status.READY).order_by("id")),
        people=people,
        clusters=tuple(corpus.clusters),
        oversampling=_oversampling(project, own),
        is_split_by_thread=posts.filter(parent_key__gt="", thread__gt="").exists(),
        has_replies=posts.filter(Exists(parent), parent_key__gt="").exists(),
        has_authors=posts.filter(author__gt="").exists(),
        shared=firsts.annotate(people=Count("annotator", distinct=True))
        .filter(people__gt=1)
        .count(),
        overlaps=_overlaps(own),
        shown_columns=_shown_columns(own),
        top_topics=_for_topics(project, "the most topics in a post", project.top_topics),
        min_posts=_for_topics(project, "the fewest posts for a topic", project.min_posts),
        **counts,
    )


def _overlaps(own: AnnotationQuerySet) -> dict[Overlap, int]:
    asked = own.exclude(purpose=Purpose.TIE_BREAK).exclude(overlap=None)
    firsts = asked.values("post", "annotator").annotate(first=Min("id")).values("first")
    rows = own.filter(pk__in=firsts).order_by("id").values_list("post", "overlap", "overlap_share")
    last = {
        post: Overlap(count, share) if count and count > 1 and share else Overlap(1, 1)
        for post, count, share in rows
    }
    return dict(Counter(last.values()))


def _shown_columns(own: AnnotationQuerySet) -> dict[str, int]:
    rows = own.exclude(overlap=None).order_by("id").values_list("post", "shown_columns")
    seen = dict.fromkeys((post, name) for post, names in rows for name in names)
    return dict(Counter(name for _, name in seen))


def _oversampling(project: Project, own: AnnotationQuerySet) -> tuple[str, ...]:
    """Only the choices under which a post was drawn and then labelled. Test posts are exempt."""
    log = list(project.actions.filter(kind=ACTION).order_by("id"))
    drawn = own.filter(reason__in=(Reason.RANDOM, Reason.AIMED)).values("post")
    starts = drawn.annotate(held=Min("post__assignments__held_at"), answered=Min("created_at"))
    rows = starts.values_list("held", "answered") if log else []
    times = [min(held or answered, answered) for held, answered in rows]
    used = (
        action.summary
        for action, following in zip_longest(log, log[1:])
        if action.details["is_on"]
        and any(
            action.created_at <= it and not (following and following.created_at <= it)
            for it in times
        )
    )
    return tuple(dict.fromkeys(used))


def _for_topics(project: Project, setting: str, now: int) -> list[int]:
    """A post's topics are fixed when it is first labelled, under the settings of that time."""
    then = setting_history(project, setting, now, int)
    rows = Annotation.objects.visible(project).filter(answers__question__kind=TOPIC)
    times = rows.values("post").annotate(at=Min("created_at")).values_list("at", flat=True)
    return sorted(set(map(then, times))) or [now]


def _posts(**condition: object) -> Count:
    return Count("post", distinct=True, filter=Q(**condition))
