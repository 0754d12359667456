"""The labelling page and the notes, on a line that hangs, in two tabs and after a long pause."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.labelling.flags import raise_flag
from annotator.labelling.models import Annotation
from annotator.labelling.rounds import RoundRequest, start_round
from annotator.setup.notes import reply_to
from tests.factories import PASSWORD, add_posts, debate_texts, label_next, make_member, make_project
from tests.labelling.pages import answers_after, press

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def project(db):
    project = make_project(topics=None)
    add_posts(project, debate_texts(60))
    return project


def sign_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")


def test_hanging_saves_are_shown_and_signing_out_asks_first(project, alice, open_page):
    page, hanging, asked = open_page(alice), [], []
    press(page)
    page.route("**/save/", lambda route: hanging.append(route))
    page.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
    for _ in range(2):
        press(page, "1", "Enter")
    expect(page.get_by_text("The next post appears when your answers")).to_be_visible(
        timeout=10_000
    )
    expect(page.locator("#offline")).to_contain_text("Not saved yet. The server is slow")
    expect(page.locator("#progress")).to_have_text(
        "You have labelled 0 posts, and 2 are not saved yet"
    )
    page.get_by_role("button", name="Sign out").click()
    assert "has not reached the server" in asked.pop() and Session.objects.exists()
    hanging.pop().continue_()
    page.unroute("**/save/")
    expect(page.locator("#progress")).to_have_text("You have labelled 2 posts")
    expect(page.locator("#offline")).to_be_hidden()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Username")).to_be_visible()
    assert asked == []


def test_a_first_post_that_hangs_leaves_no_blank_page(project, alice, page_of):
    page = page_of(alice)
    page.route("**/next/", lambda route: None)
    page.goto(f"/projects/{project.slug}/label/")
    expect(page.get_by_text("The next post appears here by itself")).to_be_visible(timeout=10_000)


def test_two_tabs_count_together(project, alice, open_page):
    first = open_page(alice)
    second = first.context.new_page()
    second.goto(first.url)
    for number, tab in enumerate([first, second, second, first, second], 1):
        press(tab, "1", "Enter")
        for each in (first, second):
            expect(each.locator("#progress")).to_contain_text(f"labelled {number} post")
    assert Annotation.objects.count() == 5


def test_answers_that_outlive_their_hold_are_saved(open_page):
    project = make_project("solo", topics=None, annotators_per_post=1)
    add_posts(project, ["Close it."])
    page = open_page(make_member(project, "alice"))
    press(page, "1")
    project.assignments.update(expires_at=project.created_at)
    label_next(make_member(project, "bob"))
    press(page, "Enter")
    expect(page.locator("#progress")).to_have_text("You have labelled 1 post")
    assert project.annotations.count() == 2


def test_a_note_leads_to_its_post(project, alice, reviewer, page_of):
    flag = raise_flag(alice, label_next(alice), "Is this irony?")
    label_next(alice)
    reply_to(reviewer, flag, "It is.")
    page = page_of(alice)
    page.goto(f"/projects/{project.slug}/notes/")
    page.get_by_role("link", name="Open it to label").click()
    expect(page.locator("#text")).to_have_text(flag.post.text)
    press(page, "2", "Enter")
    answers_after(project, 3)
    last = Annotation.objects.latest("id")
    assert (last.post, last.advised, last.answers.get().value) == (flag.post, True, "against")


@pytest.mark.parametrize("is_renewed", [False, True])
def test_a_reply_outlives_the_sign_in(project, alice, reviewer, page_of, is_renewed):
    flags = [raise_flag(alice, label_next(alice), note) for note in ("Irony?", "Spam?")]
    page = page_of(reviewer)
    page.goto(f"/projects/{project.slug}/notes/")
    page.locator("textarea").last.fill("No, a long\nand careful reply.")
    Session.objects.all().delete()
    if is_renewed:  # in another tab, which makes this page's forms expire
        other = page.context.new_page()
        other.goto("/sign-in/")
        sign_in(other, "reviewer")
        expect(other.get_by_role("button", name="Sign out")).to_be_visible()
    page.get_by_role("button", name="Reply").last.click()
    if is_renewed:
        expect(page.get_by_text("The form has expired").last).to_be_visible()
        page.go_back()
        page.reload()
    else:
        sign_in(page, "reviewer")
    expect(page.get_by_role("alert")).to_contain_text("What you entered is back")
    page.get_by_role("button", name="Reply").last.click()
    expect(page.get_by_text("alice will see your reply")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    flags[1].refresh_from_db()
    assert flags[1].reply.split() == ["No,", "a", "long", "and", "careful", "reply."]


def test_someone_else_does_not_get_the_reply(project, alice, reviewer, owner, page_of):
    raise_flag(alice, label_next(alice), "Irony?")
    page = page_of(reviewer)
    page.goto(f"/projects/{project.slug}/notes/")
    page.locator("textarea").fill("Private.")
    Session.objects.all().delete()
    page.get_by_role("button", name="Reply").click()
    sign_in(page, "owner")
    expect(page.locator("textarea")).to_have_value("")


def test_only_an_admin_with_nothing_left_is_led_to_the_next_step(project, owner, alice, open_page):
    start_round(project, owner, RoundRequest(name="Pilot", pilot=True, posts=1))
    for member, links in ((alice, 0), (owner, 1)):
        page = open_page(member)
        press(page, "1", "Enter")
        expect(page.get_by_text("Nothing is left for you")).to_be_visible()
        expect(page.get_by_role("link", name="See the next step")).to_have_count(links)
    page.get_by_role("link", name="See the next step").click()
    expect(page.get_by_text("A pilot is running")).to_be_visible()
