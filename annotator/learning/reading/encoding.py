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
from annotator.labelling.tasks import preparing_jobs
from annotator.learning.models import EncodedPost, Schedule
from annotator.learning.predictions.refreshing import prediction_jobs, request_predictions
from annotator.learning.predictions.staleness import live_run, outdate, stale_rows
from annotator.learning.reading.downloading import download_encoder, download_jobs, request_download
from annotator.learning.reading.order import Backlog
from annotator.learning.reading.pace import note_pace
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from ml.readers.outputs import EncoderUnavailable
from ml.refusal import Refusal

CHUNK_SECONDS = 8
STEP_SECONDS = 4  # of posts in one call, so that batches are full and of like lengths
SMALLEST_CHUNK = 8  # posts
LARGEST_CHUNK = 4096
LOOKED_AT_ONCE = 500
RETRY_AFTER = timedelta(minutes=10)
# Newly read posts are predicted again together, since the dashboards then sum up the whole corpus.
PREDICT_EVERY = timedelta(minutes=1)


def encoding_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind__in=[encode_posts.name, download_encoder.name])


def failed_job(project: Project) -> Job | None:
    """The last chunk or download to end, if it failed."""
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


@transaction.atomic
def read_every_post(admin: Annotator, wanted: bool) -> None:
    """However long that takes, or else only as many as the estimates and the fast model need."""
    project = admin.project
    project.reads_every_post = wanted
    project.save(update_fields=["reads_every_post"])
    Schedule.note(project, needs_reading=True)
    summary = "Asked for every post to be read" if wanted else "Left the rest to the fast model"
    log_action(project, admin, "read_every_post", summary)
    request_chunks(project)


def _set_paused(project: Project, paused: bool) -> None:
    project.encoding_paused = paused
    project.save(update_fields=["encoding_paused"])


def can_read(project: Project, ending: int = 0) -> bool:
    """Whether a worker lacks a chunk, not counting the job that is `ending`, and may have one."""
    failed = failed_job(project)
    if failed and failed.finished_at and failed.finished_at > timezone.now() - RETRY_AFTER:
        return False
    if download_jobs(project).filter(status__in=UNFINISHED).exists():
        return False
    is_free = _unfinished(project, ending).count() < max(live_workers(BULK), 1)
    return is_free and not project.encoding_paused and not _a_project_is_opening()


def request_chunks(project: Project, size: int = SMALLEST_CHUNK, ending: int = 0) -> bool:
    """Give each worker a chunk, not counting the job that is `ending`. False if all is read."""
    if not can_read(project, ending):
        return True
    unfinished, workers = _unfinished(project, ending), max(live_workers(BULK), 1)
    gives_way = _awaits_first_estimate(project)
    needed = Backlog(project).next_posts(size * workers, _taken(unfinished), gives_way)
    with transaction.atomic():
        # Workers that end together must not hand out the same posts.
        Schedule.objects.select_for_update().get_or_create(project=project)
        taken = _taken(unfinished)
        chunks = list(batches([pk for pk in needed if pk not in taken], size))
        for chunk in chunks[: max(workers - unfinished.count(), 0)]:
            enqueue(encode_posts, project, post_ids=chunk)
    return bool(needed or taken or gives_way)


def _awaits_first_estimate(project: Project) -> bool:
    """No estimate can use the model until every post has a prediction, so that work goes first.

    Only until some run has a whole pack: after that, reading gives way to no later run.
    """
    pending = (preparing_jobs(project) | prediction_jobs(project)).filter(status__in=UNFINISHED)
    return pending.exists() and not project.questions.filter(packed__is_whole=True).exists()


def _unfinished(project: Project, ending: int) -> QuerySet[Job]:
    return project.jobs.filter(kind=encode_posts.name, status__in=UNFINISHED).exclude(pk=ending)


def _a_project_is_opening() -> bool:
    """Someone is watching its progress bar, so its import and parsing get the workers."""
    jobs = Job.objects.filter(queue=BULK, status__in=UNFINISHED)
    jobs = jobs.exclude(kind__in=[encode_posts.name, download_encoder.name])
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
    _mark_read(backlog, list({*post_ids} - {it.id for it in unread}), started)
    size = LOOKED_AT_ONCE  # most posts need only a look after an import, or a merge of topics
    if unread:
        try:
            if request_download(project, chunk.encoder_names(unread)):
                return  # the schedule asks again once it has ended
            progress.report("Loading the encoder")
            chunk.load_encoders(unread)
        except EncoderUnavailable as cause:
            raise Refusal(str(cause)) from None
        began, done, step = time.monotonic(), 0, SMALLEST_CHUNK
        while posts := unread[done : done + step]:
            progress.report("Encoding posts")
            chunk.encode(posts)
            _outdate_predictions(project, [post.id for post in posts])
            _mark_read(backlog, [post.id for post in posts], started)
            done += len(posts)
            if (spent := time.monotonic() - began) > CHUNK_SECONDS:
                break
            step = _posts_in(STEP_SECONDS, spent / done)
        size = _posts_in(CHUNK_SECONDS, note_pace(project, (time.monotonic() - began) / done))
    progress.confirm()
    encoding_jobs(project).exclude(status__in=UNFINISHED).delete()
    project.refresh_from_db()
    request_chunks(project, size, ending=progress.job.pk)
    following = encoding_jobs(project).filter(status=Status.WAITING)
    _predict_read_posts(project, is_last=not following.exists())


def _posts_in(seconds: float, pace: float) -> int:
    return min(max(round(seconds / pace), SMALLEST_CHUNK), LARGEST_CHUNK)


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
