import pytest
from django.utils import timezone

from annotator.jobs.models import BEAT, QUEUES, Worker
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


def test_it_names_a_broken_broker(failing, settings, tmp_path):
    settings.BROKER_FILE = tmp_path
    assert failing() == ["broker"]


def test_it_names_a_full_disk(failing, monkeypatch):
    monkeypatch.setattr("annotator.server.health.MIN_FREE_BYTES", 10**18)
    assert failing() == ["disk"]
