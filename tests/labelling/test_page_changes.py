"""The labelling page while other tabs, people and admins change things, in Chromium."""

import pytest
from playwright.sync_api import expect

from annotator.labelling.models import Annotation
from annotator.projects.models import Project
from annotator.setup.deletion import delete_project
from tests.factories import SIDES, add_posts, make_project
from tests.labelling.pages import answers_after, press

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def project(db):
    project = make_project(topics=None)
    add_posts(project, [f"Post {number}." for number in range(30)])
    return project


@pytest.fixture
def page(alice, open_page):
    page = open_page(alice)
    press(page)
    return page


def stances():
    return list(Annotation.objects.order_by("id").values_list("answers__value", flat=True))


def test_answers_wait_for_their_author_while_someone_else_is_signed_in(
    project, alice, bob, page, client_of, live_server
):
    def sign_in(member):
        value = client_of(member).cookies["stanceloop_session"].value
        cookie = {"name": "stanceloop_session", "value": value, "url": live_server.url}
        page.context.add_cookies([cookie])

    sign_in(bob)
    press(page, "1", "Enter")
    expect(page.locator("#signed-out")).to_contain_text("Someone else is signed in")
    assert not Annotation.objects.exists() and not bob.assignments.exists()
    sign_in(alice)
    answers_after(project, 1)
    assert Annotation.objects.get().annotator == alice


def test_new_wording_comes_with_the_next_post_and_is_announced(project, page):
    sides = SIDES | {"for": "The author wants a park."}
    Project.objects.update(sides=sides, guidelines="Read **twice**.")
    press(page, "1", "Enter")
    expect(page.get_by_text("The author wants a park.")).to_be_visible()
    expect(page.locator("#reworded")).to_contain_text("the guidelines and what the sides mean")
    page.get_by_role("button", name="Read the guidelines").click()
    expect(page.locator("#guidelines strong")).to_have_text("twice")


def test_a_second_tab_drops_the_posts_that_the_first_has_answered(project, page):
    second = page.context.new_page()
    second.goto(page.url)
    first_text = page.locator("#text").inner_text()
    expect(second.locator("#text")).to_have_text(first_text)
    for count in (1, 2, 3):
        press(page, "1", "Enter")
        answers_after(project, count)
    expect(second.locator("#text")).to_have_text(page.locator("#text").inner_text())
    press(second, "2", "Enter")
    answers_after(project, 4)
    assert Annotation.objects.values("post").distinct().count() == 4


def test_another_browser_replaces_no_answer_unasked(project, alice, page, open_page):
    other = open_page(alice)
    press(other)
    press(page, "1", "Enter")
    answers_after(project, 1)
    press(other, "2", "Enter")
    expect(other.locator("#refused")).to_contain_text("other answers since")
    assert stances() == ["for"]
    other.get_by_role("button", name="Open the post with my answers").click()
    expect(other.locator("#hint")).to_contain_text("not saved yet")
    press(other, "Enter")
    assert answers_after(project, 2) == {"stance": "against"}


def test_keys_after_back_are_for_the_earlier_post_and_an_unsent_change_says_so(project, page):
    first_text = page.locator("#text").inner_text()
    press(page, "1", "Enter")
    answers_after(project, 1)
    waiting = []
    page.route("**/earlier/", lambda route: waiting.append(route), times=1)
    press(page, "ArrowLeft", "2")
    while not waiting:
        page.wait_for_timeout(20)
    expect(page.locator(".choice[aria-pressed=true]")).to_have_count(0)
    waiting[0].continue_()
    expect(page.locator(".choice[aria-pressed=true]")).to_contain_text("against")
    press(page, "ArrowLeft")
    expect(page.locator("#hint")).to_contain_text("not saved yet")
    expect(page.locator("#text")).to_have_text(first_text)
    press(page, "Enter")
    assert answers_after(project, 2) == {"stance": "against"}


@pytest.mark.parametrize("is_deleted", [False, True])
def test_labelling_stops_for_someone_who_is_no_longer_in_the_project(
    project, owner, alice, page, is_deleted
):
    if is_deleted:
        delete_project(owner, project.slug)
    else:
        project.annotators.filter(pk=alice.pk).update(is_removed=True)
    press(page, "1", "Enter")
    expect(page.get_by_text("You can no longer label")).to_be_visible()
    expect(page.get_by_text("Your answers on the last post were not saved.")).to_be_visible()
    expect(page.locator("#sheet")).to_be_hidden()
    expect(page.locator("#offline")).to_be_hidden()
