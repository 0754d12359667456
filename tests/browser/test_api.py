"""The API and the health route, on a server with real workers."""

import os
import re
import subprocess
import sys
from pathlib import Path

import requests

from benchmarks.stack import wait_for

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
