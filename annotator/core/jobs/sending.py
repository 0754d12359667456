"""Making job rows, and telling the workers about them."""

import logging
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.celery import app
from annotator.core.jobs.kinds import JobKind
from annotator.core.jobs.models import UNFINISHED, Job, Status, live_workers
from annotator.projects.models import Project

logger = logging.getLogger(__name__)

RUN_TASK = "stanceloop.run_job"
# Only this many jobs of one kind and project are in the broker for each worker, so that a large
# import takes turns with other work and does not stand in front of it.
SENT_PER_WORKER = 2


def enqueue(kind: JobKind, project: Project, *, key: str = "", **arguments: Any) -> Job:
    """Ask for a job. If one with this key is already waiting, that one is returned instead."""
    fields = {"kind": kind.name, "queue": kind.queue, "arguments": arguments}
    job = _waiting_job(project, key, fields) if key else project.jobs.create(**fields)
    send_after_commit(project.pk, kind.name, kind.queue)
    return job


@transaction.atomic
def _waiting_job(project: Project, key: str, fields: dict[str, Any]) -> Job:
    """The lock lasts until the caller commits, so no worker starts the job without its changes."""
    waiting = project.jobs.select_for_update().filter(key=key, status=Status.WAITING)
    while (job := waiting.first()) is None:
        # Another request may add the job first, and a worker may claim that before it is read.
        Job.objects.bulk_create([Job(project=project, key=key, **fields)], ignore_conflicts=True)
    return job


def enqueue_many(kind: JobKind, project: Project, arguments: Iterable[dict[str, Any]]) -> None:
    Job.objects.bulk_create(
        Job(project=project, kind=kind.name, queue=kind.queue, arguments=each) for each in arguments
    )
    send_after_commit(project.pk, kind.name, kind.queue)


def cancel(jobs: QuerySet[Job]) -> int:
    """A running job stops at its next report of progress."""
    return jobs.filter(status__in=UNFINISHED).update(
        status=Status.CANCELLED, finished_at=timezone.now()
    )


def send_after_commit(project_id: int, kind: str, queue: str) -> None:
    def send() -> None:
        send_waiting(project_id, kind, queue)

    # Robust, since the caller's work is saved by then and must not be reported as failed.
    transaction.on_commit(send, robust=True)


def send_waiting(project_id: int, kind: str, queue: str) -> None:
    """With no worker, or no broker, jobs simply wait: the sweep sends them later."""
    waiting = Job.objects.filter(project_id=project_id, kind=kind, status=Status.WAITING)
    first = waiting.order_by("id")[: SENT_PER_WORKER * live_workers(queue)]
    for job_id, sent_at in first.values_list("id", "sent_at"):
        if sent_at or not waiting.filter(pk=job_id, sent_at=None).update(sent_at=timezone.now()):
            continue
        try:
            app.send_task(RUN_TASK, [job_id], queue=queue, retry=False)
        except Exception as error:  # each transport has errors of its own
            logger.warning("The broker did not take job %s: %s", job_id, error)
            waiting.filter(pk=job_id).update(sent_at=None)
            return
