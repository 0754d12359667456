import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from annotator.celery import app
from annotator.core.jobs.beat import Scheduler
from annotator.core.jobs.models import Job, Status, Worker
from annotator.core.jobs.running import MAX_ATTEMPTS, claim, run_job
from annotator.core.jobs.sending import SENT_PER_WORKER, enqueue, enqueue_many
from annotator.core.jobs.sweep import prune_jobs, sweep
from annotator.server.tasks import prune_records

pytestmark = pytest.mark.races
HOUR = timedelta(hours=1)


def test_a_job_is_sent_only_after_its_commit(broker, project, idle):
    broker.add_worker()
    with transaction.atomic():
        job = enqueue(idle, project)
        assert broker.take() == []
    assert broker.take() == [job.pk]


def test_with_no_worker_the_page_says_so_and_the_job_waits(broker, owner, idle, client_of):
    job = enqueue(idle, owner.project)
    address, browser = f"/projects/town/jobs/{job.pk}/", client_of(owner)
    assert "No worker is running" in browser.get(address).text
    assert broker.take() == []
    broker.add_worker()
    sweep()
    assert "Waiting for a worker" in browser.get(address).text
    assert run_job(*broker.take())
    assert browser.get(address, headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_a_worker_that_fell_silent_does_not_count(broker, project, idle):
    broker.add_worker()
    Worker.objects.update(seen_at=timezone.now() - HOUR)
    assert enqueue(idle, project).lacks_worker


def test_many_jobs_go_to_the_broker_a_few_at_a_time(broker, project, idle):
    broker.add_worker()
    enqueue_many(idle, project, [{}] * 7)
    while sent := broker.take():
        assert len(sent) <= SENT_PER_WORKER
        assert all(run_job(pk) for pk in sent)
    assert project.jobs.filter(status=Status.DONE).count() == 7


def test_the_sweep_sends_a_lost_message_again(broker, project, idle):
    broker.add_worker()
    job = enqueue(idle, project)
    broker.take()
    sweep()
    assert broker.take() == []
    Job.objects.update(sent_at=timezone.now() - HOUR)
    sweep()
    assert broker.take() == [job.pk]


def test_a_job_that_kills_every_worker_ends_with_a_cause(broker, project, idle):
    broker.add_worker()
    enqueue(idle, project)
    for _ in range(MAX_ATTEMPTS):
        claim(*broker.take())
        sweep()
        assert project.jobs.get().status == Status.RUNNING
        Job.objects.update(heartbeat_at=timezone.now() - HOUR)
        sweep()
    assert broker.take() == []
    assert project.jobs.get(status=Status.FAILED).cause.startswith("Its worker stopped.")


def test_a_broken_broker_fails_no_request(broker, project, idle, settings):
    broker.add_worker()
    with closing(sqlite3.connect(settings.BROKER_FILE)) as file:
        file.execute("ALTER TABLE kombu_message RENAME TO away")
        try:
            job = enqueue(idle, project)
        finally:
            file.execute("ALTER TABLE away RENAME TO kombu_message")
    sweep()
    assert broker.take() == [job.pk]


def test_only_delivered_messages_are_pruned(broker, project, idle, settings):
    broker.add_worker()
    run_job(enqueue(idle, project).pk)
    broker.take()
    waiting = enqueue(idle, project)
    prune_records()
    with closing(sqlite3.connect(settings.BROKER_FILE)) as file:
        assert file.execute("SELECT COUNT(*) FROM kombu_message").fetchone() == (1,)
    assert broker.take() == [waiting.pk]


def test_only_long_finished_jobs_are_pruned(project, idle):
    old, recent, waiting = (enqueue(idle, project) for _ in range(3))
    run_job(old.pk), run_job(recent.pk)
    long_ago = timezone.now() - timedelta(days=31)
    Job.objects.update(created_at=long_ago)
    Job.objects.filter(pk=old.pk).update(finished_at=long_ago)
    prune_jobs()
    assert set(project.jobs.all()) == {recent, waiting}


def test_an_idle_beat_sends_nothing_and_still_sweeps(broker, project, idle):
    job = enqueue(idle, project)
    assert all(it["schedule"] >= 20 for it in app.conf.beat_schedule.values())
    broker.add_worker()
    assert 0 <= Scheduler(app).tick() <= 0.1
    assert broker.take() == [job.pk]
