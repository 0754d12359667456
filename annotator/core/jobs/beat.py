"""Sending the periodic tasks, and calling those that beat runs itself."""

import logging
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

from celery import beat
from django.conf import settings
from django.db import Error, connection

from annotator.core.jobs.kinds import RUN_IN_BEAT
from annotator.core.jobs.tasks import SIGNS_OF_LIFE, announce_beat

logger = logging.getLogger(__name__)


class Scheduler(beat.Scheduler):
    # Celery would keep one producer for good, and it never sends again once its channel has
    # closed. With none, each task takes one from the pool, which replaces those that fail.
    producer = None
    _reaches_broker = True
    _sends_at = 0.0

    @cached_property
    def _pauses(self) -> dict[Callable[[], None], float]:
        between_signs = settings.JOB_LOST_AFTER.total_seconds() / SIGNS_OF_LIFE
        return RUN_IN_BEAT | {self.show_life: between_signs}

    @cached_property
    def _due_at(self) -> dict[Callable[[], None], float]:
        return dict.fromkeys(self._pauses, 0)

    def tick(self) -> float:
        """Returns the seconds to sleep. Celery's own schedule costs more than a brief look does,
        so it is consulted only when it has something to send.
        """
        now = time.monotonic()
        if now >= self._sends_at:
            self._sends_at = now + (super().tick() or 0)
        for function, due_at in self._due_at.items():
            if now >= due_at:
                self._due_at[function] = now + self._pauses[function]
                _run_here(function)
        return max(0, min(self._sends_at, *self._due_at.values()) - time.monotonic())

    def adjust(self, n: float, drift: float = 0) -> float:
        """Celery would wake 10 ms before each task, and spin until it is due."""
        return n

    def apply_async(self, *arguments: Any, **options: Any) -> Any:
        self._reaches_broker = False
        result = super().apply_async(*arguments, **options)
        self._reaches_broker = True
        return result

    def show_life(self) -> None:
        """Beat counts as alive only while the broker takes its tasks."""
        if self._reaches_broker:
            announce_beat()


def _run_here(function: Callable[[], None]) -> None:
    try:
        function()
    except Error:  # the database is away, or not migrated yet
        connection.close()
    except Exception:
        logger.exception("Beat's %s failed", function.__name__)
