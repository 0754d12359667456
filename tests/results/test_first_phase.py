"""Estimates while the slow model has read only a part of the corpus."""

import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from annotator.learning.models import PackedAnswers
from annotator.results.report.document import study_methods
from tests.factories import make_project, question_for
from tests.learning.corpora import store_posts
from tests.results.conftest import label_at_random, run
from tests.results.figures import shares_document

POSTS, SAMPLED = 800, 60
IS_FOR = np.random.default_rng(0).random(POSTS) < 0.5


@pytest.fixture
def project(db):
    project = make_project(topics=None)
    posts = store_posts(project, POSTS, {"party": ["left", "right"]})
    label_at_random(project, posts[:SAMPLED], np.where(IS_FOR, "for", "against")[:SAMPLED].tolist())
    return project


def read(project, up_to_lot, also=False):
    """The slow model is nearly always right, and its student says 90% `for` of every post."""
    ids, lots = np.array(project.posts.order_by("id").values_list("id", "draw")).T
    pack = PackedAnswers(question=question_for(project, "stance"), values=["for", "against"])
    pack.posts, pack.answered_by, pack.is_whole, pack.is_fast = POSTS, {}, True, True
    records = np.zeros(POSTS, pack.record)
    records["post"], records["fast_probabilities"] = ids, [0.9, 0.1]
    records["is_fast"] = ~((lots < up_to_lot) | (np.arange(POSTS) < SAMPLED) | also)
    records["probabilities"] = np.where(IS_FOR[:, None], [0.95, 0.05], [0.05, 0.95])
    records["probabilities"][records["is_fast"]] = [0.9, 0.1]
    pack.content = records.tobytes()
    pack.save()
    return shares_document(project)["stance"]["for"]


def test_the_slow_models_random_sample_narrows_the_interval(project):
    early, later = read(project, 0.02), read(project, 0.5)
    assert (early["basis"], later["basis"]) == ("sample", "assisted")
    assert later["high"] - later["low"] < 0.6 * (early["high"] - early["low"])
    assert later["low"] < IS_FOR.mean() < later["high"] and later["posts"] == POSTS
    assert "for a first-phase random sample of 4" in study_methods(project).paragraph


def test_posts_that_were_read_for_another_reason_do_not_move_the_share(project):
    plain = read(project, 0.5)["share"]
    assert read(project, 0.5, also=IS_FOR)["share"] == pytest.approx(plain, abs=0.01)


def test_the_replication_package_holds_the_first_phase(project, tmp_path):
    read(project, 0.5)
    run("replication", project, "--column", "party", "--output", str(tmp_path / "package.zip"))
    zipfile.ZipFile(tmp_path / "package.zip").extractall(tmp_path)
    command = [
        sys.executable,
        "reproduce.py",
        "--compare",
        "stance",
        "for",
        "party",
        "left",
        "right",
    ]
    theirs = json.loads(subprocess.check_output(command, cwd=tmp_path))
    ours = run("compare", project, "stance", "for", "--by", "party", "left", "right", "--json")
    assert [theirs["low"], theirs["high"]] == pytest.approx([ours["low"], ours["high"]])
