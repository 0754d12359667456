"""Memory in use. Linux only."""

import os
import re
from contextlib import suppress
from pathlib import Path


def megabytes(group: int, measure: str) -> list[float]:
    """`Pss` or `Rss` of each process in a group."""
    sizes = []
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(ProcessLookupError, FileNotFoundError):
            if os.getpgid(int(folder.name)) == group:
                rollup = (folder / "smaps_rollup").read_text()
                sizes += [int(kb) / 1024 for kb in re.findall(rf"^{measure}: +(\d+)", rollup, re.M)]
    return sizes
