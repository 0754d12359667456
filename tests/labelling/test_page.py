"""The labelling page, in Chromium."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.labelling.assignment import leave_post
from annotator.labelling.models import Annotation, Assignment, Flag
from annotator.labelling.queue import set_suggestions
from tests.factories import PASSWORD, add_posts, debate_texts, label_next, make_member, make_project
from tests.labelling.pages import answers_after, press

pytestmark = pytest.mark.django_db(transaction=True)

THREE_TOPICS = [f"The bus, the tax and the park all matter, {how}." for how in ("truly", "sadly")]


def test_five_topics_and_a_stance_take_seven_keys_and_can_be_changed(project, alice, open_page):
    text = "The bus, the tram, the road, the park and the tax all matter, {}."
    add_posts(project, [text.format("truly"), text.format("sadly")])
    page = open_page(alice)
    page.evaluate("window.loadedOnce = true")
    press(page)
    first = page.locator("#text").inner_text()
    press(page, *"123121", "Enter")
    assert answers_after(project, 1) == {
        "topic:bus": "support",
        "topic:tram": "oppose",
        "topic:road": "neutral",
        "topic:park": "support",
        "topic:tax": "oppose",
        "stance": "for",
    }
    expect(page.locator("#text")).not_to_have_text(first)
    press(page, "ArrowLeft")
    expect(page.locator("#text")).to_have_text(first)
    press(page, "3", "Enter")
    assert answers_after(project, 2)["topic:bus"] == "neutral"
    expect(page.locator("#progress")).to_have_text("You have labelled 1 post")
    assert page.evaluate("window.loadedOnce")


def test_exactly_the_topic_is_highlighted_and_markup_stays_text(project, alice, open_page):
    add_posts(project, [f"🚀🚀 The tax is high, {n} <img src=x onerror=alert(1)>" for n in (1, 2)])
    page = open_page(alice)
    expect(page.locator("#text mark").first).to_have_text("tax")
    expect(page.locator("#text")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator("#text img")).to_have_count(0)


def test_tags_take_a_key_each_and_none_is_an_answer(open_page):
    tags = {"cost": "It is about money.", "joke": "It is not serious."}
    project = make_project(stance=None, topics=None, tags=tags, targets=["the mayor"])
    add_posts(project, debate_texts(2))
    page = open_page(make_member(project, "alice"))
    press(page, "2", "Enter")
    expect(page.locator("#hint")).to_have_text("Choose the tags, or that none applies.")
    expect(page.get_by_text("It is about money.")).to_be_visible()
    press(page, "w", "Enter")
    assert answers_after(project, 1) == {
        "target:the mayor": "oppose",
        "tag:cost": "no",
        "tag:joke": "yes",
    }
    press(page, "1", "0", "Enter")
    answers_after(project, 2)
    last = Annotation.objects.latest("id").answers.filter(question__kind="tag")
    assert list(last.values_list("value", flat=True)) == ["no", "no"]


def test_answers_survive_a_reload_a_dropped_connection_and_a_lost_reply(project, alice, open_page):
    add_posts(project, THREE_TOPICS)
    page = open_page(alice)
    press(page, "1", "2")
    page.reload()
    page.route("**/save/", lambda route: route.abort())
    press(page, "3", "2", "Enter")
    expect(page.locator("#offline")).to_contain_text("Not saved yet")
    assert not Annotation.objects.exists()
    page.reload()
    expect(page.locator("#offline")).to_contain_text("Not saved yet")
    replies = []

    def lose_the_first_reply(route):
        replies.append(route.fetch())
        route.fulfill(response=replies[-1]) if replies[1:] else route.abort()

    page.route("**/save/", lose_the_first_reply)
    expect(page.locator("#offline")).to_be_hidden(timeout=30_000)
    expect(page.locator("#sheet")).to_be_visible()
    assert [reply.status for reply in replies] == [200, 200]
    assert sorted(answers_after(project, 1).values()) == ["against", "neutral", "oppose", "support"]
    assert Annotation.objects.count() == 1


def test_answers_survive_an_expired_sign_in(project, alice, open_page):
    add_posts(project, THREE_TOPICS)
    page = open_page(alice)
    press(page, *"1111")
    Session.objects.all().delete()
    press(page, "Enter")
    page.get_by_role("link", name="sign in again").click()
    page.get_by_label("Username").fill("alice")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    assert answers_after(project, 1)["stance"] == "for"
    press(page)
    assert Annotation.objects.count() == 1


def test_a_held_post_is_announced_and_comes_when_it_is_let_go(open_page):
    project = make_project(annotators_per_post=1)
    add_posts(project, ["Close it."])
    first = open_page(make_member(project, "alice"))
    press(first)
    second = open_page(make_member(project, "bob"))
    expect(second.get_by_text("held by others")).to_be_visible()
    press(first, "ArrowRight")
    expect(second.locator("#text")).to_have_text("Close it.", timeout=20_000)


def test_a_refused_save_is_shown(open_page):
    project = make_project(annotators_per_post=1)
    add_posts(project, ["Close it."])
    page = open_page(make_member(project, "alice"))
    press(page, "1")
    leave_post(project.annotators.get(), project.posts.get().pk, Assignment.Status.SKIPPED)
    label_next(make_member(project, "bob"))
    press(page, "Enter")
    expect(page.locator("#refused")).to_contain_text("has all the answers that it needs")
    assert Annotation.objects.count() == 1


def test_one_key_accepts_a_suggestion(open_page):
    project = make_project(topics=None)
    project.show_suggestions = True
    project.save()
    [post] = add_posts(project, ["Close it."], is_test=False, group="1" * 26)
    set_suggestions(project, {post.pk: {"stance": "against"}})
    page = open_page(make_member(project, "alice"))
    expect(page.locator(".choice.suggested")).to_contain_text("against")
    press(page, "Enter")
    assert answers_after(project, 1) == {"stance": "against"}
    assert Annotation.objects.get().suggested


def test_guidelines_flags_and_new_topics_are_a_key_away(project, alice, open_page):
    project.guidelines = "Read **twice**. <script>alert(1)</script>"
    project.save()
    add_posts(project, ["Close it."])
    page = open_page(alice)
    press(page, "?")
    expect(page.locator("#guidelines strong")).to_be_visible()
    expect(page.locator("#guidelines")).to_contain_text("<script>alert(1)</script>")
    press(page, "Escape", "!", *"Odd1", "Enter", "+", *"Cars", "Enter", "2", "1", "Enter")
    assert answers_after(project, 1) == {"topic:cars": "oppose", "stance": "for"}
    assert Flag.objects.get().note == "Odd1"
    expect(page.get_by_text("Nothing is left")).to_be_visible()


def test_a_blank_flag_is_not_sent_and_a_doubtful_topic_is_queried(project, alice, open_page):
    add_posts(project, ["Close it."])
    page = open_page(alice)
    press(page, "!", " ", "Enter")
    expect(page.locator("#flag")).to_be_visible()
    expect(page.locator("#hint")).to_have_text("")
    press(page, "a", "Enter")
    expect(page.locator("#hint")).to_have_text("Flagged for the reviewers.")
    press(page, "+", *"Trmas", "Enter")
    expect(page.locator("#hint")).to_contain_text("No post holds “trmas”")
