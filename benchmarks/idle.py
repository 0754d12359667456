"""What a server costs while nobody uses it: `python -m benchmarks.idle`. Linux only."""

import time
from pathlib import Path

from benchmarks.stack import Stack, running_stack
from benchmarks.tables import Table

SETTLE, SECONDS = 25, 60
OPEN_PROJECT = """
from annotator.labelling.models import Queue
from annotator.projects.creating import create_project
from ml.scheme_file import check_scheme
project = create_project("idle", check_scheme({"title": "Idle", "tags": {"joke": "It jokes."}}))
Queue.objects.create(project=project, is_open=True)
"""


def used(stack: Stack) -> dict[int, tuple[float, int]]:
    """Each process's seconds of CPU, and the bytes that it has had written to disk."""
    found = {}
    for pid in stack.process_ids("serve"):
        threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
        seconds = sum(int(it.read_text().split()[0]) for it in threads) / 1e9
        counts = dict(it.split(": ") for it in Path(f"/proc/{pid}/io").read_text().splitlines())
        found[pid] = seconds, int(counts["write_bytes"])
    return found


def main() -> None:
    with running_stack("serve") as stack:
        stack.manage("shell", "--no-imports", "-c", OPEN_PROJECT)
        time.sleep(SETTLE)
        before = used(stack)
        time.sleep(SECONDS)
        spent = {
            str(pid): (seconds - before[pid][0], written - before[pid][1])
            for pid, (seconds, written) in used(stack).items()
        }
    spent["All"] = sum(it[0] for it in spent.values()), sum(it[1] for it in spent.values())
    rows = [
        [pid, f"{cpu / SECONDS:.2%}", f"{size / 1e6:.2f}"] for pid, (cpu, size) in spent.items()
    ]
    print(Table("An idle minute", ["Process", "Share of a core", "MB written"], rows))


if __name__ == "__main__":
    main()
