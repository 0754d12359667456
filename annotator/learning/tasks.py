"""Starting runs and predictions when they are due. Importing this declares training's jobs."""

from annotator.core.jobs.kinds import periodic
from annotator.core.jobs.models import BEAT, UNFINISHED
from annotator.core.rows import query
from annotator.labelling.progress import finished_count
from annotator.learning.models import Schedule
from annotator.learning.predictions.packing import pack_when_due
from annotator.learning.predictions.refreshing import prediction_jobs, request_predictions, stamp
from annotator.learning.runs import analyses  # noqa: F401
from annotator.learning.runs.requesting import request_run, run_jobs
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook

# By project: the first version of its queue at which new labels can have made a run due.
_earliest: dict[int, int] = {}


@periodic(0.1, (BEAT,))
def notice_labels() -> None:
    """Request a run as soon as labels make it due, which the labelling request has no time for.

    Behind a run in hand that is left to `keep_learning`, so that its predictions come first.
    """
    for pk, version in query("SELECT project_id, version FROM labelling_queue WHERE is_open"):
        if version < _earliest.get(pk, 0):
            continue
        _earliest[pk] = version + 1
        for project in Project.objects.filter(pk=pk, retrain_every__gt=0):
            schedule = Schedule.objects.filter(project=project).first() or Schedule()
            if (wanted := _posts_wanted(project, schedule, finished_count(project))) > 0:
                _earliest[pk] = version + wanted  # a version finishes one post at most
            elif not run_jobs(project).filter(status__in=UNFINISHED).exists():
                request_run(project)


@periodic(3)
def keep_learning() -> None:
    """Request the runs and the predictions that have fallen due."""
    schedules = Schedule.objects.in_bulk()
    trained = set(Project.objects.filter(runs__is_live=True).values_list("id", flat=True))
    for project in Project.objects.filter(queue__is_open=True):
        schedule = schedules.get(project.pk, Schedule())
        if _run_is_due(project, schedule, project.pk in trained):
            request_run(project)
        elif project.pk in trained and schedule.predicted != stamp(project):
            request_predictions(project)
        pack_when_due(project, schedule, prediction_jobs(project))


def _run_is_due(project: Project, schedule: Schedule, is_trained: bool) -> bool:
    if not project.retrain_every:
        return False
    finished = finished_count(project)
    if finished < schedule.finished_posts:
        # A new question or a larger overlap reopened posts: count on from here.
        Schedule.objects.filter(project=project).update(finished_posts=finished)
    return _posts_wanted(project, schedule, finished) <= 0 or (
        is_trained and schedule.scheme_json != load_codebook(project).to_json()
    )


def _posts_wanted(project: Project, schedule: Schedule, finished: int) -> int:
    return schedule.finished_posts + project.retrain_every - finished
