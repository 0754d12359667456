"""What a Celery worker does: run jobs by id, and show that it is alive."""

import os
import socket
from contextlib import ExitStack
from functools import partial
from typing import Any

from celery.signals import worker_ready, worker_shutdown
from django.db import Error, connection
from django.utils import timezone

from annotator.celery import app
from annotator.core.jobs.kinds import periodic
from annotator.core.jobs.long_jobs import take_job
from annotator.core.jobs.models import BEAT, QUEUES, Worker
from annotator.core.jobs.running import heartbeat_thread
from annotator.core.jobs.sending import RUN_TASK
from annotator.core.jobs.sweep import prune_jobs, sweep

app.task(name=RUN_TASK)(take_job)
# On both queues, so that a long job on one does not hold up recovery on the other.
periodic(5, QUEUES)(sweep)
periodic(3600)(prune_jobs)

_presence = ExitStack()


@worker_ready.connect
def announce_worker(**signal: Any) -> None:
    show_life = partial(_show_life, list(app.amqp.queues.consume_from))
    _presence.callback(Worker.objects.filter(name=_own_name()).delete)
    _presence.enter_context(heartbeat_thread(show_life))
    show_life()
    sweep()


def announce_beat(**signal: Any) -> None:
    """Beat counts as alive only while the broker takes its tasks."""
    try:
        _show_life([BEAT])
    except Error:  # the database is away, or not migrated yet
        connection.close()


@worker_shutdown.connect
def withdraw_worker(**signal: Any) -> None:
    _presence.close()


def _own_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _show_life(queues: list[str]) -> None:
    Worker.objects.bulk_create(
        [Worker(name=_own_name(), queue=queue, seen_at=timezone.now()) for queue in queues],
        update_conflicts=True,
        unique_fields=["name", "queue"],
        update_fields=["seen_at"],
    )
