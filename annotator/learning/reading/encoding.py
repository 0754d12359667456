"""Reading in the background: each bulk worker takes a few seconds of the most needed posts."""

import time
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.batches import batches
from annotator.core.jobs.kinds import job_kind
from annotator.core.jobs.models import BULK, UNFINISHED, Job, Status, live_workers
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import cancel, enqueue
from annotator.learning.models import EncodedPost, Schedule
from annotator.learning.predictions.refreshing import prediction_jobs, request_predictions
from annotator.learning.predictions.staleness import live_run, outdate, stale_rows
from annotator.learning.reading.order import Backlog
from annotator.learning.reading.pace import note_pace
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project

CHUNK_SECONDS = 8
SMALLEST_CHUNK = 8  # posts
LARGEST_CHUNK = 500
RETRY_AFTER = timedelta(minutes=10)
# Newly read posts are predicted again together, since the dashboards then sum up the whole corpus.
PREDICT_EVERY = timedelta(minutes=1)


def encoding_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=encode_posts.name)


def failed_job(project: Project) -> Job | None:
    """The last chunk to end, if it failed."""
    ended = encoding_jobs(project).filter(status__in=[Status.DONE, Status.FAILED])
    job = ended.order_by("finished_at").last()
    return job if job and job.status == Status.FAILED else None


@transaction.atomic
def pause_encoding(project: Project, actor: Annotator | None = None) -> None:
    _set_paused(project, True)
    cancel(encoding_jobs(project))
    log_action(project, actor, "pause_encoding", "Paused the encoding")


def resume_encoding(project: Project, actor: Annotator | None = None) -> None:
    """After a failure too, without waiting for the next try."""
    _set_paused(project, False)
    encoding_jobs(project).filter(status=Status.FAILED).delete()
    log_action(project, actor, "resume_encoding", "Resumed the encoding")
    request_chunks(project)


def _set_paused(project: Project, paused: bool) -> None:
    project.encoding_paused = paused
    project.save(update_fields=["encoding_paused"])


def can_read(project: Project, ending: int = 0) -> bool:
    """Whether a worker lacks a chunk, not counting the job that is `ending`, and may have one."""
    failed = failed_job(project)
    if failed and failed.finished_at and failed.finished_at > timezone.now() - RETRY_AFTER:
        return False
    is_free = _unfinished(project, ending).count() < max(live_workers(BULK), 1)
    return is_free and not project.encoding_paused and not _a_project_is_opening()


def request_chunks(project: Project, size: int = SMALLEST_CHUNK, ending: int = 0) -> bool:
    """Give each worker a chunk, not counting the job that is `ending`. False if all is read."""
    if not can_read(project, ending):
        return True
    unfinished, workers = _unfinished(project, ending), max(live_workers(BULK), 1)
    needed = Backlog(project).next_posts(size * workers, _taken(unfinished))
    with transaction.atomic():
        # Workers that end together must not hand out the same posts.
        Schedule.objects.select_for_update().get_or_create(project=project)
        taken = _taken(unfinished)
        chunks = list(batches([pk for pk in needed if pk not in taken], size))
        for chunk in chunks[: max(workers - unfinished.count(), 0)]:
            enqueue(encode_posts, project, post_ids=chunk)
    return bool(needed or taken)


def _unfinished(project: Project, ending: int) -> QuerySet[Job]:
    return encoding_jobs(project).filter(status__in=UNFINISHED).exclude(pk=ending)


def _a_project_is_opening() -> bool:
    """Someone is watching its progress bar, so its import and parsing get the workers."""
    jobs = Job.objects.filter(queue=BULK, status__in=UNFINISHED).exclude(kind=encode_posts.name)
    return jobs.exclude(project__queue__is_open=True).exists()


def _taken(jobs: QuerySet[Job]) -> set[int]:
    return {pk for it in jobs.values_list("arguments", flat=True) for pk in it["post_ids"]}


@job_kind("encode_posts", BULK)
def encode_posts(progress: Progress, post_ids: list[int]) -> None:
    from annotator.learning.reading.chunk import Chunk

    project, started = progress.project, timezone.now()
    backlog = Backlog(project)
    if project.encoding_paused:
        return
    chunk = Chunk(backlog, post_ids)
    unread = chunk.unread()
    _mark_read(backlog, [pk for pk in post_ids if pk not in {it.id for it in unread}], started)
    size = LARGEST_CHUNK  # most posts need only a look after an import, or a merge of topics
    if unread:
        progress.report("Loading the encoder. The first time, it is downloaded")
        chunk.load_encoders(unread)
        began, done = time.monotonic(), 0
        for step in batches(unread, SMALLEST_CHUNK):
            progress.report("Encoding posts")
            chunk.encode(step)
            _outdate_predictions(project, [post.id for post in step])
            _mark_read(backlog, [post.id for post in step], started)
            done += len(step)
            if time.monotonic() - began > CHUNK_SECONDS:
                break
        pace = note_pace(project, (time.monotonic() - began) / done)
        size = min(max(round(CHUNK_SECONDS / pace), SMALLEST_CHUNK), LARGEST_CHUNK)
    progress.confirm()
    encoding_jobs(project).exclude(status__in=UNFINISHED).delete()
    project.refresh_from_db()
    request_chunks(project, size, ending=progress.job.pk)
    following = encoding_jobs(project).filter(status=Status.WAITING)
    _predict_read_posts(project, is_last=not following.exists())


def _mark_read(backlog: Backlog, post_ids: list[int], checked_at: datetime) -> None:
    EncodedPost.objects.bulk_create(
        [
            EncodedPost(post_id=pk, stamp=backlog.stamp, checked_at=checked_at)
            for pk in sorted(post_ids)
        ],
        update_conflicts=True,
        unique_fields=["post"],
        update_fields=["stamp", "checked_at"],
    )


def _outdate_predictions(project: Project, post_ids: list[int]) -> None:
    """The slow model can now answer where the fast one did."""
    run = live_run(project)
    if run and any(len(it.classifiers) > 1 for it in run.report.groups.values()):
        outdate(post_ids)


def _predict_read_posts(project: Project, *, is_last: bool) -> None:
    recent = prediction_jobs(project).filter(created_at__gt=timezone.now() - PREDICT_EVERY)
    run = live_run(project)
    if run and (is_last or not recent.exists()) and stale_rows(project, run).exists():
        request_predictions(project)
