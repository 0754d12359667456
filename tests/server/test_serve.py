"""A real server, from the outside."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from benchmarks.stack import is_listening, running_stack, wait_for

DOCS = Path(__file__).parents[2] / "docs"


def test_the_example_script_of_the_docs_runs_a_study(server, tmp_path):
    [script] = re.findall(r"```python\n(.*?)```", (DOCS / "api.md").read_text("utf-8"), re.DOTALL)
    token = server.manage("create_token", "admin").strip()
    environment = os.environ | {"STANCELOOP_URL": server.url, "STANCELOOP_TOKEN": token}
    printed = subprocess.check_output(
        [sys.executable, "-c", script], env=environment, cwd=tmp_path, text=True, timeout=600
    )
    assert "Imported 30 posts." in printed and "New text: against" in printed
    assert len((tmp_path / "labels.csv").read_text().splitlines()) == 31


def test_a_whole_server_is_healthy(server):
    wait_for(lambda: requests.get(f"{server.url}/health/").ok, "health")
    checks = requests.get(f"{server.url}/health/").json()["checks"]
    assert all(checks[name] for name in ("database", "broker", "quick_worker", "bulk_worker"))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_keeps_the_port_once_serve_has_ended(number):
    with running_stack("serve") as stack:
        wait_for(lambda: requests.get(f"{stack.url}/health/").ok, "health")
        serve = stack.processes["serve"]
        serve.send_signal(number)
        try:
            # Every process of `serve` holds the listening socket.
            wait_for(lambda: not is_listening(stack.ports["web"]), "its processes to end", 60)
            assert serve.wait() == (0 if number == signal.SIGINT else -number)
            assert "Traceback" not in stack.log("serve")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(serve.pid, signal.SIGKILL)
