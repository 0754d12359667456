"""The reviewers' pages say what they did, also when two people are at work."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from playwright.sync_api import expect

from annotator.agreement.disputes import DisputeState, find_disputes, open_disputes
from annotator.agreement.exclusion import set_excluded
from annotator.labelling.adjudication import decide, send_to_one_more
from annotator.labelling.consensus import read_units
from annotator.labelling.models import Origin, ReviewHold
from annotator.projects.models import Role
from ml.refusal import Refusal
from tests.factories import (
    CODEBOOK,
    add_labels,
    add_posts,
    debate_texts,
    label_next,
    make_member,
    make_project,
)

with_commits = pytest.mark.django_db(transaction=True)


def address(project, name, *arguments):
    return reverse(f"agreement:{name}", args=[project.slug, *arguments])


def press(page, *keys):
    """The last key leads to another page."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press(keys[-1])


@pytest.fixture
def project(db):
    return make_project(topics=None)


@pytest.fixture
def disputes(posts, stances):
    stances("alice", "f" * 10)
    stances("bob", "a" * 10)
    return posts


@with_commits
def test_an_excluded_reviewer_is_told_and_nothing_is_saved(
    project, owner, reviewer, disputes, page_of
):
    page = page_of(reviewer)
    page.goto(address(project, "next_dispute"))
    set_excluded(owner, reviewer, True)
    press(page, "1", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("Your work is excluded")
    assert "Saved" not in page.inner_text("main") and not reviewer.annotations.exists()
    page.goto(address(project, "adjudicate", disputes[1].pk))
    expect(page.locator(".notice")).to_contain_text("Your work is excluded")
    with pytest.raises(Refusal, match="excluded"):
        decide(reviewer, disputes[0], {"stance": "for"}, confirm=True)


@with_commits
def test_a_gate_that_another_reviewer_shut_is_named(page_of):
    project = make_project("gated", **CODEBOOK)
    [post] = add_posts(project, debate_texts(1))
    for name, side in (("alice", "for"), ("bob", "against")):
        add_labels(project, name, post, {"choice:relevant": "yes", "stance": side})
    first, second = (make_member(project, name, Role.REVIEWER) for name in ("ann", "ben"))
    page = page_of(second)
    page.goto(address(project, "next_dispute"))
    decide(first, post, {"choice:relevant": "no"})
    press(page, "1", "Enter")
    expect(page.get_by_role("alert")).to_contain_text("“relevant” became “no”, so “stance”")
    assert not second.annotations.exists()
    page.get_by_role("button", name="yes").click()
    press(page, "Enter")
    expect(page.get_by_text("Saved 2 decisions")).to_be_visible()


@with_commits
def test_a_stale_page_asks_nobody_about_a_settled_post(project, owner, reviewer, disputes, page_of):
    page, carol = page_of(reviewer), make_member(project, "carol")
    page.goto(address(project, "next_dispute"))
    decide(owner, disputes[0], {"stance": "for"})
    press(page, "m")
    expect(page.get_by_role("alert")).to_contain_text("p0 has been settled")
    expect(page.get_by_role("button", name="Ask one more")).to_have_count(0)
    assert label_next(carol) is None


@with_commits
def test_the_same_decision_twice_says_so(project, owner, reviewer, disputes, page_of):
    page = page_of(reviewer)
    page.goto(address(project, "next_dispute"))
    decide(owner, disputes[0], {"stance": "for"})
    press(page, "1", "Enter")
    expect(page.get_by_text("Someone had just decided the same on the post p0")).to_be_visible()
    press(page, "Enter")
    expect(page.get_by_text("Nothing changed on the post p1")).to_be_visible()


def test_a_fourth_annotator_is_not_asked_unseen(project, owner, reviewer, disputes):
    send_to_one_more(owner, disputes[0], 2)
    label_next(make_member(project, "carol"))
    with pytest.raises(Refusal, match="has answered the post p0 since"):
        send_to_one_more(reviewer, disputes[0], 2)


def test_settling_a_post_takes_it_back_from_one_more_annotator(project, reviewer, disputes):
    send_to_one_more(reviewer, disputes[0])
    decide(reviewer, disputes[0], {"stance": "for"})
    assert label_next(make_member(project, "carol")) is None


def test_settled_has_every_decision_in_force(project, owner, reviewer, posts, stances, client_of):
    stances("alice", "ff")
    stances("bob", "fa")
    add_labels(project, "imported", posts[2], {"stance": "for"})
    for post in posts[:3]:
        decide(reviewer, post, {"stance": "against"})
    set_excluded(owner, project.annotators.get(name="bob"), True)
    assert [it.state for it in find_disputes(project)] == [DisputeState.SETTLED] * 3
    page = client_of(owner).get(address(project, "disputes"), {"state": "settled"})
    assert page.text.count("decided: against") == 3
    set_excluded(owner, reviewer, True)
    assert find_disputes(project) == []


@with_commits
def test_two_reviewers_are_led_to_different_posts(
    project, owner, reviewer, posts, stances, page_of
):
    stances("alice", "fff")
    stances("bob", "aaa")
    first, second = page_of(owner), page_of(reviewer)
    for page, key in ((first, "p0"), (second, "p1")):
        page.goto(address(project, "disputes"))
        page.get_by_role("link", name="Adjudicate").click()
        expect(page.locator(".progress")).to_contain_text(f"Post {key}")
    press(first, "1", "Enter")
    expect(first.locator(".progress")).to_contain_text("Post p2")
    press(second, "1", "Enter")
    expect(second.get_by_text("Other reviewers have the remaining disputes open")).to_be_visible()
    second.get_by_role("link", name="p2").click()
    expect(second.get_by_text("owner has this post open too")).to_be_visible()
    ReviewHold.objects.update(expires_at=timezone.now())
    second.goto(address(project, "next_dispute"))
    expect(second.locator(".progress")).to_contain_text("Post p2")


def at_once(work, *arguments):
    barrier = Barrier(len(arguments))

    def run(argument):
        try:
            return work(argument, barrier)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(arguments)) as pool:
        return list(pool.map(run, arguments))


@with_commits
def test_two_reviewers_at_once_share_the_disputes(project, owner, reviewer, disputes, client_of):
    def work(client, barrier):
        barrier.wait(30)
        place, done = client.get(address(project, "next_dispute")).url, []
        while place != address(project, "disputes"):
            assert client.get(place).status_code == 200
            done.append(place)
            barrier.wait(30)
            place = client.post(
                place, {"answer:stance": "for", "seen": '{"answer:stance": ""}'}
            ).url
        return done

    first, second = at_once(work, client_of(owner), client_of(reviewer))
    assert len(first) == len(second) == 5 and not set(first) & set(second)
    assert project.annotations.filter(role=Origin.ADJUDICATOR).count() == 10
    assert open_disputes(project) == []


@with_commits
def test_of_two_decisions_at_once_one_stands_and_the_other_is_told(
    project, owner, reviewer, disputes, client_of
):
    def work(sender, barrier):
        client, side = sender
        for post in disputes:
            barrier.wait(30)
            form = {"answer:stance": side, "seen": '{"answer:stance": ""}'}
            response = client.post(address(project, "adjudicate", post.pk), form)
            if response.status_code == 302:
                saved.append((post.pk, side))
            else:
                assert "someone else changed this" in response.text

    saved = []
    at_once(work, (client_of(owner), "for"), (client_of(reviewer), "against"))
    assert sorted(saved) == [(unit.post_id, unit.adjudicated) for unit in read_units(project)]
