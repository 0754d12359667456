"""Memory in use, and parsing on one worker and on two. Linux only."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.posts import synthetic_posts
from benchmarks.speed.ours import Stanceloop
from benchmarks.stack import running_stack
from benchmarks.tables import Table

PARSED = 2400


def megabytes(group: int, measure: str) -> list[float]:
    """`Pss` or `Rss` of each process in a group."""
    sizes = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(ProcessLookupError, FileNotFoundError):
            if os.getpgid(int(folder.name)) == group:
                rollup = (folder / "smaps_rollup").read_text()
                sizes += [int(kb) / 1024 for kb in re.findall(rf"^{measure}: +(\d+)", rollup, re.M)]
    return sizes


def parsing(team: bool) -> Table:
    """A first small import has each worker load spaCy before the clock starts."""
    rates = []
    for workers in (["bulk"], ["bulk", "bulk-2"]):
        with running_stack("web", "quick", "beat", *workers, team=team) as stack:
            ours = Stanceloop(stack)
            for seed, count in enumerate([400, PARSED]):
                ours.store(
                    f"parse-{seed}", (text for _, text, _ in synthetic_posts(count, seed=seed))
                )
                start = time.perf_counter()
                while ours.is_busy(f"parse-{seed}"):
                    time.sleep(1)
            rates.append(PARSED / (time.perf_counter() - start))
    rows = [[str(n), f"{rate:.1f}", f"{rate / rates[0]:.2f}"] for n, rate in enumerate(rates, 1)]
    return Table(f"Parsing {PARSED:,} posts", ["Workers", "Posts a second", "Against one"], rows)
