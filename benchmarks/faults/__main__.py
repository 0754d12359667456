"""python -m benchmarks.faults [--rounds N] [--seed N] [--size sqlite|postgres]"""

import argparse
import json
import sys
import time
from pathlib import Path

from benchmarks.client import Session
from benchmarks.faults.rounds import Round
from benchmarks.faults.server import Server
from benchmarks.stack import MANAGE, Stack, running_stack
from benchmarks.tables import Table

SIZES = {"sqlite": ["serve"], "postgres": ["web", "quick", "bulk", "beat"]}
ENVIRONMENT = {
    # Short, so that a round is short, and so that holds end while the server is down.
    "STANCELOOP_JOB_LOST_SECONDS": "10",
    "STANCELOOP_HOLD_SECONDS": "15",
    "PYTHONPATH": str(Path(MANAGE[1]).parent),
}
HEADER = ["Size", "Rounds", "Kills", "Saves", "Requests sent again", "Jobs tried again", "Breaches"]


def play(stack: Stack, size: str, seeds: range) -> list[str]:
    script = f"from benchmarks.faults.cast import print_cast; print_cast({seeds})"
    token, cookies = json.loads(stack.manage("shell", "--no-imports", "-c", script))
    server = Server(stack, token)
    for name in SIZES[size]:
        stack.start(name)
    sessions = {name: Session(stack.url, "stanceloop_csrf", keep_alive=False) for name in cookies}
    for name, session in sessions.items():
        session.cookies = cookies[name]
        session.get("/")  # for its CSRF cookie
    rounds = [Round(server, sessions, seed) for seed in seeds]
    for seed, each in zip(seeds, rounds, strict=True):
        started = time.monotonic()
        each.play()
        work, seconds = each.team.work, time.monotonic() - started
        summary = f"killed {', '.join(each.kills)}; {len(work.saved)} saves; {seconds:.0f} s"
        print(f"{size}, seed {seed}: {summary}", *each.breaches, sep="\n  ", file=sys.stderr)
    [(retried,)] = server.rows("SELECT COUNT(*) FROM jobs_job WHERE attempts > 1")
    for count, kind, cause in server.rows(
        "SELECT COUNT(*), kind, cause FROM jobs_job WHERE status = 'failed' GROUP BY kind, cause"
    ):
        print(f"{size}: {count} × {kind} failed: {cause}", file=sys.stderr)
    figures = [
        len(rounds),
        sum(each.kills.total() for each in rounds),
        sum(len(each.team.work.saved) for each in rounds),
        sum(each.team.work.resent for each in rounds),
        retried,
        sum(len(each.breaches) for each in rounds),
    ]
    return [size, *(f"{figure:,}" for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Kill each part of a server while people label.")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="of the first round")
    parser.add_argument("--size", choices=SIZES, help="both by default")
    options = parser.parse_args()
    rows = []
    for size in [options.size] if options.size else SIZES:
        with running_stack(team=size == "postgres", environment=ENVIRONMENT) as stack:
            try:
                rows.append(play(stack, size, range(options.seed, options.seed + options.rounds)))
            except Exception:
                for log in stack.folder.glob("*.log"):
                    print(f"--- {log.name}\n{log.read_text()[-3000:]}", file=sys.stderr)
                raise
    print(Table("Faults", HEADER, rows))
    sys.exit(any(row[-1] != "0" for row in rows))


if __name__ == "__main__":
    main()
