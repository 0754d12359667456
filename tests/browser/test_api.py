"""The API and the health route, on a server with real workers."""

import json
import os
import subprocess
import sys

import pandas as pd
import pytest
import requests

from benchmarks.stack import wait_for
from tests.release.interface import versions_of


def run_script(server, script, folder):
    token = server.manage("create_token", "admin").strip()
    environment = os.environ | {"STANCELOOP_URL": server.url, "STANCELOOP_TOKEN": token}
    return subprocess.check_output(
        [sys.executable, "-c", script], env=environment, cwd=folder, text=True, timeout=600
    )


@pytest.mark.parametrize("blocks", versions_of("api.md"))
def test_the_example_script_of_the_docs_runs_a_study(server, tmp_path, blocks):
    [script] = blocks
    printed = run_script(server, script, tmp_path)
    assert "Imported 30 posts." in printed and "New text: against" in printed
    assert len((tmp_path / "labels.csv").read_text().splitlines()) == 31


def test_a_whole_server_is_healthy(server):
    wait_for(lambda: requests.get(f"{server.url}/health/").ok, "health")
    checks = requests.get(f"{server.url}/health/").json()["checks"]
    assert all(checks[name] for name in ("database", "broker", "quick_worker", "bulk_worker"))


@pytest.mark.parametrize("cells", versions_of("how-to/use-a-notebook.md")[1:])
def test_the_released_notebook_goes_from_a_data_frame_to_shares(server, tmp_path, cells):
    # Three in four on the left are for the bridge, and one in four on the right.
    rows = [
        (party, "for" if (n % 4 > 0) == (party == "left") else "against")
        for party in ("left", "right")
        for n in range(120)
    ]
    posts = pd.DataFrame(rows, columns=["party", "stance"]).rename_axis("id").reset_index()
    words = posts["stance"].map({"for": "Build it", "against": "Stop it"})
    posts["text"] = words + ", says voter " + posts["id"].astype(str)
    posts.drop(columns="stance").to_csv(tmp_path / "posts.csv", index=False)
    posts.sample(200, random_state=1).to_csv(tmp_path / "labelled.csv", index=False)

    printed = run_script(server, "\n".join([*cells, "print(json.dumps([shares, gap]))"]), tmp_path)
    shares, gap = json.loads(printed.splitlines()[-1])
    assert shares["for"]["n"] == 200 and shares["for"]["low"] < 0.5 < shares["for"]["high"]
    assert 0 < gap["low"] < 0.5 < gap["high"]
