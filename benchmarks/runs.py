"""How long a new label takes to reorder the queue, on a real server with SQLite.

python -m benchmarks.runs [--posts N] [--labels N]
"""

import argparse
import random
import sqlite3
import statistics
import time
from contextlib import closing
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


def _jobs(ours: Stanceloop, kind: str) -> list[dict[str, Any]]:
    return ours.api(f"projects/{SLUG}/jobs/?kind={kind}&status=done&limit=1000")["results"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=2_000)
    parser.add_argument("--labels", type=int, default=1000)
    options = parser.parse_args()
    settings.configure()  # for Django's encoder of uploads
    print(waits(options.posts, options.labels))
