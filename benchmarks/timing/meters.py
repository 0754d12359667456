"""Time, memory and waits for the write lock, of this process and all that it has started."""

import fcntl
import os
import re
import sqlite3
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psycopg

Cost = dict[str, float]
LOCK_EVERY, MEMORY_EVERY = 0.05, 3  # seconds


def _family() -> dict[int, float]:
    """Each process's processor seconds, with those of its children that have ended."""
    children, seconds = defaultdict(list), {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            pid, fields = int(path.parent.name), path.read_text().rpartition(")")[2].split()
            children[int(fields[1])].append(pid)
            seconds[pid] = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    family = [os.getpid()]
    for pid in family:
        family += children[pid]
    return {pid: seconds[pid] for pid in family}


def stopwatch() -> Callable[[], Cost]:
    """Call the result for the seconds so far."""
    processor, clock = sum(_family().values()), time.perf_counter()
    return lambda: {
        "clock": time.perf_counter() - clock,
        "processor": sum(_family().values()) - processor,
    }


def timed(work: Callable[[], object], times: int = 1) -> Cost:
    so_far = stopwatch()
    for _ in range(times):
        work()
    return {name: seconds / times for name, seconds in so_far().items()}


def gigabytes() -> float:
    """The proportional set size of the processes that this one has started."""
    kilobytes = 0
    for pid in _family().keys() - {os.getpid()}:
        with suppress(OSError):
            rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
            kilobytes += sum(map(int, re.findall(r"^Pss: +(\d+)", rollup, re.M)))
    return kilobytes * 1024 / 1e9


@dataclass
class Peaks:
    gigabytes: float = 0
    # The longest wait for the write lock, by the jobs that were running.
    locked: dict[str, float] = field(default_factory=dict)

    @property
    def longest_lock(self) -> float:
        return max(self.locked.values(), default=0)


@contextmanager
def _writer(database: Path | str) -> Iterator[tuple[Any, Callable[[], object]]]:
    """A connection to SQLite's file or PostgreSQL's address, and what takes and frees the lock."""
    if isinstance(database, str):
        with psycopg.connect(database, autocommit=True) as team:
            team.execute("SET synchronous_commit = off")
            yield team, lambda: team.execute("SELECT 1 FROM labelling_queue FOR NO KEY UPDATE")
        return

    def take_lock() -> None:
        fcntl.flock(folder, fcntl.LOCK_EX)
        other.execute("BEGIN IMMEDIATE").execute("ROLLBACK")
        fcntl.flock(folder, fcntl.LOCK_UN)

    with closing(sqlite3.connect(database, timeout=600, isolation_level=None)) as other:
        folder = os.open(database.parent, os.O_RDONLY)
        yield other, take_lock
        os.close(folder)


@contextmanager
def watching(database: Path | str | None, memory: bool = True) -> Iterator[Peaks]:
    """Meanwhile, another writer keeps asking for the lock, as an annotator's save does."""
    peaks, ended = Peaks(), threading.Event()

    def watch_memory() -> None:
        while not ended.wait(MEMORY_EVERY):
            peaks.gigabytes = max(peaks.gigabytes, gigabytes())

    def watch_lock(database: Path | str) -> None:
        with _writer(database) as (other, take_lock):
            while not ended.wait(LOCK_EVERY):
                running = other.execute("SELECT kind FROM jobs_job WHERE status = 'running'")
                jobs, asked = ", ".join(sorted(kind for (kind,) in running)), time.monotonic()
                take_lock()
                peaks.locked[jobs] = max(peaks.locked.get(jobs, 0), time.monotonic() - asked)

    with ThreadPoolExecutor() as pool:
        watchers = [pool.submit(watch_memory)] if memory else []
        watchers += [pool.submit(watch_lock, database)] if database else []
        try:
            yield peaks
        finally:
            ended.set()
        for watcher in watchers:
            watcher.result()
