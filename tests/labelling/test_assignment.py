from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from django.db import connection
from django.utils import timezone

from annotator.labelling.assignment import leave_post, next_posts, revisit_skipped
from annotator.labelling.models import Annotation, Assignment, Reason
from annotator.labelling.progress import project_progress
from annotator.labelling.selection import reset_priorities, set_priorities
from annotator.labelling.submitting import ask_one_more
from tests.factories import (
    add_labels,
    add_posts,
    answer_all,
    debate_texts,
    label_next,
    make_member,
    make_project,
    submit,
)


def expire_holds():
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))


def next_id(annotator):
    return next((state.row.post_id for state in next_posts(annotator)), None)


def work_through(annotator):
    return list(iter(lambda: label_next(annotator), None))


def at_once(function, people):
    barrier = Barrier(len(people))

    def call(person):
        barrier.wait()
        try:
            return function(person)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as pool:
        return list(pool.map(call, people))


@pytest.fixture
def single(db):
    project = make_project("single", annotators_per_post=1, aim="classify")
    return project, make_member(project, "alice"), make_member(project, "bob")


def test_asking_twice_gives_the_same_post(project, alice):
    add_posts(project, debate_texts(4))
    assert next_id(alice) == next_id(alice) is not None


def test_each_post_goes_to_as_many_people_as_the_scheme_says(project, alice, bob, owner):
    add_posts(project, debate_texts(6))
    assert len(work_through(alice)) == len(work_through(bob)) == 6
    assert work_through(owner) == []
    assert project_progress(project).finished == 6


def test_half_finished_posts_come_first(project, alice, bob):
    add_posts(project, debate_texts(20))
    started = {label_next(alice) for _ in range(3)}
    assert {label_next(bob) for _ in range(3)} == started


@pytest.mark.races
@pytest.mark.django_db(transaction=True)
def test_two_requests_at_once_get_different_posts(single):
    project, alice, bob = single
    add_posts(project, debate_texts(2))
    assert len(set(at_once(next_id, [alice, bob])) - {None}) == 2


@pytest.mark.races
@pytest.mark.django_db(transaction=True)
def test_a_crowd_never_exceeds_the_overlap(project):
    add_posts(project, debate_texts(12))
    at_once(work_through, [make_member(project, f"person{n}") for n in range(5)])
    posts = list(Annotation.objects.values_list("post", flat=True))
    assert sorted(posts) == sorted(2 * list(project.posts.values_list("id", flat=True)))


@pytest.mark.races
@pytest.mark.django_db(transaction=True)
def test_two_tabs_submitting_at_once_make_one_annotation(project, alice):
    add_posts(project, debate_texts(2))
    [state] = next_posts(alice)
    at_once(lambda person: submit(person, state.row.post_id, answer_all(state)), [alice, alice])
    assert Annotation.objects.count() == 1


def test_a_held_post_goes_to_another_when_the_hold_ends(single):
    project, alice, bob = single
    [post] = add_posts(project, debate_texts(1))
    assert (next_id(alice), next_id(bob)) == (post.pk, None)
    expire_holds()
    assert next_id(bob) == post.pk


def test_a_late_answer_is_saved_even_if_the_post_was_taken(single):
    project, alice, bob = single
    add_posts(project, debate_texts(2))
    first, second = next_posts(alice, 2)
    expire_holds()
    assert submit(alice, first.row.post_id, answer_all(first))
    assert next_id(bob) == second.row.post_id
    assert submit(alice, second.row.post_id, answer_all(second))
    assert submit(bob, second.row.post_id, answer_all(second))


def test_a_skipped_post_goes_to_others_and_can_be_revisited(single):
    project, alice, bob = single
    [post] = add_posts(project, debate_texts(1))
    leave_post(alice, next_id(alice), Assignment.Status.SKIPPED)
    assert (next_id(alice), next_id(bob)) == (None, post.pk)
    leave_post(bob, post.pk, Assignment.Status.OPEN)
    revisit_skipped(alice)
    assert next_id(alice) == post.pk


def test_test_posts_keep_their_share_and_their_order(single):
    project, alice, _ = single
    tests = add_posts(project, debate_texts(60)[:30], is_test=True)
    add_posts(project, debate_texts(60)[30:], is_test=False)
    served = [label_next(alice) for _ in range(30)]
    in_order = [post.pk for post in sorted(tests, key=lambda post: post.draw)]
    assert [pk for pk in served if pk in in_order] == in_order[:6]
    first = Annotation.objects.get(post=in_order[0])
    assert (first.reason, first.chance) == (Reason.TEST, pytest.approx(1 / 30))


def test_work_follows_the_priorities_to_the_last_post(single):
    project, alice, _ = single
    ids = [post.pk for post in add_posts(project, debate_texts(5), is_test=False)]
    set_priorities(project, {pk: 1 - pk * 1e-9 for pk in ids}, Reason.UNCERTAIN)
    assert work_through(alice) == ids[::-1]
    assert set(Annotation.objects.values_list("reason", "chance")) == {(Reason.UNCERTAIN, None)}


def test_before_any_model_the_key_topics_are_covered(single):
    project, alice, _ = single
    bare = [f"Well, {number}." for number in range(20)]
    posts = add_posts(project, [*bare, *debate_texts(3)], is_test=False)
    assert {label_next(alice) for _ in range(3)} == {post.pk for post in posts[-3:]}


def test_a_duplicate_of_a_labelled_text_waits_for_the_other_posts(single):
    project, alice, _ = single
    texts = debate_texts(4)
    add_posts(project, [*texts, *(text.upper() for text in texts)], is_test=False)
    reset_priorities(project)
    groups = [project.posts.get(pk=pk).group for pk in work_through(alice)]
    assert len(groups) == 8
    assert len(set(groups[:4])) == 4


def test_an_imported_answer_is_not_asked_again(project, alice):
    with_topics, _, bare = add_posts(project, [*debate_texts(2), "Never."])
    for post in project.posts.all():
        add_labels(project, "imported", post, {"stance": "for"})
    states = {state.row.post_id: state for state in next_posts(alice, 3)}
    assert bare.pk not in states
    assert [each.key for each in states[with_topics.pk].open_to(alice.pk)] == [
        "topic:bus",
        "topic:tax",
        "topic:time",
    ]


def test_a_later_import_changes_no_handed_out_post(project, alice, bob):
    first, _ = add_posts(project, ["The bus and the tram.", "The bus."])
    asked = {state.row.post_id: answer_all(state) for state in next_posts(alice, 2)}
    add_posts(project, ["The tram is late.", "The tram is clean."])
    again = {state.row.post_id: answer_all(state) for state in next_posts(bob, 2)}
    assert asked == again
    assert list(asked[first.pk]) == ["topic:bus", "stance"]


def test_one_more_annotator_can_be_asked(single):
    project, alice, bob = single
    [post] = add_posts(project, debate_texts(1))
    label_next(alice)
    ask_one_more(project, post.pk)
    assert (work_through(alice), work_through(bob)) == ([], [post.pk])
