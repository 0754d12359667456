from types import SimpleNamespace

import pytest
from django.utils import timezone

from annotator.celery import app
from annotator.core.jobs.kinds import KINDS, JobKind
from annotator.core.jobs.models import QUICK, Worker


@pytest.fixture
def kind_of(monkeypatch):
    """Makes a kind of job from a function, for one test."""

    def declare(function):
        monkeypatch.setitem(KINDS, "test", JobKind("test", QUICK, function))
        return KINDS["test"]

    return declare


@pytest.fixture
def idle(kind_of):
    return kind_of(lambda progress, **arguments: None)


@pytest.fixture
def broker(transactional_db):
    """kombu's real SQLite queue, with a worker's sign of life. `take` empties it."""

    def drain():
        with app.connection_for_read() as connection:
            messages = iter(lambda: connection.default_channel.basic_get(QUICK, no_ack=True), None)
            return [message.decode() for message in messages]

    def take():
        return [arguments[0] for arguments, *_ in drain()]

    def add_worker():
        Worker.objects.create(name="test", queue=QUICK, seen_at=timezone.now())

    drain()  # an earlier test may have left periodic tasks, which name no job
    return SimpleNamespace(take=take, add_worker=add_worker)
