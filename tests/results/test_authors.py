"""Who wrote each post, and the words that stand for nobody."""

import numpy as np
import pandas as pd
import pytest

from annotator.corpus.loading import column_uses, load_corpus
from annotator.files.archive.writing import archive
from annotator.files.imports.importing import import_file, restore_file
from annotator.files.imports.mapping import FileMapping
from annotator.files.imports.undoing import undo_import
from ml.columns.cells import Column
from ml.posts import find_threads
from stanceloop import Study
from tests.factories import add_labels, make_project
from tests.learning.corpora import label_from_file, store_posts
from tests.results.conftest import run

SCHEME = {"title": "Trams", "stance": {"for": "Wants it.", "against": "Does not."}}


def ten_people(column):
    rows = [
        (f"p{n}", f"Remark {n}", f"{'Uu'[n % 3 % 2]}ser{n % 10}", ["for", "against"][n % 2])
        for n in range(200)
    ]
    return pd.DataFrame(rows, columns=["id", "text", column, "stance"])


@pytest.fixture
def imported(db, tmp_path):
    def imported(frame, **choices):
        project = make_project(topics=None)
        frame.to_csv(path := tmp_path / "posts.csv", index=False)
        import_file(project, "posts", path, FileMapping(**choices))
        return project

    return imported


def share(project, *options):
    return run("shares", project, "--json", *options)["stance"]["for"]


@pytest.mark.parametrize(
    "column",
    [
        "screen_name",
        "username",
        "authorName",
        "User ID",
        "respondent_id",
        "authorMeta/name",
        "Nutzer",
    ],
)
def test_the_usual_names_are_the_author(imported, column):
    project = imported(ten_people(column))
    assert share(project)["low"] < 0.25
    assert len(set(load_corpus(project).clusters["author"])) == 10
    assert len(run("shares", project, "--json", "--by", column)) == 10
    assert Study(ten_people(column), SCHEME).shares().low[0] == pytest.approx(share(project)["low"])


def test_an_admin_can_say_that_it_is_something_else(imported, tmp_path):
    project = imported(ten_people("account").assign(user="x"), columns={"account": "keep"})
    assert "author" not in load_corpus(project).column_names
    (tmp_path / "a.zip").write_bytes(b"".join(archive(project).chunks))
    assert "author" not in load_corpus(restore_file(tmp_path / "a.zip", "b").project).column_names
    add_labels(project, "ann", project.posts.first(), {"stance": "for"})
    undo_import(project.imports.get(), None)
    assert list(load_corpus(project).column_names) == ["account", "user"]


def test_a_stored_column_with_such_a_name_is_the_author(project):
    posts = store_posts(project, 40, {"screen_name": ["ann", "bo", "ANN", "[deleted]"]})
    label_from_file(project, posts, "for")
    assert sorted(np.unique_counts(load_corpus(project).clusters["author"])[1])[-3:] == [1, 10, 20]
    uses = column_uses(project)
    assert "author" in uses.splits and not uses.groups  # which a report would compare by name


@pytest.mark.parametrize("nobody", ["NA", "[deleted]", "null", "None", "Deleted User"])
def test_nobody_is_no_author_and_no_parent(imported, nobody):
    frame = pd.DataFrame({"id": [nobody, *range(19)], "text": [nobody[1:], "NA", *range(18)]})
    frame["author"] = [f"user{n}" for n in range(10)] + [nobody] * 10
    frame["stance"], frame["parent_id"] = ["against"] * 10 + ["for"] * 10, nobody
    project = imported(frame)
    assert share(project, "--unit", "author")["share"] == pytest.approx(0.5)
    assert list(load_corpus(project).clusters) == ["author"]
    assert project.posts.filter(key=nobody).exists() and project.posts.filter(text="NA").exists()


def test_what_an_earlier_release_stored_is_nobody_too():
    assert Column.of("author", ["NA", "Nan", "[deleted]", "Na"]).cells == ["", "Nan", "Na"]
    threads = find_threads(list("abcde"), ["NA", "NA", "b", "", "d"], ["x", "x", "x", "y", "y"])
    assert threads.tolist() == [0, 1, 1, 3, 3]


@pytest.mark.parametrize(
    ("others", "is_a_group"),
    [
        (["left", "right"], False),
        (["CDU", "SPD"], False),
        (["north", "south"], False),
        (["Europe", "North America"], False),
        (["ZA", "BW", "DE"], True),
        (["EMEA", "APAC"], True),
        (["Europe", "Asia"], True),
    ],
)
def test_na_is_a_group_only_among_places(others, is_a_group):
    cells = Column.of("group", [*others, "NA", "None", "#N/A"]).cells
    assert ("NA" in cells) == is_a_group and "None" in cells and "#N/A" not in cells


def test_a_missing_group_is_not_compared(imported):
    frame = ten_people("party").assign(party=["left", "right", "NA", "left", "right"] * 40)
    [pair] = run("compare", imported(frame), "stance", "for", "--by", "party", "--json")
    assert pair["groups"] == ["left", "right"]
