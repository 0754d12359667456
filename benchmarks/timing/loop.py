"""From the 25th new label to new chances, in a study that `make bench-timing` has left on SQLite.

python -m benchmarks.timing.loop FOLDER [--labels 1000]

The study compares groups of unequal size, since the tweets alone would leave the chances equal.
"""

import argparse
import random
import sys
import time
from pathlib import Path

from django.conf import settings

from benchmarks.tables import Table
from benchmarks.timing.meters import stopwatch
from benchmarks.timing.server import SETTLE, Server, stopped_server

ROUNDS = 3
FINISHED = "SELECT COUNT(*) FROM labelling_queuerow WHERE missing = 0"
AIMED_AT = "SELECT aimed_posts + retrain_every FROM training_schedule, projects_project"
PACKED = "SELECT 1 FROM training_run, training_schedule WHERE is_live AND id = packed_run"
# Each of these rises at one step of the loop.
STEPS = {
    "New chances": "SELECT MAX(id) FROM labelling_aimpart",
    "The run is live": "SELECT id FROM training_run WHERE is_live",
    "It has predicted every post": "SELECT COALESCE(packed_run, 0) FROM training_schedule",
}


def label_until(server: Server, finished: int) -> None:
    while server.rows(FINISHED)[0][0] < finished:
        random.choice(server.readers).step()


def one_round(server: Server) -> list[float]:
    """Nobody asks for any of it: the server notices the label. The encoder goes on reading."""
    server.wait_until_idle("train")
    server.wait_for(lambda: server.rows(PACKED))
    [(due,)] = server.rows(AIMED_AT)
    label_until(server, due - 1)
    time.sleep(SETTLE)
    assert server.rows("SELECT 1 FROM labelling_aimpart"), "The chances stayed equal."
    before = [server.rows(it)[0] for it in STEPS.values()]
    label_until(server, due)
    clock, seconds = stopwatch(), []
    for step, then in zip(STEPS.values(), before, strict=True):
        server.wait_for(lambda step=step, then=then: server.rows(step)[0] > then)  # type: ignore[misc]
        seconds.append(clock()["clock"])
    print(*seconds, file=sys.stderr)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--labels", type=int, default=1000)
    options = parser.parse_args()
    settings.configure()
    with stopped_server(options.folder.absolute(), team=False) as server:
        server.start_at_rest()
        server.readers[0].fetch()
        label_until(server, options.labels)
        server.rows(
            "UPDATE projects_project "
            "SET retrain_every = 25, encoding_paused = false, focus_by = 'likes'"
        )
        time.sleep(SETTLE)
        rows = [[f"{it:.1f}" for it in one_round(server)] for _ in range(ROUNDS)]
        [(scores,)] = server.rows("SELECT scores FROM training_run WHERE is_live")
    print(Table(f"Seconds from the last label; the run: {scores}", list(STEPS), rows))


if __name__ == "__main__":
    main()
