"""kombu's SQLite transport, made cheap to poll. Only workers import it."""

import sqlite3
from functools import cached_property
from queue import Empty
from typing import Any

from django.conf import settings
from kombu.transport import sqlalchemy

_WAITING = (
    "SELECT 1 FROM kombu_message m JOIN kombu_queue q ON q.id = m.queue_id "
    "WHERE visible AND name = ? LIMIT 1"
)


class PeekingChannel(sqlalchemy.Channel):
    """kombu takes the write lock and builds two queries to learn that nothing is waiting."""

    @cached_property
    def _reader(self) -> sqlite3.Connection:
        return sqlite3.connect(settings.BROKER_FILE, timeout=30, check_same_thread=False)

    def _get(self, queue: str) -> Any:  # type: ignore[override]
        try:
            if not self._reader.execute(_WAITING, [queue]).fetchall():
                raise Empty
        except sqlite3.Error:
            vars(self).pop("_reader", None)  # kombu meets the same fault, and deals with it
        return super()._get(queue)


def poll_every(seconds: float) -> None:
    sqlalchemy.Transport.Channel = PeekingChannel
    # As a transport option, kombu would pass this on to SQLAlchemy, which refuses it.
    sqlalchemy.Transport.polling_interval = seconds
