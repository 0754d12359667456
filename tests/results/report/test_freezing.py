"""Chosen analyses go into the report, and a frozen result stays as it was."""

import io
import zipfile
from urllib.parse import urlencode

import numpy as np
import pytest
from django.core.management import CommandError
from playwright.sync_api import expect

from annotator.files.archive.writing import archive
from annotator.files.imports.importing import restore_file
from annotator.results.report.document import report
from annotator.results.report.freezing import frozen_file
from tests.factories import make_member, make_project, question_for
from tests.learning.corpora import store_posts
from tests.learning.reading import address
from tests.results.conftest import CELLS, IS_FOR, POSTS, label_at_random, run
from tests.results.report.test_replication import assert_same, reproduce_in

VALUES = np.where(IS_FOR, "for", "against").tolist()


def labelled_project():
    project = make_project(topics=None)
    posts = store_posts(project, POSTS, CELLS)
    label_at_random(project, posts[:200], VALUES[:200])
    return project, posts


def test_it_outlasts_more_labels_and_the_archive(db, client_of, tmp_path):
    project, posts = labelled_project()
    client = client_of(make_member(project, "owner", "admin"))
    outcome = f"{question_for(project, 'stance').pk}:against"
    for query in (f"of=regression&on=party&outcome={outcome}&number=1", "of=two_way"):
        assert client.post(f"{address(project, 'add_analysis')}?{query}").status_code == 302
    run("freeze", project, "First go")
    with pytest.raises(CommandError, match="already a frozen result"):
        run("freeze", project, "first GO")
    run("frozen", project, "First go", "--output", str(tmp_path))
    then = (tmp_path / "town-first-go-report.html").read_bytes()
    assert "effects on the share of “against”" in then.decode() and b"by posted and party" in then
    assert "No figure has moved" in client.get(address(project, "frozen_summary")).text

    label_at_random(project, posts[200:300], VALUES[200:300])
    project.mark_changed()
    assert "have moved since" in client.get(address(project, "frozen_summary")).text
    (tmp_path / "a.zip").write_bytes(b"".join(archive(project).chunks))
    copy = restore_file(tmp_path / "a.zip", "copy").project
    kept = copy.frozen_results.get()
    assert b"".join(frozen_file(kept, "report.html").chunks) == then
    package = zipfile.ZipFile(io.BytesIO(b"".join(frozen_file(kept, "replication.zip").chunks)))
    assert b'"n": 200' in package.read("shares.json")
    assert "effects on the share of “against”" in b"".join(report(copy).chunks).decode()


def test_its_package_gives_the_report_s_analyses_and_no_more(db, client_of, tmp_path):
    project = make_project(topics=None)
    private = {
        "email": [f"u{n}@example.org" for n in range(9)],
        "phone": ["5550101", "5550102", "7"],
    }
    posts = store_posts(project, POSTS, CELLS | private | {"surname": ["Okafor", "Lindqvist"]})
    label_at_random(project, posts[:200], VALUES[:200])
    client = client_of(make_member(project, "owner", "admin"))
    where = ["email!=u0@example.org", "phone!=7"]
    for query in (
        {"of": "compare", "column": "party", "where": where},
        {"of": "split", "column": "posted", "weight": "size"},
        {"of": "effect", "column": "age"},
    ):
        added = client.post(f"{address(project, 'add_analysis')}?{urlencode(query, doseq=True)}")
        assert added.status_code == 302
    needed = client.get(address(project, "frozen")).context["needed"]
    assert {it.name for it in needed} == {"email", "phone", "party", "posted", "size", "age"}
    run("freeze", project, "First")
    content = b"".join(frozen_file(project.frozen_results.get(), "replication.zip").chunks)
    files = zipfile.ZipFile(io.BytesIO(content))
    files.extractall(tmp_path)
    for secret in (b"u1@example", b"5550101", b"Okafor"):
        assert not any(secret in files.read(name) for name in files.namelist())
    subset = [word for it in where for word in ("--where", it)]
    for command, ours, theirs in (
        (
            "compare",
            ["stance", "for", "--by", "party", *subset],
            ["--compare", "stance", "for", "party", *subset],
        ),
        ("shares", ["--by", "posted", "--weight", "size"], ["--by", "posted", "--weight", "size"]),
    ):
        assert_same(reproduce_in(tmp_path, *theirs), run(command, project, *ours, "--json"))
    assert "stance=for" in reproduce_in(tmp_path, "--effect", "stance", "for", "age")


def test_a_researcher_picks_an_analysis_and_freezes_it(transactional_db, page_of):
    project, posts = labelled_project()
    page = page_of(make_member(project, "owner", "admin"))
    page.goto("/projects/town/results/compare/")
    page.get_by_role("button", name="Add to the report").click()
    expect(page.get_by_role("button", name="Take out")).to_be_visible()
    page.get_by_role("link", name="Frozen").click()
    expect(page.get_by_role("listitem").filter(has_text="party:")).to_be_visible()
    page.get_by_label("Name", exact=True).fill("First submission")
    page.get_by_role("button", name="Freeze").click()
    expect(page.get_by_text("None of its figures has moved.")).to_be_visible()
    label_at_random(project, posts[200:300], VALUES[200:300])
    project.mark_changed()
    page.get_by_role("link", name="Whole corpus").click()
    page.get_by_role("link", name="See what has moved").click()
    expect(page.get_by_role("rowheader", name="left minus right")).to_be_visible()
