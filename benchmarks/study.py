"""The processor time of a whole study on synthetic posts, and of a refit, in one process.

python -m benchmarks.study FOLDER whole [--posts N]
python -m benchmarks.study FOLDER refit [--labels N] [--model NAME]

`refit` goes on with the project that `whole` left in FOLDER.
"""

import argparse
import csv
import io
import os
import random
import resource
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import django
from django.core.management import call_command
from django.db import connection

from benchmarks.posts import synthetic_posts, write_posts
from benchmarks.tables import Table

SLUG = "study"
SCHEME = """title = "Study"
annotators_per_post = 1
[stance]
for = "The author likes the plan."
against = "The author dislikes the plan."
[topics]
top = 5
"""
FIRST_LABELS = 100
NEW_LABELS = 25
# The first statement that starts like this ends a step.
RANKED = "UPDATE labelling_queuerow SET priority"
LIVE = 'UPDATE "training_run" SET "is_live"'


def whole(folder: Path, size: int) -> Table:
    (folder / "scheme.toml").write_text(SCHEME)
    _manage("migrate")
    _manage("create_project", SLUG, folder / "scheme.toml")
    posts = write_posts(folder / "posts.csv", size)
    with _stopwatch() as imported:
        _manage("import_posts", SLUG, posts)
    _label(folder, FIRST_LABELS)
    with _stopwatch() as trained:
        _manage("train", SLUG, "--model", "entail")
    with _stopwatch() as estimated:
        _manage("shares", SLUG, "--json")
    steps = {
        "Upload and key topics": imported["end"],
        "The slow model's sample, and the run": trained[LIVE],
        "Every prediction": trained["end"] - trained[LIVE],
        "Shares": estimated["end"],
    }
    steps["In all"] = sum(steps.values())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2
    rows = [[step, f"{seconds:.1f}"] for step, seconds in steps.items()]
    return Table(f"{size:,} posts, {peak:.2f} GB at most", ["Step", "Processor seconds"], rows)


def refit(folder: Path, labels: int, model: str) -> Table:
    """The first run makes the choice of model, and warms the process as a worker's last run has."""
    from annotator.projects.models import Project

    Project.objects.update(selection="uncertain")
    for count in (labels - NEW_LABELS, labels):
        _label(folder, count)
        with _stopwatch() as times:
            _manage("train", SLUG, "--model", model)
    steps = {"The queue has a new order": times[RANKED], "The run is live": times[LIVE]}
    rows = [[step, f"{seconds:.2f}"] for step, seconds in steps.items()]
    return Table(f"A refit of {model} at {labels:,} labels", ["Step", "Processor seconds"], rows)


def _label(folder: Path, count: int) -> None:
    """Label the first posts in the random order, truly four times in five."""
    from annotator.labelling.questions import post_questions
    from annotator.projects.models import Project

    project = Project.objects.get(slug=SLUG)
    stances = {key: stance for key, _, stance in synthetic_posts(project.posts.count())}
    labelled = set(project.annotations.values_list("post", flat=True))
    first = project.posts.select_related("topics").order_by("draw")[:count]
    if not (posts := [post for post in first if post.pk not in labelled]):
        return
    path = folder / f"labels-{count}.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "annotator", "question", "value"])
        for post, questions in zip(posts, post_questions(project, posts), strict=True):
            chance, side = random.Random(post.key), int(stances[post.key] == "against")
            for asked in questions:
                values = project.values(asked.question.kind)
                value = values[side] if chance.random() < 0.8 else chance.choice(values)
                writer.writerow([post.key, "ann", asked.key, value])
    _manage("import_labels", SLUG, path)


@contextmanager
def _stopwatch() -> Iterator[dict[str, float]]:
    """Processor seconds until the end, and until each of the statements above."""
    start, times = time.process_time(), dict[str, float]()

    def note(execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        for mark in filter(sql.startswith, (RANKED, LIVE)):
            times.setdefault(mark, time.process_time() - start)
        return execute(sql, *arguments)

    with connection.execute_wrapper(note):
        yield times
    times["end"] = time.process_time() - start


def _manage(*arguments: object) -> None:
    call_command(*map(str, arguments), stdout=io.StringIO())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("part", choices=["whole", "refit"])
    parser.add_argument("--posts", type=int, default=100_000)
    parser.add_argument("--labels", type=int, default=1000)
    parser.add_argument("--model", default="crdd-both")
    options = parser.parse_args()
    folder = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    os.environ["STANCELOOP_DATA"] = str(folder / "data")
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()
    if options.part == "whole":
        print(whole(folder, options.posts))
    else:
        print(refit(folder, options.labels, options.model))


if __name__ == "__main__":
    main()
