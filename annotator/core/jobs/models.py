from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotator.projects.models import Project

# A refit never waits behind parsing or encoding, because each queue has its own worker.
QUICK = "quick"
BULK = "bulk"
QUEUES = (QUICK, BULK)
# Not a queue: the name under which beat gives its sign of life.
BEAT = "beat"


class Status(models.TextChoices):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.WAITING, Status.RUNNING)


class Job(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=40)
    queue = models.CharField(max_length=10)
    # Among a project's jobs with one key, one runs and one waits; further requests merge into it.
    key = models.CharField(max_length=100, blank=True)
    arguments = models.JSONField(default=dict, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    stage = models.CharField(max_length=200, blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)
    cause = models.TextField(blank=True)
    result = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    heartbeat_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["status", "project", "kind"])]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "key", "status"],
                condition=Q(status__in=["waiting", "running"]) & ~Q(key=""),
                name="job_key",
            )
        ]

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def lacks_worker(self) -> bool:
        return not self.is_finished and not live_workers(self.queue)


class Worker(models.Model):
    """A worker's sign of life on one queue."""

    name = models.CharField(max_length=300)
    queue = models.CharField(max_length=10)
    seen_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="worker_queue")]


def live_workers(queue: str) -> int:
    since = timezone.now() - settings.JOB_LOST_AFTER
    return Worker.objects.filter(queue=queue, seen_at__gte=since).count()
