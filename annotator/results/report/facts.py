"""What the report says of the corpus and of the people who labelled it."""

from dataclasses import dataclass

from django.db.models import Count, Q

from annotator.corpus.loading import load_corpus
from annotator.corpus.models import Import
from annotator.files.exports.pseudonyms import annotator_names
from annotator.labelling.models import Annotation, Assignment, Origin, Purpose, Reason
from annotator.projects.models import Project
from annotator.results.oversampling import ACTION
from ml.records import DRAWN


@dataclass(frozen=True)
class Person:
    name: str
    posts: int
    adjudicated: int  # posts
    is_excluded: bool


@dataclass(frozen=True)
class Facts:
    """The numbers count posts."""

    posts: int
    test: int
    has_split: bool
    labelled: int  # by annotators
    imported: int  # with labels from a posts file
    adjudicated: int
    chosen: int  # by the model
    suggested: int
    files: list[Import]
    people: list[Person]
    drawn: int = 0  # by lot
    skipped: int = 0  # of those, by everyone who was handed them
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
    labelled, adjudicated = _posts(role=Origin.ANNOTATOR), _posts(role=Origin.ADJUDICATOR)
    counts = annotations.aggregate(
        labelled=labelled,
        imported=_posts(role=Origin.IMPORTED),
        adjudicated=adjudicated,
        chosen=_posts(reason=Reason.UNCERTAIN),
        drawn=_posts(reason__in=DRAWN),
        tie_breaks=_posts(purpose=Purpose.TIE_BREAK),
        assisted=_posts(suggested=True),
    )
    names = annotator_names(project, pseudonyms)
    work = annotations.exclude(role=Origin.IMPORTED).values("annotator", "annotator__is_excluded")
    people = [
        Person(names[it["annotator"]], it["own"], it["decided"], it["annotator__is_excluded"])
        for it in work.annotate(own=labelled, decided=adjudicated).order_by("annotator")
    ]
    skipped = project.assignments.filter(
        status=Assignment.Status.SKIPPED, post__queue_row__reason__in=DRAWN, post__annotations=None
    )
    favours = project.actions.filter(kind=ACTION, details__is_on=True).order_by("id")
    return Facts(
        posts=len(corpus),
        test=int(corpus.is_test.sum()),
        has_split=corpus.has_split,
        suggested=counts.pop("assisted"),
        files=list(project.imports.filter(status=Import.Status.READY).order_by("id")),
        people=people,
        skipped=skipped.values("post").distinct().count(),
        clusters=tuple(corpus.clusters),
        oversampling=tuple(dict.fromkeys(favours.values_list("summary", flat=True))),
        is_split_by_thread=project.posts.filter(parent_key__gt="", thread__gt="").exists(),
        **counts,
    )


def _posts(**condition: object) -> Count:
    return Count("post", distinct=True, filter=Q(**condition))
