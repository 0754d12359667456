"""What a Celery worker does: run jobs by id, and show that it is alive."""

import os
import socket
from contextlib import ExitStack
from functools import partial
from typing import Any

from celery.signals import worker_ready, worker_shutdown
from django.utils import timezone

from annotator.celery import app
from annotator.core.jobs.kinds import periodic
from annotator.core.jobs.long_jobs import take_job
from annotator.core.jobs.models import BEAT, Worker
from annotator.core.jobs.running import heartbeat_thread
from annotator.core.jobs.sending import RUN_TASK
from annotator.core.jobs.sweep import prune_jobs, sweep

app.task(name=RUN_TASK)(take_job)
# In beat itself, where no long job holds it up, and where it writes nothing unless it must.
periodic(5, (BEAT,))(sweep)
periodic(3600)(prune_jobs)

SIGNS_OF_LIFE = 3  # of a worker or of beat, in the time after which it counts as lost

_presence = ExitStack()


@worker_ready.connect
def announce_worker(**signal: Any) -> None:
    show_life = partial(_show_life, list(app.amqp.queues.consume_from))
    _presence.callback(Worker.objects.filter(name=_own_name()).delete)
    _presence.enter_context(heartbeat_thread(show_life, SIGNS_OF_LIFE))
    show_life()
    sweep()


def announce_beat() -> None:
    _show_life([BEAT])


@worker_shutdown.connect
def withdraw_worker(**signal: Any) -> None:
    _presence.close()


def _own_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def _show_life(queues: list[str]) -> None:
    # An update writes one page of SQLite's, and an insert that meets a conflict writes more.
    own = Worker.objects.filter(name=_own_name(), queue__in=queues)
    if own.update(seen_at=timezone.now()) == len(queues):
        return
    Worker.objects.bulk_create(
        [Worker(name=_own_name(), queue=queue, seen_at=timezone.now()) for queue in queues],
        update_conflicts=True,
        unique_fields=["name", "queue"],
        update_fields=["seen_at"],
    )
