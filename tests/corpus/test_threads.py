"""Copies, threads and the test split, as files bring replies and their parents."""

import random
from itertools import count

import pytest
from django.db import connection

from annotator.core.jobs.inline import finish_jobs
from annotator.corpus import split
from annotator.corpus.loading import load_corpus
from annotator.corpus.models import Post
from annotator.corpus.threads import Placement, ThreadPost, place_posts
from annotator.files.imports.storing import placing
from annotator.labelling.models import Lane
from annotator.labelling.tasks import preparing_jobs
from tests.factories import add_labels, make_project
from tests.files.imports.conftest import save, store  # noqa: F401

_numbers = count()


def text_for(is_test):
    """A new text whose own hash puts it on this side."""
    texts = (f"Post number {number}." for number in _numbers)
    return next(it for it in texts if split.is_test(split.text_group(it), 0.2) == is_test)


def thread_post(key, parent="", subject="", text=None, **more):
    group = split.text_group(text or f"The text of {key}.")
    placement = Placement(group, "", split.is_test(group, 0.2))
    return ThreadPost(next(_numbers), key, parent, subject, placement, **more)


def placed(*posts):
    return {post.key: placement for post, placement in place_posts(posts)}


@pytest.fixture
def town(db):
    return make_project(topics=None)


@pytest.fixture
def upload(town, store):  # noqa: F811
    def upload(*rows):
        lines = ["id,parent_id,text", *(",".join(row) for row in rows)]
        source = store(town, "\n".join(lines), name=f"posts{next(_numbers)}.csv")
        finish_jobs(preparing_jobs(town))
        source.refresh_from_db()
        return source.message, {post.key: post for post in town.posts.all()}

    return upload


def filler():
    return [(f"f{next(_numbers)}", "", text_for(False)) for _ in range(8)]


def test_copies_have_the_same_text_and_context():
    found = placed(
        thread_post("a", "x", text="I agree"),
        thread_post("b", "x", text="I  AGREE"),
        thread_post("c", "y", text="I agree"),
        thread_post("d", "x", "Trams", text="I agree"),
    )
    assert found["a"].group == found["b"].group == split.text_group("I agree")
    assert len({split.draw(it.group) for it in found.values()}) == 3


def test_posts_under_a_shared_subject_are_placed_as_if_they_had_none():
    posts = [thread_post(f"p{n}", subject=f"Theme {n % 4}") for n in range(40)]
    assert all(post.placement == placement for post, placement in place_posts(posts))


def test_a_threads_title_joins_the_parts_that_a_missing_post_leaves():
    found = placed(
        thread_post("a", "", "Trams"),
        thread_post("b", "gone", "Trams"),
        thread_post("c", "lost", "Buses"),
        thread_post("d", "lost", "Buses"),
    )
    assert found["a"].thread == found["b"].thread != found["c"].thread == found["d"].thread


def test_a_thread_with_most_of_the_corpus_trains():
    found = placed(*(thread_post(f"p{n}", "video", text=text_for(True)) for n in range(5)))
    assert not any(it.is_test for it in found.values())


@pytest.mark.parametrize("seed", range(30))
def test_in_any_order_of_files_a_thread_has_one_side_and_used_posts_never_become_tests(seed):
    rng, stored = random.Random(seed), []
    # Some parents never come, and some form loops.
    parents = {f"p{n}": rng.choice(["", f"p{rng.randrange(45)}"]) for n in range(40)}
    for keys in (list(parents)[start::4] for start in range(4)):
        stored += [thread_post(it, parents[it], text=f"{seed} {rng.randrange(30)}") for it in keys]
        found = placed(*stored)
        for post in stored:
            own, above = found[post.key], found.get(post.parent_key)
            assert not above or (own.thread, own.is_test) == (above.thread, above.is_test)
            assert not post.is_used or own.is_test <= post.placement.is_test
            assert not post.is_used or own.group == post.placement.group
        stored = [
            it._replace(placement=found[it.key], is_new=False, is_used=it.is_used or used)
            for it in stored
            for used in [rng.random() < 0.3]
        ]
        assert placed(*stored) == found


def test_a_late_parent_moves_test_posts_to_training_and_says_so(town, upload):
    _, posts = upload(
        *filler(),
        ("a", "x", text_for(False)),
        ("b", "y", text_for(True)),
        ("c", "b", text_for(True)),
    )
    assert posts["b"].is_test and posts["c"].queue_row.lane == Lane.TEST
    for key in "ab":
        add_labels(town, "Ada", posts[key], {"stance": "for"})
    message, posts = upload(("x", "", text_for(True)), ("y", "x", text_for(True)))
    assert {(posts[key].thread, posts[key].is_test) for key in "abcxy"} == {
        (posts["a"].group, False)
    }
    assert "Moved 1 test post that somebody had worked on" in message
    assert posts["c"].queue_row.lane == Lane.TRAINING
    corpus = load_corpus(town)
    assert len(set(corpus.clusters["thread"].tolist())) == len(corpus) - 4


def test_parents_that_a_later_file_fills_in_part_copies(upload):
    _, posts = upload(*filler(), ("a", "", "I agree"), ("b", "", "I agree"))
    assert posts["a"].group == posts["b"].group
    _, posts = upload(("a", "x", "I agree"), ("b", "y", "I agree"))
    assert posts["a"].queue_row.group != posts["b"].queue_row.group == posts["b"].group
    assert posts["a"].draw != posts["b"].draw


def test_posts_of_the_first_release_stay_as_they_are(town, upload):
    upload(*filler(), ("a", "", text_for(False)), ("b", "", text_for(True)))
    town.posts.update(thread=None)
    town.posts.filter(key="b").update(parent_key="a")
    old = Post.objects.filter(thread=None).order_by("id").values_list("group", "draw", "is_test")
    before = list(old)
    _, posts = upload(("c", "b", text_for(True)))
    assert list(old.all()) == before
    assert not posts["c"].is_test


def test_a_post_that_is_labelled_while_threads_are_placed_keeps_its_side(town, upload, monkeypatch):
    reply, depth = text_for(False), len(connection.atomic_blocks)
    _, posts = upload(*filler(), ("a", "", text_for(True)), ("b", "", reply))
    add_labels(town, "Ada", posts["a"], {"stance": "for"})
    plan = placing._moves

    def plan_then_label(source):
        assert len(connection.atomic_blocks) == depth  # the plan is made outside any lock
        moves = plan(source)
        if not posts["b"].annotations.exists():
            assert any(post.key == "b" and to.is_test for post, to in moves)
            add_labels(town, "Ada", posts["b"], {"stance": "for"})
        return moves

    monkeypatch.setattr(placing, "_moves", plan_then_label)
    message, posts = upload(("b", "a", reply))
    assert not posts["a"].is_test and not posts["b"].is_test and "Moved 1 test post" in message
