"""What each release wrote still opens, and holds all that it held."""

import json
import lzma
import os
import re
import sqlite3
from contextlib import closing
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg
import pytest

from annotator.files.archive.format import TABLES
from annotator.files.imports.importing import restore_file
from annotator.labelling.rounds import all_rounds
from annotator.labelling.versions import list_versions
from tests.release.make_fixtures import HERE, run_apart
from tests.release.snapshots import ARCHIVE, DUMP, EXPECTED, study


@pytest.fixture(params=sorted(path.parent.name for path in HERE.glob(f"*/{EXPECTED}")))
def release(request):
    return HERE / request.param


@pytest.fixture
def expected(release):
    expected = json.loads(lzma.decompress((release / EXPECTED).read_bytes()))
    for row in expected["study"]["rows"]["annotations"]:
        if row.pop("is_tie_break", False):
            row["purpose"] = "tie-break"
    return expected


def assert_holds(found, expected, where=""):
    """A later release may add keys and columns, and may change nothing that was there."""
    if isinstance(expected, dict):
        assert expected.keys() <= found.keys(), where
        for key, value in expected.items():
            assert_holds(found[key], value, f"{where}/{key}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for place, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{where}/{place}")
    elif found != expected:
        assert found == pytest.approx(expected, abs=1e-5), where


def test_the_archive_is_restored_with_everything(db, release, expected):
    project = restore_file(release / ARCHIVE, "restored").project
    rows = expected["study"]["rows"]
    assert all(rows.get(table.name, True) for table in TABLES if not table.is_optional)
    assert_holds(study(project), expected["study"])
    if release.name < "2":
        assert set(project.annotations.values_list("round", "version")) == {(0, 1)}
        assert len(all_rounds(project)) == len(list_versions(project)) == 1


@pytest.fixture
def database_url(release, tmp_path):
    """Loads a release's dump, into the kind of database that the other tests use."""
    path = tmp_path / "stanceloop.sqlite3"
    with closing(sqlite3.connect(path)) as database:
        database.executescript(lzma.decompress((release / DUMP).read_bytes()).decode())
    if not (server := os.environ.get("TEST_DATABASE_URL")):
        return ""
    name = f"release_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    url = urlsplit(server)._replace(path=name).geturl()
    run_apart(tmp_path, "copy_into_postgres", str(path), database_url=url)
    return url


@pytest.mark.database
def test_the_database_migrates_with_everything_and_its_model_predicts(
    release, database_url, expected, tmp_path
):
    found = json.loads(run_apart(tmp_path, "upgrade", database_url=database_url))
    # Estimates are not stored, and a later release counts more of the labels for them.
    for question, shares in expected.pop("shares").items():
        for value, then in shares.items():
            now = found["shares"][question][value]
            assert now["n"] >= then["n"]
            if then["low"] is not None and (now["basis"] != "partial" or now["n"] > 1):
                assert then["low"] <= now["share"] <= then["high"]
    if release.name < "2":
        report = json.dumps(expected["report"])
        expected["report"] = json.loads(re.sub(r'"kind(s?)":', r'"group\1":', report))
        assert not expected["tables"].pop("training.Encoding")  # the schedule has its fields now
        expected["tables"]["training.PredictedPost"] = expected["tables"].pop("training.Prediction")
        expected["eight_bits"] = False  # or its stored outputs would go unused
    assert_holds(found, expected)
    assert_holds(found["predicted_again"], expected["predictions"])
