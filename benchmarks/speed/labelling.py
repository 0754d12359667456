"""Submitting a post and fetching the next: alone, in a crowd, and during a run."""

import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

from benchmarks.client import HttpError
from benchmarks.speed.cast import PEOPLE, Contender, Worker
from benchmarks.speed.ours import Stanceloop
from benchmarks.tables import Table

ROUNDS, STEPS = 10, 10
CROWD_SECONDS = 20


def timed_step(worker: Worker) -> float:
    start = time.perf_counter()
    worker.step()
    return 1000 * (time.perf_counter() - start)


def p95(times: Sequence[float]) -> float:
    return quantiles(times, n=20)[-1]


def steps(contenders: Mapping[int, Sequence[Contender]]) -> Table:
    """Contenders take turns, so that a noisy minute falls on all of them."""
    entries = [(size, each) for size, own in contenders.items() for each in own]
    workers = [each.worker(PEOPLE[number]) for number, (_, each) in enumerate(entries)]
    times: list[list[float]] = [[] for _ in entries]
    for worker in workers:
        worker.fetch()
        for _ in range(3):
            worker.step()
    for _ in range(ROUNDS):
        for worker, own in zip(workers, times, strict=True):
            own += [timed_step(worker) for _ in range(STEPS)]
    rows = [
        [f"{size:,}", each.name, f"{median(own):.1f}", f"{p95(own):.1f}", f"{ratio:.2f}"]
        for (size, each), own in zip(entries, times, strict=True)
        for ratio in [median(own) / median(times[0])]
    ]
    header = ["Posts", "Tool", "Median, ms", "95%, ms", "Median against the first row"]
    return Table("Submit and fetch next", header, rows)


def crowd(size: int, contenders: Sequence[Contender]) -> Table:
    rows = []
    for contender in contenders:
        contender.over_overlap()
        workers = [contender.worker(person) for person in PEOPLE]
        for worker in workers:
            worker.fetch()
        start = time.perf_counter()
        with ThreadPoolExecutor(len(workers)) as pool:
            counts = list(pool.map(_keep_working, workers))
        done, errors = map(sum, zip(*counts, strict=True))
        rate = done / (time.perf_counter() - start)
        rows.append([contender.name, f"{rate:.1f}", str(errors), str(contender.over_overlap())])
    header = ["Tool", "Posts a second", "Errors", "Posts over their overlap"]
    return Table(f"{len(PEOPLE)} annotators at once, {size:,} posts", header, rows)


def _keep_working(worker: Worker) -> tuple[int, int]:
    done = errors = 0
    end = time.perf_counter() + CROWD_SECONDS
    while time.perf_counter() < end:
        try:
            worker.step()
            done += 1
        except HttpError:
            errors += 1
    return done, errors


def during_run(ours: Stanceloop, slug: str, size: int) -> Table:
    """Five steps a second, with idle workers and then through the first minute of a run."""
    worker = ours.contender(slug).worker(PEOPLE[-1])
    worker.fetch()

    def paced_steps(count: int) -> list[float]:
        times = []
        for _ in range(count):
            time.sleep(0.2)
            times.append(timed_step(worker))
        return times

    idle, busy = paced_steps(100), list[float]()
    ours.api(f"projects/{slug}/runs/", {"model": "crdd-both"})
    while len(busy) < 300 and (not busy or ours.is_busy(slug)):
        busy += paced_steps(20)
    rows = [
        [name, str(len(times)), f"{median(times):.1f}", f"{p95(times):.1f}"]
        for name, times in {"Idle": idle, "Training and predicting": busy}.items()
    ]
    header = ["Workers", "Steps", "Median, ms", "95%, ms"]
    return Table(f"Submitting during a run, {size:,} posts", header, rows)
