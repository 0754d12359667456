"""Running long jobs beside a worker, so that short ones do not wait behind them.

Each kind gets a process that lasts while such jobs are waiting, and then gives its memory back.
"""

from datetime import timedelta
from multiprocessing.process import BaseProcess

from django.utils import timezone

from annotator.core.jobs.kinds import KINDS, never
from annotator.core.jobs.models import Job, Status
from annotator.core.jobs.running import run_job
from annotator.spawning import end_with_parent, spawn

LONGEST_TURN = timedelta(seconds=4)

_processes: dict[str, BaseProcess] = {}  # by kind


def take_job(job_id: int) -> None:
    """What a worker does with a message."""
    waiting = Job.objects.filter(pk=job_id, status=Status.WAITING)
    if (job := waiting.first()) is None:
        return
    if not KINDS[job.kind].is_long(job):
        _take_turn(job)
    elif job.kind in _processes and _processes[job.kind].is_alive():
        waiting.update(sent_at=None)  # that process may be about to end, so the sweep asks again
    else:
        _processes[job.kind] = spawn(f"{__name__}:run_long_jobs", job.kind, daemon=True)


def _take_turn(job: Job) -> None:
    """A chunk is followed by the next ones for as long as it had to wait. Kinds of work then share
    a worker by time, where taking one chunk each would give nearly all of it to the slowest.
    """
    now = timezone.now()
    ends_at = now + min(now - (job.sent_at or now), LONGEST_TURN)
    is_chunk = not job.key and KINDS[job.kind].is_long is never
    chunks = Job.objects.filter(project=job.project_id, kind=job.kind, status=Status.WAITING)
    run_job(job.pk)
    while is_chunk and timezone.now() < ends_at and (following := chunks.order_by("id").first()):
        if not run_job(following.pk):
            return


def run_long_jobs(kind: str) -> None:
    end_with_parent()
    waiting = Job.objects.filter(kind=kind, status=Status.WAITING).order_by("id")
    while any(run_job(job.pk) for job in waiting.all() if KINDS[kind].is_long(job)):
        pass
