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
# The stored releases had no slow model. These are the rows that one would have left.
MARKS = f"""
UPDATE training_schedule SET predicted = '7.240.random';
UPDATE training_packedanswers SET is_fast = 1;
INSERT INTO training_encoding (project_id, seconds_a_post, finished_at_stamp, milestone, renewed)
VALUES (1, 0.5, '{STAMP}.240.7.9.False', '{STAMP}[2, False, True, False, True]', '{STAMP}.31');
"""
FIRST_MARKS = f"""
INSERT INTO training_encoding (project_id, finished_at_stamp, milestone)
VALUES (1, '', '{STAMP}[2, False, 3, True]');
"""
FAST_ANSWERS = """
UPDATE training_predictedanswer SET unstacked = NULL, fast_probabilities = CASE id % 4
    WHEN 0 THEN probabilities WHEN 3 THEN NULL ELSE x'0000803e0000403f' END;
UPDATE training_predictedanswer SET unstacked = fast_probabilities WHERE id % 4 = 1;
UPDATE training_heldoutanswer SET fast_probabilities = CASE id % 2 WHEN 0 THEN probabilities END;
"""


def upgraded(folder, release, changes, *questions):
    with closing(sqlite3.connect(folder / "stanceloop.sqlite3")) as database:
        database.row_factory = sqlite3.Row
        database.executescript(lzma.decompress((HERE / release / DUMP).read_bytes()).decode())
        database.executescript(changes)
        run_apart(folder, "migrate")
        return [database.execute(question).fetchall() for question in questions]


def milestone(reading):
    return plan(replace(AT_REST, could_run_better=True, reading=reading)).marks.milestone


def test_the_schedules_marks_are_kept_so_that_no_work_is_repeated(tmp_path):
    [[row]] = upgraded(tmp_path, "1.1.1", MARKS, "SELECT * FROM training_schedule")
    expected = {"revision": 7, "parsed_posts": 240, "finished_posts": 113, "reading_stamp": STAMP}
    expected |= {"renewed_annotation": 31, "seconds_a_post": 0.5, "has_fast_answers": 1}
    assert dict(row).items() >= expected.items() and row["needs_reading"]
    assert row["milestone"] == milestone(Reading(50, 500, 500, True, True, True, False))


def test_the_first_releases_shorter_milestone_is_kept_too(tmp_path):
    [[row]] = upgraded(tmp_path, "1.0.0", FIRST_MARKS, "SELECT * FROM training_schedule")
    assert row["milestone"] == milestone(Reading(50, 130, 500, True, False, True, True))


def test_the_fast_models_answers_are_marked_stacked_or_not(tmp_path):
    tables = ("training_predictedanswer", "training_heldoutanswer")
    questions = (f"SELECT DISTINCT id % 4 FROM {it} WHERE is_fast ORDER BY 1" for it in tables)
    found = upgraded(tmp_path, "1.1.1", FAST_ANSWERS, *questions)
    assert [[rest for [rest] in rows] for rows in found] == [[0, 1], [0, 2]]
