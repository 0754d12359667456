"""What a Celery worker does: run jobs by id, and show that it is alive."""

import os
import socket
from contextlib import ExitStack
from typing import Any

from celery.signals import beat_init, worker_ready, worker_shutdown
from django.utils import timezone

from annotator.celery import app
from annotator.jobs.kinds import periodic
from annotator.jobs.models import BEAT, QUEUES, Worker
from annotator.jobs.running import every_few_seconds, run_job
from annotator.jobs.sending import RUN_TASK
from annotator.jobs.sweep import prune_jobs, sweep

app.task(name=RUN_TASK)(run_job)
# On both queues, so that a long job on one does not hold up recovery on the other.
periodic(5, QUEUES)(sweep)
periodic(3600)(prune_jobs)

_presence = ExitStack()


@worker_ready.connect
def announce_worker(**signal: Any) -> None:
    _stay_present(list(app.amqp.queues.consume_from))
    sweep()


@beat_init.connect
def announce_beat(**signal: Any) -> None:
    _stay_present([BEAT])


def _stay_present(queues: list[str]) -> None:
    name = f"{socket.gethostname()}:{os.getpid()}"

    def show_life() -> None:
        Worker.objects.bulk_create(
            [Worker(name=name, queue=queue, seen_at=timezone.now()) for queue in queues],
            update_conflicts=True,
            unique_fields=["name", "queue"],
            update_fields=["seen_at"],
        )

    _presence.callback(Worker.objects.filter(name=name).delete)
    _presence.enter_context(every_few_seconds(show_life))
    show_life()


@worker_shutdown.connect
def withdraw_worker(**signal: Any) -> None:
    _presence.close()
