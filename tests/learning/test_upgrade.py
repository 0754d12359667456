"""What the migrations work out from a release's rows."""

import lzma
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from annotator.learning.schedule.rules import Reading, plan
from tests.learning.schedule.test_rules import AT_REST
from tests.release.make_fixtures import HERE, run_apart
from tests.release.snapshots import DUMP

pytestmark = pytest.mark.slow

STAMP = "a1" * 16
# The stored release had no slow model. These are the rows that one would have left.
WITH_A_SLOW_MODEL = f"""
UPDATE training_schedule SET predicted = '7.240.random';
UPDATE training_packedanswers SET is_fast = 1;
INSERT INTO training_encoding (project_id, seconds_a_post, finished_at_stamp, milestone, renewed)
VALUES (1, 0.5, '{STAMP}.240.7.9.False', '{STAMP}[2, False, True, False, True]', '{STAMP}.31');
UPDATE training_predictedanswer SET unstacked = NULL, fast_probabilities = CASE id % 4
    WHEN 0 THEN probabilities WHEN 3 THEN NULL ELSE x'0000803e0000403f' END;
UPDATE training_predictedanswer SET unstacked = fast_probabilities WHERE id % 4 = 1;
UPDATE training_heldoutanswer SET fast_probabilities = CASE id % 2 WHEN 0 THEN probabilities END;
"""


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgraded")
    with closing(sqlite3.connect(folder / "stanceloop.sqlite3")) as database:
        database.row_factory = sqlite3.Row
        database.executescript(lzma.decompress((HERE / "1.1.1" / DUMP).read_bytes()).decode())
        database.executescript(WITH_A_SLOW_MODEL)
        run_apart(folder, "migrate")
        yield database


def test_the_schedules_marks_are_kept_so_that_no_work_is_repeated(upgraded):
    row = dict(upgraded.execute("SELECT * FROM training_schedule").fetchone())
    reading = Reading(50, 500, 500, True, True, True, has_random_sample=False)
    same = plan(replace(AT_REST, could_run_better=True, reading=reading)).marks.milestone
    expected = {"revision": 7, "parsed_posts": 240, "finished_posts": 113, "reading_stamp": STAMP}
    expected |= {"milestone": same, "renewed_annotation": 31, "seconds_a_post": 0.5}
    assert row.items() >= (expected | {"has_fast_answers": 1, "needs_reading": 1}).items()


@pytest.mark.parametrize(("table", "fast"), [("predicted", {0, 1}), ("heldout", {0, 2})])
def test_the_fast_models_answers_are_marked_stacked_or_not(upgraded, table, fast):
    rows = upgraded.execute(f"SELECT DISTINCT id % 4, is_fast FROM training_{table}answer")
    assert set(map(tuple, rows)) == {(rest, rest in fast) for rest in range(4)}
