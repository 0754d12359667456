"""The manual's recipe for ppi_py, on a real export."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from django.core.management import call_command

from annotator.core.caching import forget
from annotator.corpus.models import Post
from annotator.learning.aiming import aim_queue
from tests.factories import add_posts, make_project
from tests.learning.studies import retrain
from tests.results.conftest import run
from tests.results.test_aiming import IS_FOR, label

PAGE = Path(__file__).parents[3] / "docs/how-to/fit-your-own-model.md"


@pytest.fixture
def project(db):
    return make_project(topics=None, annotators_per_post=1)


@pytest.mark.slow
def test_ppi_py_gives_our_figures_from_an_aimed_sample(project, owner, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    sounds_for = IS_FOR | (rng.random(len(IS_FOR)) < 0.05)
    posts = add_posts(
        project, [f"I {'love' if it else 'hate'} it {n}" for n, it in enumerate(sounds_for)]
    )
    for post, age in zip(posts, rng.normal(40 + 6 * IS_FOR, 10).round(), strict=True):
        post.columns = {"age": str(age)}
    Post.objects.bulk_update(posts, ["columns"])
    project.imports.update(columns=["age"])
    forget()
    label(owner, 200)
    retrain(project, "characters")
    aim_queue(project)
    label(owner, 150)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    call_command("export", "town", "wide", "--output", "wide.csv")
    (recipe,) = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    exec(recipe, found := {})

    assert found["chance"].max() > 2 * found["chance"].min()
    share = run("shares", project, "--json")["stance"]["for"]
    assert np.mean(found["share"]) == pytest.approx(share["share"], abs=0.005)
    assert np.ravel(found["share"]) == pytest.approx([share["low"], share["high"]], abs=0.01)
    age = run("regress", project, "stance", "for", "--on", "age", "--json")["age"]
    assert [found["low"][1], found["high"][1]] == pytest.approx([age["low"], age["high"]], abs=0.01)


def test_the_wide_table_numbers_the_clusters(project, tmp_path):
    first, _ = add_posts(project, ["One", "Two"], author="Ann")
    add_posts(project, ["one"], author="ann")
    add_posts(project, ["Three"], author="Bo", parent_key=first.key)
    run("export", project, "wide", "--output", str(tmp_path / "wide.csv"))
    rows = list(csv.DictReader((tmp_path / "wide.csv").read_text("utf-8-sig").splitlines()))
    for name, same in (("text", [0, 2]), ("author", [0, 1, 2]), ("thread", [0, 3])):
        cells = [row[f"cluster:{name}"] for row in rows]
        assert [n for n, it in enumerate(cells) if it == cells[0]] == same
