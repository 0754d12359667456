"""How far a project, and each annotator, has come."""

from dataclasses import dataclass

from django.db.models import Count, Q, Sum

from annotator.core.jobs.models import UNFINISHED, Job, Status
from annotator.corpus.models import Import, Post
from annotator.corpus.topics import parsed_count
from annotator.labelling.models import Annotation, Assignment, Lane, Origin, Queue
from annotator.labelling.tasks import preparing_jobs
from annotator.projects.models import Annotator, Project


@dataclass(frozen=True)
class ProjectProgress:
    posts: int
    parsed: int
    is_open: bool
    labelled: int  # posts with at least one person's annotation outside the pilots
    finished: int  # posts that people have labelled and that need nothing more
    unfinished: int  # posts that still need an annotation
    missing: int  # the annotations that those need
    copies: int  # posts that need none, since they share the answer of another with their text


def project_progress(project: Project) -> ProjectProgress:
    is_copy = Q(lane=Lane.DUPLICATE)
    rows = project.queue_rows.filter(missing__gt=0).aggregate(
        unfinished=Count("missing", filter=~is_copy),
        needed=Sum("missing", filter=~is_copy, default=0),
        copies=Count("missing", filter=is_copy),
    )
    return ProjectProgress(
        posts=Post.objects.visible(project).count(),
        parsed=parsed_count(project),
        is_open=Queue.objects.filter(project=project, is_open=True).exists(),
        labelled=labelled_count(project),
        finished=finished_count(project),
        unfinished=rows["unfinished"],
        missing=rows["needed"],
        copies=rows["copies"],
    )


def labelled_count(project: Project, annotator: Annotator | None = None) -> int:
    """Of posts, leaving out the pilots, whose answers are in no estimate."""
    annotations = annotator.annotations if annotator else Annotation.objects.visible(project)
    pilots = project.rounds.filter(is_pilot=True).values("number")
    by_people = annotations.filter(role=Origin.ANNOTATOR).exclude(round__in=pilots)
    return by_people.values("post").distinct().count()


def finished_count(project: Project) -> int:
    return project.queue_rows.filter(lane=Lane.STARTED, missing=0).count()


def own_count(annotator: Annotator) -> int:
    own = annotator.annotations.filter(role=Origin.ANNOTATOR)
    return own.values("post").distinct().count()


def is_importing(project: Project) -> bool:
    return project.imports.filter(status=Import.Status.STORING).exists()


def preparing_job(project: Project) -> Job | None:
    """The job to show while posts are being prepared, or the failure that left some unparsed."""
    jobs = preparing_jobs(project)
    if unfinished := jobs.filter(status__in=UNFINISHED).order_by("status", "id").first():
        return unfinished
    failed = jobs.filter(status=Status.FAILED).order_by("id").last()
    has_gaps = failed and project.queue_rows.count() < Post.objects.visible(project).count()
    return failed if has_gaps else None


def why_no_post(annotator: Annotator) -> str:
    """Why the queue has nothing for an annotator: `preparing`, `empty`, `held` or `finished`."""
    project = annotator.project
    if preparing_job(project):
        return "preparing"
    if not project.queue_rows.exists():
        return "empty"
    seen = annotator.assignments.exclude(status=Assignment.Status.OPEN).values("post")
    held = project.assignments.filter(status=Assignment.Status.HELD).exclude(post__in=seen)
    return "held" if held.exists() else "finished"
