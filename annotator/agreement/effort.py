"""The time that labelling takes: each annotator's, and the project's pace."""

from dataclasses import dataclass
from datetime import timedelta
from statistics import median

import numpy as np
from django.db.models import Count, Min
from django.db.models.functions import Length
from django.utils import timezone

from annotator.core.arrays import to_array
from annotator.labelling.history import load_answers
from annotator.labelling.models import Annotation, AnnotationQuerySet, Origin
from annotator.labelling.progress import project_progress
from annotator.projects.models import Project
from ml.records import record

SKIMMING = 60  # characters a second: about 600 words a minute
RECENT = timedelta(days=7)
_FIRST_REVISION = record(annotator="i8", seconds="f8", length="i8")  # no time is NaN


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


def annotator_efforts(project: Project) -> dict[int, Effort]:
    """By annotator id, for everyone who has labelled a post."""
    return load_answers(project).memo("efforts", lambda: _read_efforts(project))


def _read_efforts(project: Project) -> dict[int, Effort]:
    columns = _first_revisions(project).values_list("annotator", "seconds", Length("post__text"))
    firsts = to_array(columns, _FIRST_REVISION)
    return {
        who: _effort(firsts.compress(firsts["annotator"] == who))
        for who in np.unique(firsts["annotator"]).tolist()
    }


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


def _first_revisions(project: Project) -> AnnotationQuerySet:
    by_people = Annotation.objects.visible(project).filter(role=Origin.ANNOTATOR)
    firsts = by_people.values("post", "annotator").annotate(first=Min("id"))
    return Annotation.objects.filter(pk__in=firsts.values("first"))


def _effort(firsts: np.ndarray) -> Effort:
    timed = firsts.compress(~np.isnan(firsts["seconds"]))
    middle = float(np.median(timed["seconds"])) if len(timed) else None
    rushed = int((timed["seconds"] < timed["length"] / SKIMMING).sum())
    return Effort(len(firsts), len(timed), middle, rushed)
