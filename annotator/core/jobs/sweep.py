"""Finding jobs that a dead worker or a forgetful broker lost."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.core.jobs.models import Job, Status, Worker
from annotator.core.jobs.running import release
from annotator.core.jobs.sending import send_waiting

KEEP_FINISHED = timedelta(days=30)


def sweep() -> None:
    long_ago = timezone.now() - settings.JOB_LOST_AFTER
    for job in Job.objects.filter(status=Status.RUNNING, heartbeat_at__lt=long_ago):
        release(job, "Its worker stopped.")
    waiting = Job.objects.filter(status=Status.WAITING)
    # A second message for a job is harmless: only one claim wins.
    waiting.filter(sent_at__lt=long_ago).update(sent_at=None)
    for project_id, kind, queue in waiting.values_list("project", "kind", "queue").distinct():
        send_waiting(project_id, kind, queue)


def stalled_jobs() -> QuerySet[Job]:
    """Dead jobs that no sweep has found, and those that wait on a queue where nothing moves."""
    long_ago = timezone.now() - 3 * settings.JOB_LOST_AFTER
    moving = Job.objects.filter(heartbeat_at__gte=long_ago).values("queue")
    waiting = Q(status=Status.WAITING, created_at__lt=long_ago) & ~Q(queue__in=moving)
    return Job.objects.filter(waiting | Q(status=Status.RUNNING, heartbeat_at__lt=long_ago))


def prune_jobs() -> None:
    long_ago = timezone.now() - KEEP_FINISHED
    Job.objects.filter(finished_at__lt=long_ago).delete()
    Worker.objects.filter(seen_at__lt=long_ago).delete()
