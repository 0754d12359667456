"""Keeping every post's prediction in step with the live run."""

from django.db import transaction
from django.db.models import F, QuerySet

from annotator.core.batches import batches
from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.kinds import job_kind
from annotator.core.jobs.models import BULK, QUICK, Job, Status
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import enqueue, enqueue_many
from annotator.labelling.selection import follow_selection, queue_head
from annotator.labelling.tasks import preparing_jobs
from annotator.learning.models import Run
from annotator.learning.outside.borrowing import finish_answers
from annotator.learning.predictions.packing import finish_packing
from annotator.learning.predictions.staleness import live_run, stale_rows
from annotator.projects.models import Project

HEAD = 300  # posts at the head of the queue, which are predicted first and on the quick queue
CHUNK = 500  # posts in one job
STEP = 250  # posts between two reports of progress


def prediction_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind__in=[plan_predictions.name, predict_posts.name])


def request_predictions(project: Project, *, encode: bool = False) -> None:
    """Have the workers refresh what is stale. With `encode`, the slow encoder reads every post."""
    key = "encode_all" if encode else "plan_predictions"
    enqueue(plan_predictions, project, key=key, encode=encode)


def finish_predictions(project: Project, *, encode: bool = False) -> Run | None:
    """Return the live run once every post has its prediction, doing the work in this process."""
    finish_jobs(preparing_jobs(project))
    finish_answers(project)
    project.refresh_from_db()
    if (run := live_run(project)) and (encode or stale_rows(project, run).exists()):
        request_predictions(project, encode=encode)
        finish_jobs(prediction_jobs(project))
        finish_packing(project)
    return run


@job_kind("plan_predictions", QUICK)
def plan_predictions(progress: Progress, encode: bool = False) -> None:
    from annotator.learning.predictions.predicting import refresh_batch

    project = progress.project
    if not (run := live_run(project)):
        return
    progress.report("Predicting the head of the queue")
    follow_selection(project)
    head = queue_head(project, HEAD)
    refresh_batch(run, head, hurry=True)
    rows = project.queue_rows.all() if encode else stale_rows(project, run)
    # The stalest first, or frequent runs would never get to the end of a large corpus.
    by_age = rows.order_by(F("post__prediction__run").asc(nulls_first=True), "lane", "priority")
    first = set(head)
    ids = sorted(by_age.values_list("post", flat=True), key=lambda pk: pk not in first)
    chunks = [
        {"post_ids": chunk, "encode": encode, "done": number * CHUNK, "total": len(ids)}
        for number, chunk in enumerate(batches(ids, CHUNK))
    ]
    with transaction.atomic():
        earlier = project.jobs.filter(kind=predict_posts.name)
        earlier.filter(status=Status.DONE).delete()  # each run would leave a list of every post
        waiting = earlier.filter(status=Status.WAITING)
        (waiting if encode else waiting.filter(arguments__encode=False)).delete()
        enqueue_many(predict_posts, project, chunks)


@job_kind("predict_posts", BULK)
def predict_posts(
    progress: Progress, post_ids: list[int], encode: bool, done: int, total: int
) -> None:
    from annotator.learning.predictions.predicting import refresh_batch

    for number, batch in enumerate(batches(post_ids, STEP)):
        progress.report("Predicting posts", done + number * STEP, total)
        if run := live_run(progress.project):
            refresh_batch(run, batch, encode=encode)
