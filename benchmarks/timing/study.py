"""A whole study on `serve`, from the first start to an estimate that uses every prediction."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks.timing.meters import Cost, stopwatch, timed, watching
from benchmarks.timing.server import PAGE, Server

STEPS = 200  # by each of the two people, with no pause
STORED, OPEN = "The posts are stored", "Labelling opens"
LABELLED, RESULT, MODEL = f"{2 * STEPS} labels are saved", "The first interval", "The first model"
QUEUED, PREDICTED = "Every post is in the queue", "The estimate uses every prediction"


def start(server: Server, models: str) -> Cost:
    """The cost of the first start, until the sign-in page is there."""
    cost = timed(lambda: server.stack.start("serve"))
    server.set_up(models)
    _ = server.readers, server.token
    return cost


def open_project(server: Server, door: str, file: Path, clock: Callable[[], Cost]) -> dict:
    server.upload(door, file)
    times = {STORED: clock()}
    server.wait_for(lambda: server.rows("SELECT 1 FROM labelling_queue WHERE is_open"))
    server.readers[0].fetch()
    assert server.readers[0].card
    return times | {OPEN: clock()}


def whole_study(server: Server, file: Path, size: int, models: str) -> dict[str, Any]:
    """Times count from the start of the upload. `models` is a preset, or empty for the default."""
    started = start(server, models)
    with watching(server.database) as peaks:
        clock = stopwatch()
        times = open_project(server, PAGE, file, clock)
        awaited = _milestones(server, size)

        def has_all() -> bool:
            for name in [name for name in awaited if name not in times and awaited[name]()]:
                times[name] = clock()
                print(f"{name}: {times[name]['clock']:.1f} s", flush=True)
            return awaited.keys() <= times.keys()

        server.readers[1].fetch()
        for step in range(STEPS):
            for reader in server.readers:
                reader.step()
            if step % 10 == 0:
                has_all()
        times[LABELLED] = clock()
        server.wait_for(has_all)
    return {"start": started, "times": times, **asdict(peaks)}


def _milestones(server: Server, size: int) -> dict[str, Callable[[], object]]:
    def has_interval() -> bool:
        return json.loads(server.api("shares/"))["stance"]["for"]["low"] is not None

    parsed = f"SELECT 1 FROM corpus_frequency WHERE posts = {size}"
    packed = f"SELECT 1 FROM training_packedanswers WHERE is_whole AND posts = {size}"
    return {
        RESULT: has_interval,
        MODEL: lambda: server.rows("SELECT 1 FROM training_run WHERE is_live"),
        QUEUED: lambda: server.rows(parsed),
        PREDICTED: lambda: server.rows(packed) and has_interval(),
    }
