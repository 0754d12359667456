"""A release's strings become the schedule's fields."""

import lzma
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from annotator.learning.schedule.rules import Reading, plan
from tests.learning.schedule.test_rules import AT_REST
from tests.release.make_fixtures import HERE, run_apart
from tests.release.snapshots import DUMP

STAMP = "a1" * 16


@pytest.mark.slow
def test_the_marks_are_kept_so_that_no_work_is_repeated(tmp_path):
    with closing(sqlite3.connect(tmp_path / "stanceloop.sqlite3")) as database:
        database.row_factory = sqlite3.Row
        database.executescript(lzma.decompress((HERE / "1.1.1" / DUMP).read_bytes()).decode())
        with database:
            database.execute("UPDATE training_schedule SET predicted = '7.240.random'")
            database.execute("UPDATE training_packedanswers SET is_fast = 1")
            database.execute(
                "INSERT INTO training_encoding (project_id, seconds_a_post, finished_at_stamp, "
                "milestone, renewed) VALUES (1, 0.5, ?, ?, ?)",
                [f"{STAMP}.240.7.9.False", f"{STAMP}[2, False, True, False, True]", f"{STAMP}.31"],
            )
        run_apart(tmp_path, "migrate")
        row = dict(database.execute("SELECT * FROM training_schedule").fetchone())
    reading = Reading(50, 500, 500, True, True, True, has_random_sample=False)
    same = plan(replace(AT_REST, could_run_better=True, reading=reading)).marks.milestone
    expected = {"revision": 7, "parsed_posts": 240, "finished_posts": 113, "reading_stamp": STAMP}
    expected |= {"milestone": same, "renewed_annotation": 31, "seconds_a_post": 0.5}
    assert row.items() >= (expected | {"has_fast_answers": 1, "needs_reading": 1}).items()
