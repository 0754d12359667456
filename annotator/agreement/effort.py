"""The time that labelling takes: each annotator's, and the project's pace."""

from dataclasses import dataclass
from datetime import timedelta
from statistics import median

from django.db.models import Count, Min
from django.db.models.functions import Length
from django.utils import timezone

from annotator.agreement.caching import until_labels_change
from annotator.labelling.models import Annotation, AnnotationQuerySet, Origin
from annotator.labelling.progress import project_progress
from annotator.projects.models import Project

SKIMMING = 60  # characters a second: about 600 words a minute
RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Effort:
    """Times are of first revisions, on the `timed` posts: labels from a file have none."""

    posts: int
    timed: int
    median_seconds: float | None
    rushed: int  # posts that were answered faster than they can be skimmed


@dataclass(frozen=True)
class Pace:
    missing: int  # annotations that the posts still need
    recent: int  # annotations made here in the last week
    per_day: float | None
    median_seconds: float | None

    @property
    def days_left(self) -> float | None:
        return self.missing / self.per_day if self.per_day else None

    @property
    def hours_left(self) -> float | None:
        """Of work, summed over annotators."""
        return None if self.median_seconds is None else self.missing * self.median_seconds / 3600


@until_labels_change
def annotator_efforts(project: Project) -> dict[int, Effort]:
    """By annotator id, for everyone who has labelled a post."""
    times: dict[int, list[tuple[float, int]]] = {}
    timed = _first_revisions(project).filter(seconds__isnull=False)
    for who, seconds, length in timed.values_list("annotator", "seconds", Length("post__text")):
        times.setdefault(who, []).append((seconds, length))
    done = _by_people(project).values_list("annotator").annotate(Count("post", distinct=True))
    return {who: _effort(posts, times.get(who, [])) for who, posts in done}


def project_pace(project: Project) -> Pace:
    now = timezone.now()
    made_here = _first_revisions(project).filter(source=None, created_at__gte=now - RECENT)
    recent = made_here.aggregate(count=Count("id"), start=Min("created_at", default=now))
    # A first hour's burst says little about a day, so under a day counts as one.
    days = max((now - recent["start"]) / timedelta(days=1), 1)
    medians = [
        effort.median_seconds
        for effort in annotator_efforts(project).values()
        if effort.median_seconds is not None
    ]
    return Pace(
        missing=project_progress(project).missing,
        recent=recent["count"],
        per_day=recent["count"] / days or None,
        median_seconds=median(medians) if medians else None,
    )


def _by_people(project: Project) -> AnnotationQuerySet:
    return Annotation.objects.visible(project).filter(role=Origin.ANNOTATOR)


def _first_revisions(project: Project) -> AnnotationQuerySet:
    firsts = _by_people(project).values("post", "annotator").annotate(first=Min("id"))
    return Annotation.objects.filter(pk__in=firsts.values("first"))


def _effort(posts: int, times: list[tuple[float, int]]) -> Effort:
    middle = median(seconds for seconds, _ in times) if times else None
    rushed = sum(seconds < length / SKIMMING for seconds, length in times)
    return Effort(posts, len(times), middle, rushed)
