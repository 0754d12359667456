"""Claiming and running a job, on a worker or in a command's own process."""

import gc
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import Error, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.core.errors import is_storage_fault, storage_fault
from annotator.core.jobs.kinds import KINDS
from annotator.core.jobs.models import Job, Status
from annotator.core.jobs.sending import send_after_commit
from annotator.projects.models import Project
from ml.refusal import Refusal

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 4
OBJECTS_BETWEEN_COLLECTIONS = 100_000


class Stopped(BaseException):
    """The job was cancelled, or given to another worker. No `except Exception` may swallow it."""


@dataclass
class Progress:
    """A running job's handle on its row."""

    job: Job
    watcher: Callable[[Job], None] | None = None
    reported_at: float = 0.0

    @property
    def project(self) -> Project:
        return self.job.project

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        """Say how far the job is. Cheap enough for a tight loop; raises `Stopped` if it must."""
        if stage == self.job.stage and time.monotonic() - self.reported_at < 0.5:
            return
        self.job.stage, self.job.done, self.job.total = stage, done, total
        self.reported_at = time.monotonic()
        self.confirm(stage=stage[:200], done=done, total=total)
        if self.watcher:
            self.watcher(self.job)

    def confirm(self, **fields: Any) -> None:
        """Raise `Stopped` unless the job is still ours. In a transaction, it then stays ours."""
        if not claimed(self.job).update(heartbeat_at=timezone.now(), **fields):
            raise Stopped


def claimed(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this attempt owns it."""
    return Job.objects.filter(pk=job.pk, status=Status.RUNNING, attempts=job.attempts)


def claim(job_id: int) -> Job | None:
    waiting = Job.objects.filter(pk=job_id, status=Status.WAITING)
    now = timezone.now()
    try:
        with transaction.atomic():
            won = waiting.update(
                status=Status.RUNNING, attempts=F("attempts") + 1, started_at=now, heartbeat_at=now
            )
            return Job.objects.select_related("project").get(pk=job_id) if won else None
    except IntegrityError:
        # A job with the same key is running. It sends this one again when it ends.
        waiting.update(sent_at=None)
        return None


def run_job(job_id: int, watcher: Callable[[Job], None] | None = None) -> bool:
    """Run a job to its end, unless someone else has it. Returns whether this call ran it."""
    job = claim(job_id)
    if job is None:
        return False
    name = f"Job {job.pk} ({job.kind}, {job.project.slug})"
    try:
        with (
            heartbeat_thread(lambda: claimed(job).update(heartbeat_at=timezone.now())),
            _collecting_seldom(),
        ):
            result = KINDS[job.kind].function(Progress(job, watcher), **job.arguments)
        _finish(job, Status.DONE, result=result, cause="")
        logger.info("%s is done", name)
    except Stopped:
        logger.info("%s was stopped", name)
    except KeyboardInterrupt:
        release(job, "It was interrupted.")
        raise
    except Refusal as refusal:
        logger.info("%s was refused: %s", name, refusal)
        _finish(job, Status.FAILED, cause=str(refusal))
    except Exception as error:
        if is_storage_fault(error):
            logger.warning("%s could not use its storage: %s", name, error)
            connection.close_if_unusable_or_obsolete()
            release(job, storage_fault(error))
        else:
            logger.exception("%s failed", name)
            _finish(job, Status.FAILED, cause=f"{type(error).__name__}: {error}")
    send_after_commit(job.project_id, job.kind, job.queue)
    return True


def release(job: Job, cause: str) -> None:
    """End an attempt that was cut short through no fault of the job, so that it is tried again."""
    if job.attempts >= MAX_ATTEMPTS:
        _finish(job, Status.FAILED, cause=f"{cause} It was tried {job.attempts} times.")
        return
    try:
        with transaction.atomic():
            claimed(job).update(status=Status.WAITING, sent_at=None, cause=cause)
    except IntegrityError:
        _finish(job, Status.FAILED, cause=f"{cause} A later job does the same work.")


def _finish(job: Job, status: Status, **fields: Any) -> None:
    claimed(job).update(status=status, finished_at=timezone.now(), **fields)


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A batch of posts is many small objects that soon go by themselves. At its usual pace, the
    garbage collector would search them, and every loaded library with them, again and again.
    """
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def heartbeat_thread(heartbeat: Callable[[], object], beats: int = 6) -> Iterator[None]:
    """Give a sign of life from a thread, so that a long computation does not look like a death."""
    ended = threading.Event()

    def keep_beating() -> None:
        while not ended.wait(settings.JOB_LOST_AFTER.total_seconds() / beats):
            with suppress(Error):  # the database is away, or not migrated yet
                heartbeat()
            connection.close()

    threading.Thread(target=keep_beating, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
