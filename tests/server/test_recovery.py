"""A real server goes on with its work, after failed writes and beside a long job."""

import os
import signal

import pytest

from benchmarks.faults.server import Server
from benchmarks.stack import running_stack, wait_for

MAKE_PROJECT = """
from annotator.projects.creating import create_project
from ml.scheme_file import check_scheme
project = create_project("town", check_scheme({"title": "Town", "targets": ["the bus"]}))
"""


@pytest.fixture(scope="module")
def server():
    with running_stack("serve", environment={"STANCELOOP_JOB_LOST_SECONDS": "10"}) as stack:
        stack.manage("shell", "--no-imports", "-c", MAKE_PROJECT)
        server = Server(stack, token="")
        wait_for(server.is_healthy, "health")
        yield server


def test_beat_goes_on_after_writes_have_failed(server):
    stack = server.stack
    broker = stack.folder / "data/broker.sqlite3-wal"
    send = "for _ in range(9): app.send_task('stanceloop.run_job', [0])"
    stack.manage("shell", "-c", f"from annotator.celery import app\n{send}")
    assert broker.stat().st_size > 52_000  # past the limit
    stack.log_path("serve").write_text("")
    with stack.failing_writes():
        wait_for(lambda: not server.is_healthy(), "the health route to notice")
        wait_for(lambda: "Message Error" in stack.log_path("serve").read_text(), "beat to fail")
    assert server.sweeps_again("town")
    wait_for(server.is_healthy, "health")


def test_short_work_does_not_wait_for_a_long_job(server):
    stack = server.stack
    resident = set(stack.process_ids("serve"))
    arguments = {"analysis": "splits", "subject": "target"}
    job = f"Project.objects.get().jobs.create(kind='analyse', queue='bulk', arguments={arguments})"
    stack.manage("shell", "-c", job)
    wait_for(lambda: set(stack.process_ids("serve")) - resident, "the long job's process")
    process = max(set(stack.process_ids("serve")) - resident)
    os.kill(process, signal.SIGSTOP)  # which makes it as long as the test needs
    try:
        assert server.sweeps_again("town")
        assert server.rows("SELECT finished_at FROM jobs_job WHERE kind = 'analyse'") == [(None,)]
    finally:
        os.kill(process, signal.SIGCONT)
    wait_for(lambda: set(stack.process_ids("serve")) == resident, "its process to end")
    [(cause,)] = server.rows("SELECT cause FROM jobs_job WHERE kind = 'analyse'")
    assert "no model" in cause
