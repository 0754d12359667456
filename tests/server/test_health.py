from datetime import timedelta
from unittest.mock import Mock

import pytest
from django.utils import timezone

from annotator.celery import app
from annotator.core.jobs.beat import Scheduler
from annotator.core.jobs.models import BEAT, QUEUES, Worker
from annotator.server.processes import declare_queues


@pytest.fixture
def failing(client, db):
    """Gives the names of the checks that fail, on a server that starts healthy."""
    declare_queues()
    for queue in (*QUEUES, BEAT):
        Worker.objects.create(name="test", queue=queue, seen_at=timezone.now())

    def ask():
        response = client.get("/health/")
        names = [name for name, passes in response.json()["checks"].items() if not passes]
        assert response.status_code == (503 if names else 200)
        return names

    assert ask() == []
    return ask


def test_it_names_a_queue_without_a_worker(failing):
    Worker.objects.filter(queue="bulk").delete()
    assert failing() == ["bulk_worker"]


def test_it_names_work_that_nobody_does(failing, project):
    long_ago = timezone.now() - timedelta(minutes=5)
    project.jobs.create(kind="parse_posts", queue="bulk", created_at=long_ago)
    assert failing() == ["jobs"]
    project.jobs.create(kind="analyse", queue="bulk", status="running", heartbeat_at=timezone.now())
    assert failing() == []
    project.jobs.create(kind="train", queue="quick", status="running", heartbeat_at=long_ago)
    assert failing() == ["jobs"]


def test_beat_is_well_only_while_the_broker_takes_its_tasks(failing, monkeypatch):
    Worker.objects.filter(queue=BEAT).delete()
    scheduler = Scheduler(app)
    entry = scheduler.schedule["annotator.files.imports.tasks.sweep_imports on quick"]
    with monkeypatch.context() as broken:
        broken.setattr("kombu.transport.sqlalchemy.Channel._put", Mock(side_effect=OSError))
        scheduler.apply_entry(entry)
    scheduler.show_life()
    assert failing() == ["beat"]
    scheduler.apply_entry(entry)
    scheduler.tick()
    assert failing() == []


def test_it_names_a_broken_broker(failing, settings, tmp_path):
    settings.BROKER_FILE = tmp_path
    assert failing() == ["broker"]


def test_it_names_a_full_disk(failing, monkeypatch):
    monkeypatch.setattr("annotator.server.health.MIN_FREE_BYTES", 10**18)
    assert failing() == ["disk"]
