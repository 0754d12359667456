import errno
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.long_jobs import take_job
from annotator.core.jobs.models import Job, Status
from annotator.core.jobs.running import MAX_ATTEMPTS, Progress, Stopped, claim, release, run_job
from annotator.core.jobs.sending import cancel, enqueue
from benchmarks.stack import wait_for
from ml.refusal import Refusal


def at_once(function, count=6):
    start = threading.Barrier(count)

    def run(_):
        start.wait()
        try:
            return function()
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))


def raising(error):
    def function(progress):
        raise error

    return function


def test_a_job_keeps_its_result_and_runs_once(project, kind_of):
    job = enqueue(kind_of(lambda progress, number: number + 1), project, number=1)
    assert [run_job(job.pk), run_job(job.pk)] == [True, False]
    job.refresh_from_db()
    assert (job.status, job.result, job.attempts) == (Status.DONE, 2, 1)


@pytest.mark.races
def test_one_of_many_workers_wins_a_job(transactional_db, project, kind_of):
    calls = []
    job = enqueue(kind_of(calls.append), project)
    assert at_once(lambda: run_job(job.pk)).count(True) == len(calls) == 1


@pytest.mark.races
def test_requests_with_one_key_merge(transactional_db, project, idle):
    assert len({job.pk for job in at_once(lambda: enqueue(idle, project, key="same"))}) == 1


@pytest.mark.races
def test_of_one_key_one_runs_and_one_waits(project, idle):
    running = claim(enqueue(idle, project, key="same").pk)
    waiting = enqueue(idle, project, key="same")
    assert waiting != running and not run_job(waiting.pk)
    release(running, "Its worker stopped.")
    assert "A later job does the same work" in Job.objects.get(pk=running.pk).cause
    assert run_job(waiting.pk)


@pytest.mark.parametrize(
    ("error", "cause"),
    [(Refusal("Too few labels."), "Too few labels."), (KeyError("x"), "KeyError: 'x'")],
)
def test_a_failure_keeps_its_cause_and_is_not_tried_again(project, kind_of, error, cause):
    enqueue(kind_of(raising(error)), project)
    with pytest.raises(Refusal, match=cause):
        finish_jobs(project.jobs.all())
    assert project.jobs.values_list("status", "cause", "attempts").get() == ("failed", cause, 1)


def test_a_storage_fault_is_tried_again_up_to_a_cap(transactional_db, project, kind_of):
    enqueue(kind_of(raising(OSError(errno.ENOSPC, "No room"))), project)
    with pytest.raises(Refusal, match=f"disk is full.*tried {MAX_ATTEMPTS} times"):
        finish_jobs(project.jobs.all())


def test_a_cancelled_job_stops_at_its_next_report(project, kind_of):
    stages = []

    def work(progress):
        for stage in ("first", "second"):
            progress.report(stage)
            stages.append(stage)
            cancel(project.jobs.all())

    run_job(enqueue(kind_of(work), project).pk)
    assert (stages, project.jobs.get().status) == (["first"], Status.CANCELLED)


def test_a_worker_that_was_given_up_for_lost_can_write_no_more(project, idle):
    first = claim(enqueue(idle, project).pk)
    release(first, "Its worker stopped.")
    second = claim(first.pk)
    with pytest.raises(Stopped):
        Progress(first).confirm()
    release(first, "Again.")
    Progress(second).confirm()


@pytest.mark.races
def test_a_silent_job_still_has_a_heartbeat(transactional_db, project, kind_of, settings):
    settings.JOB_LOST_AFTER = timedelta(seconds=0.1)

    def work(progress):
        beaten = project.jobs.filter(heartbeat_at__gt=progress.job.started_at)
        wait_for(beaten.exists, "a heartbeat", 30)

    run_job(enqueue(kind_of(work), project).pk)
    assert project.jobs.get().status == Status.DONE


@pytest.mark.parametrize(
    ("waited", "key", "done"), [(0, "", 1), (2.5, "", 3), (60, "", 4), (60, "merged", 1)]
)
def test_chunks_go_on_for_as_long_as_the_first_had_waited(
    project, kind_of, monkeypatch, waited, key, done
):
    clock = [timezone.now()]
    monkeypatch.setattr(timezone, "now", lambda: clock[-1])
    kind = kind_of(lambda progress: clock.append(clock[-1] + timedelta(seconds=1)))
    jobs = [enqueue(kind, project, key=key and f"{key}{n}") for n in range(9)]
    Job.objects.update(sent_at=clock[0] - timedelta(seconds=waited))
    take_job(jobs[0].pk)
    assert list(Job.objects.filter(status=Status.DONE).order_by("id")) == jobs[:done]
