"""From the overview to a figure for the paper, with nothing but the pages."""

import zipfile

import numpy as np
from playwright.sync_api import expect

from annotator.labelling.models import Queue
from annotator.projects.models import Role
from tests.factories import make_member, make_project
from tests.learning.corpora import store_posts
from tests.results.conftest import CELLS, IS_FOR, POSTS, SAMPLED, label_at_random


def test_a_researcher_compares_two_groups_and_takes_the_figure(transactional_db, page_of):
    project = make_project(topics=None)
    posts = store_posts(project, POSTS, CELLS)
    label_at_random(project, posts[:SAMPLED], np.where(IS_FOR, "for", "against")[:SAMPLED].tolist())
    Queue.objects.update_or_create(project=project, defaults={"is_open": True})
    page = page_of(make_member(project, "owner", Role.ADMIN))
    page.goto("/projects/town/")
    expect(page.get_by_text("For ±5 points, label about")).to_be_visible()
    page.get_by_role("link", name="When to stop").click()
    page.get_by_label("Group", exact=True).fill("centre")
    page.get_by_role("button", name="Draw them more often").click()
    expect(page.get_by_role("alert")).to_contain_text("has no group “centre”")
    page.get_by_role("link", name="By column and over time").click()
    page.get_by_role("link", name="Could that be chance?").click()
    page.get_by_label("Group", exact=True).select_option("left")
    page.get_by_label("Against").select_option("right")
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".lead")).to_contain_text("That is unlikely to be chance.")
    with page.expect_download() as download:
        page.get_by_role("link", name="LaTeX").click()
    table = download.value.path().read_text()
    assert "left minus right" in table and "Middle" not in table
    page.emulate_media(media="print")
    expect(page.get_by_role("link", name="LaTeX")).to_be_hidden()
    example = "box => getComputedStyle(box, '::placeholder').opacity"
    assert page.get_by_label("Only posts where").evaluate(example) == "0"


def test_each_page_takes_what_its_own_form_sends(transactional_db, page_of):
    project = make_project()
    posts = store_posts(project, POSTS, CELLS)
    label_at_random(project, posts[:SAMPLED], np.where(IS_FOR, "for", "against")[:SAMPLED].tolist())
    page = page_of(make_member(project, "owner", Role.ADMIN))
    for path in (
        "",
        "compare/",
        "regression/?on=party&on=age",
        "topics/dividing/",
        "plan/",
        "split/",
    ):
        page.goto(f"/projects/town/results/{path}")
        page.get_by_label("Intervals are for").select_option("corpus")
        with page.expect_navigation() as sent:
            page.get_by_role("button", name="Show").click()
        assert sent.value.status == 200, page.url
    page.get_by_role("link", name="Compare the groups").click()
    expect(page.get_by_label("Intervals are for")).to_have_value("corpus")
    # This page has no filter by side, so its figure would be of other posts than were asked for.
    page.goto(f"{page.url}&side=for")
    expect(page.get_by_text("There is no parameter called “side”.")).to_be_visible()


def test_an_admin_ticks_what_the_package_holds(transactional_db, page_of):
    project = make_project(topics=None)
    posts = store_posts(project, POSTS, CELLS)
    label_at_random(project, posts[:SAMPLED], np.where(IS_FOR, "for", "against")[:SAMPLED].tolist())
    page = page_of(make_member(project, "owner", Role.ADMIN))
    page.goto("/projects/town/results/paper/")
    page.get_by_label("party").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the package").click()
    table = zipfile.ZipFile(download.value.path()).read("posts.csv")
    assert b"column: party" in table and b"column: age" not in table


def test_a_researcher_builds_a_two_way_chart_and_an_interaction(transactional_db, page_of):
    project = make_project(topics=None)
    posts = store_posts(project, POSTS, CELLS)
    label_at_random(project, posts[:SAMPLED], np.where(IS_FOR, "for", "against")[:SAMPLED].tolist())
    page = page_of(make_member(project, "owner", Role.ADMIN))
    show = page.get_by_role("button", name="Show")
    page.goto("/projects/town/results/")
    page.get_by_role("link", name="Two-way").click()
    expect(page.get_by_role("heading", level=2)).to_contain_text("by posted and party")
    expect(page.locator(".chart .ends text")).to_have_count(3)
    page.get_by_label("Only posts where").fill("party!=right")
    show.click()
    expect(page.get_by_role("heading", level=2)).to_contain_text("with party!=right")
    expect(page.locator(".chart .ends text")).to_have_count(2)
    page.get_by_label("party!=right", exact=True).uncheck()
    show.click()
    expect(page.locator(".chart .ends text")).to_have_count(3)

    page.get_by_role("link", name="Regression").click()
    page.get_by_label("Interaction of").select_option("party")
    page.get_by_label("With", exact=True).select_option("age")
    show.click()
    page.get_by_label("Compare party with").select_option("party=right")
    show.click()
    expect(page.get_by_role("rowheader", name="party=left:age")).to_be_visible()
    expect(page.get_by_text("Each party is compared with “right”.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").nth(1).click()
    assert "party=left," in download.value.path().read_text()
    page.get_by_role("link", name="Explain a column").click()
    expect(page.locator(".lead")).to_contain_text("for the posts with the answer “for”")
    expect(page.get_by_role("group", name="Holding equal")).to_be_visible()


def test_arabic_runs_from_the_right_in_a_note_and_is_found_without_its_hamza(
    transactional_db, page_of
):
    project = make_project(topics=None)
    [post] = store_posts(project, 1)
    project.posts.update(text="لا أوافق على ذلك!")
    owner = make_member(project, "owner", Role.ADMIN)
    post.flags.create(project=project, annotator=owner, note="هل هذه سخرية؟ (انظر 12)")
    page = page_of(owner)
    page.goto("/projects/town/notes/")
    gap = """it => {
        const words = new Range();
        words.selectNodeContents(it);
        return it.getBoundingClientRect().right - words.getBoundingClientRect().right;
    }"""
    assert page.locator(".typed").evaluate(gap) < 2
    page.goto("/projects/town/posts/?q=اوافق")
    expect(page.locator(".posts mark")).to_have_text("أوافق")
