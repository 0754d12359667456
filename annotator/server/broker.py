"""Looking after the broker, which is Redis or kombu's SQLite file."""

import sqlite3
from contextlib import closing

from django.conf import settings

from annotator.celery import app


def ping_broker() -> None:
    if settings.REDIS_URL:
        with app.connection_for_write() as connection:
            connection.default_channel.client.ping()
    else:
        _run_on_file("SELECT 1 FROM kombu_message LIMIT 1")


def prune_broker() -> None:
    """Redis forgets a delivered message. kombu's SQLite transport only hides it."""
    if not settings.REDIS_URL:
        _run_on_file("DELETE FROM kombu_message WHERE NOT visible")


def use_write_ahead_log() -> None:
    """A message then costs a fraction of the writes. The file keeps this setting."""
    _run_on_file("PRAGMA journal_mode=WAL")


def _run_on_file(statement: str) -> None:
    # Not through kombu, which would keep SQLAlchemy in the web process's memory.
    with closing(sqlite3.connect(settings.BROKER_FILE, timeout=10)) as connection, connection:
        connection.execute(statement)
