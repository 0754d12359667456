"""How long people wait for key topics, a run and a refit, on a real server with SQLite.

python -m benchmarks.runs DATA [--posts N] [--labels N ...] [--only abortion|refits|waits]
"""

import argparse
import csv
import random
import sqlite3
import statistics
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings

from benchmarks.client import ScriptedAnnotator
from benchmarks.posts import synthetic_posts
from benchmarks.speed.ours import Stanceloop
from benchmarks.stack import running_stack, wait_for
from benchmarks.tables import Table

SLUG = "runs"
NEW_LABELS = 25  # between two runs, as a project has it by default
ROUNDS = 5
RANKS = "SELECT post_id, priority FROM labelling_queuerow WHERE reason = 'uncertain'"


class Reader(ScriptedAnnotator):
    """Gives a post's own stance four times in five, so that there are rules for the ILP."""

    stances: dict[str, str]

    def answers(self) -> dict[str, str]:
        assert self.card
        text = "".join(piece["text"] for piece in self.card["pieces"])
        side, chance = int(self.stances[text] == "against"), random.Random(text)
        return {
            it["key"]: it["values"][side] if chance.random() < 0.8 else chance.choice(it["values"])
            for it in self.card["questions"]
        }


def abortion(data: Path) -> Table:
    posts = data / "abortion.csv"
    with posts.open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    with running_stack("web", "quick", "bulk", "beat") as stack:
        ready = _seconds(partial(_upload, Stanceloop(stack), texts))
        for name in ("beat", "bulk", "quick", "web"):
            stack.stop(name)
        stack.manage("create_project", "abortion", data / "abortion.toml")
        stack.manage("import_posts", "abortion", posts)
        stack.manage("import_labels", "abortion", data / "abortion.labels.csv")
        trained = _seconds(partial(stack.manage, "train", "abortion", "--model", "crdd-both"))
    rows = [
        ["From the upload until it is ready to label", f"{ready:.1f}", "60"],
        ["`train --model crdd-both`, every prediction included", f"{trained:.1f}", "30"],
    ]
    return Table(f"abortion, {len(texts):,} posts", ["Step", "Seconds", "Goal"], rows)


def refits(size: int, labels: Sequence[int]) -> Table:
    stances = {text: stance for _, text, stance in synthetic_posts(size)}
    with running_stack("web", "quick", "bulk", "bulk-2", "beat") as stack:
        ours = Stanceloop(stack)
        ours.store(SLUG, stances)
        ours.wait_until_idle(SLUG)
        stack.stop("bulk-2")  # it only shortens the parsing
        reader = Reader(ours.admin, SLUG)
        reader.stances = stances
        reader.fetch()
        rows = []
        for before, count in zip([0, *labels], labels, strict=False):
            for steps in (count - before - NEW_LABELS, NEW_LABELS):
                for _ in range(steps):
                    reader.step()
                asked, seconds = _refit(ours)
            rows.append([f"{count:,}", *(f"{it:.1f}" for it in seconds)])
        ours.wait_until_idle(SLUG)
        last = max(_time(job, "finished_at") for job in _jobs(ours, "predict_posts"))
    rows[-1].append(f"{last - asked:.1f}")
    return Table(
        f"A `crdd-both` refit at {size:,} posts: seconds from the request (the goal is 10)",
        ["Labelled posts", "Live", "The head of the queue is in its new order", "All predicted"],
        [[*row, "–"][:4] for row in rows],
    )


def waits(size: int, labels: int) -> Table:
    """Nobody asks for these runs: the server notices the label, and has chosen the models."""
    stances = {text: stance for _, text, stance in synthetic_posts(size)}
    with running_stack("web", "quick", "bulk", "beat") as stack:
        ours = Stanceloop(stack)
        ours.store(SLUG, stances, annotators_per_post=1)
        stack.manage("shell", "-c", "Project.objects.update(retrain_every=0)")
        ours.wait_until_idle(SLUG)
        reader = Reader(ours.admin, SLUG)
        reader.stances = stances
        reader.fetch()
        first = labels - NEW_LABELS * (ROUNDS // 2)
        for _ in range(first - NEW_LABELS):
            reader.step()
        changes = f"retrain_every={NEW_LABELS}, selection='uncertain'"
        stack.manage("shell", "-c", f"Project.objects.update({changes})")
        wait_for(lambda: _jobs(ours, "predict_posts"), "the first run", 900)
        seconds = [_wait_for_order(ours, reader) for _ in range(ROUNDS)]
        code = "print(*(it['model'] for it in Run.objects.get(is_live=True).scores.values()))"
        models = stack.manage("shell", "-v", "0", "-c", code).strip()
    rows = [[f"{first + n * NEW_LABELS:,}", f"{it:.2f}"] for n, it in enumerate(seconds)]
    return Table(
        f"From the last new label to a new order, at {size:,} posts ({models})",
        ["Labelled posts", "Seconds"],
        [*rows, ["Median", f"{statistics.median(seconds):.2f}"]],
    )


def _wait_for_order(ours: Stanceloop, reader: Reader) -> float:
    ours.wait_until_idle(SLUG)
    for _ in range(NEW_LABELS - 1):
        reader.step()
    time.sleep(random.uniform(2, 5))  # or the last label would keep step with the periodic tasks
    ours.wait_until_idle(SLUG)
    with closing(sqlite3.connect(ours.stack.folder / "data" / "stanceloop.sqlite3")) as database:
        before, start = set(database.execute(RANKS)), time.perf_counter()
        reader.step()
        while set(database.execute(RANKS)) <= before:
            if time.perf_counter() - start > 900:
                raise TimeoutError("The queue was never reordered.")
            time.sleep(0.02)
        return time.perf_counter() - start


def _upload(ours: Stanceloop, texts: Sequence[str]) -> None:
    ours.store(SLUG, texts)
    wait_for(lambda: ours.api(f"projects/{SLUG}/")["progress"]["is_open"], "key topics", 900)


def _refit(ours: Stanceloop) -> tuple[float, list[float]]:
    """When it was asked for, and how long until the run and then the ranking were done."""
    run = ours.api(f"projects/{SLUG}/runs/", {"model": "crdd-both"})

    def ranking() -> dict[str, Any] | None:
        done = _jobs(ours, "plan_predictions")
        return next((job for job in done if job["id"] > run["id"]), None)

    wait_for(ranking, "the run", 900)
    asked = _time(run, "created_at")
    ends = [ours.api(f"projects/{SLUG}/jobs/{run['id']}/"), ranking()]
    return asked, [_time(job, "finished_at") - asked for job in ends]


def _jobs(ours: Stanceloop, kind: str) -> list[dict[str, Any]]:
    return ours.api(f"projects/{SLUG}/jobs/?kind={kind}&status=done&limit=1000")["results"]


def _time(job: Any, field: str) -> float:
    return datetime.fromisoformat(job[field]).timestamp()


def _seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the abortion corpus")
    parser.add_argument("--posts", type=int, default=10_000)
    parser.add_argument("--labels", type=int, nargs="+", default=[100, 300, 1000], help="rising")
    parser.add_argument("--only", choices=["abortion", "refits", "waits"])

    options = parser.parse_args()
    settings.configure()  # for Django's encoder of uploads
    if options.only in (None, "abortion"):
        print(abortion(options.data), flush=True)
    if options.only in (None, "refits"):
        print(refits(options.posts, options.labels), flush=True)
    if options.only in (None, "waits"):
        print(waits(options.posts, options.labels[-1]))
