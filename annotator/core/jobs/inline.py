"""Running jobs in a command's own process, with or without workers beside it."""

import sys
import time
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.jobs.models import UNFINISHED, Job, Status
from annotator.core.jobs.running import run_job
from annotator.core.jobs.sweep import sweep
from ml.refusal import Refusal


def finish_jobs(jobs: QuerySet[Job]) -> None:
    """Return when these jobs have ended, with those that they add. A failure is a refusal."""
    started = timezone.now()
    watcher = _ProgressPrinter()
    while unfinished := list(jobs.filter(status__in=UNFINISHED).order_by("id")[:20]):
        if not any(run_job(job.pk, watcher) for job in unfinished):
            watcher(unfinished[0])
            time.sleep(0.3)
            sweep()
        _refuse_failures(jobs, started)
    _refuse_failures(jobs, started)


def _refuse_failures(jobs: QuerySet[Job], since: datetime) -> None:
    """A failure does not count if a later job does the same work."""
    ended = jobs.filter(status__in=[Status.FAILED, Status.CANCELLED], finished_at__gte=since)
    for pk, project, key, cause in sorted(ended.values_list("id", "project", "key", "cause")):
        if not (key and Job.objects.filter(project=project, key=key, pk__gt=pk).exists()):
            raise Refusal(cause or "The job was cancelled.")


class _ProgressPrinter:
    """Prints each new stage, and a long stage's count every few seconds."""

    stage = ""
    printed_at = 0.0

    def __call__(self, job: Job) -> None:
        if job.stage and (job.stage != self.stage or time.monotonic() - self.printed_at > 5):
            count = f": {job.done:,} of {job.total:,}" if job.total else ""
            print(f"{job.stage}{count}", file=sys.stderr)
            self.stage, self.printed_at = job.stage, time.monotonic()
