"""Sending the periodic tasks."""

from typing import Any

from celery import beat
from django.db import Error, connection

from annotator.core.jobs.models import BEAT
from annotator.core.jobs.tasks import announce_beat


class Scheduler(beat.Scheduler):
    # Celery would keep one producer for good, and it never sends again once its channel has
    # closed. With none, each task takes one from the pool, which replaces those that fail.
    producer = None

    def adjust(self, n: float, drift: float = 0) -> float:
        """Celery would wake 10 ms before each task, and spin until it is due."""
        return n

    def apply_async(self, *arguments: Any, **options: Any) -> Any:
        if (entry := arguments[0]).options.get("queue") == BEAT:
            return self._run_here(entry)
        result = super().apply_async(*arguments, **options)
        announce_beat()
        return result

    def _run_here(self, entry: beat.ScheduleEntry) -> None:
        try:
            self.app.tasks[entry.task].run()
        except Error:  # the database is away, or not migrated yet
            connection.close()
