import json

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse
from sklearn.metrics import cohen_kappa_score

from annotator.agreement.exclusion import set_excluded
from annotator.labelling.history import load_answers
from annotator.labelling.models import Reason
from ml.agreement.figures import NO_OVERLAP, ONE_VALUE
from ml.agreement.questions import measure_questions
from ml.questions import OPINIONS
from tests.agreement.figures import agreement_document, agreement_on
from tests.factories import add_labels, add_posts, debate_texts, label_next, make_project


def stance(project):
    return agreement_document(project)["stance"]


def test_two_annotators_who_share_no_post(project, stances):
    stances("alice", "fa")
    stances("bob", "..fa")
    assert agreement_on(project, "stance").sentence.startswith("No shared posts")
    found = stance(project)
    assert [found[name] for name in ("n", "cohen", "fleiss", "alpha")] == [0, None, None, None]
    assert found["details"]["cohen"]["reason"] == NO_OVERLAP


def test_everyone_always_says_support(project, posts):
    for name in ("alice", "bob"):
        for post in posts[:3]:
            add_labels(project, name, post, {"topic:bus": "support"})
    found = agreement_document(project)["topic"]
    assert (found["observed"], found["cohen"], found["alpha"]) == (1, None, None)
    assert found["details"]["cohen"]["reason"] == ONE_VALUE
    assert agreement_on(project, "topic").sentence.startswith("100% observed")


def test_differing_on_three_of_ten_topics_gives_scikit_learns_kappa(project, posts):
    first = ["support"] * 4 + ["oppose"] * 3 + ["neutral"] * 3
    second = ["oppose", *first[1:4], "neutral", *first[5:9], "support"]
    for name, values in (("alice", first), ("bob", second)):
        for number, value in enumerate(values):
            add_labels(project, name, posts[number // 2], {f"topic:thing {number % 2}": value})
    found = agreement_document(project)["topic"]
    assert (found["n"], found["cohen"]) == (10, pytest.approx(cohen_kappa_score(first, second)))
    assert found["details"]["cohen"]["low"] < found["cohen"] < found["details"]["cohen"]["high"]
    assert found["pairs"][0]["annotators"] == ["alice", "bob"]
    assert found["pairs"][0]["confusion"] == [[3, 1, 0], [0, 2, 1], [1, 0, 2]]
    own = found["questions"]["topic:thing 0"]["cohen"]
    assert own == pytest.approx(cohen_kappa_score(first[::2], second[::2]))


def test_a_page_of_topics_has_the_same_intervals_as_the_whole(project, posts, reviewer, client_of):
    for number, post in enumerate(posts):
        for name, step in (("alice", 2), ("bob", 3)):
            values = {"topic:low": number % step, "topic:rare": step % 2, "topic:high": number % 2}
            given = list(values.items())[: 3 if number > 7 else 1] + list(values.items())[2:]
            add_labels(project, name, post, {key: OPINIONS[place] for key, place in given})
    query = {"kind": "topic", "order": "lowest agreement"}
    page = client_of(reviewer).get(reverse("agreement:questions", args=[project.slug]), query)
    low, high, rare = (question for question, _ in page.context["questions"])
    assert [low.name, high.name, rare.name] == ["low", "high", "rare"]
    assert measure_questions(load_answers(project), "topic", [low.id]) == [low]
    assert low.figures.cohen.low


def test_a_removed_annotators_work_and_kappa_remain(project, alice, stances):
    stances("alice", "ffaa")
    stances("bob", "faaa")
    before = stance(project)
    project.annotators.filter(pk=alice.pk).update(is_removed=True)
    alice.user.delete()
    project.mark_changed()
    assert stance(project) == before and before["cohen"] == 0.5


def test_labels_of_a_posts_file_and_decisions_stay_out(project, stances):
    stances("alice", "ffaa")
    stances("imported", "ffaa")
    stances("judge", "ffaa", role="adjudicator")
    assert stance(project)["n"] == 0


def test_the_last_independent_revision_counts_and_the_rest_is_apart(project, stances):
    stances("alice", "ffaaf")
    stances("bob", "aaaa")
    stances("bob", "f")
    stances("bob", ".f", advised=True)
    stances("bob", "....f", suggested=True)
    found = stance(project)
    assert (found["n"], found["observed"]) == (4, 0.75)
    assert (found["apart"]["assisted"]["n"], found["apart"]["assisted"]["observed"]) == (2, 1)


def test_randomly_drawn_posts_are_also_apart(project, stances):
    stances("alice", "f", reason=Reason.TEST)
    stances("alice", ".a", reason=Reason.RANDOM)
    stances("alice", "..fa", reason=Reason.UNCERTAIN)
    stances("bob", "faaf")
    found = stance(project)
    assert (found["cohen"], found["apart"]["drawn"]["cohen"], found["apart"]["drawn"]["n"]) == (
        0,
        1,
        2,
    )


def test_an_exclusion_gives_both_figures_until_it_is_undone(owner, project, alice, stances):
    for name, letters in (("alice", "aaff"), ("bob", "ffaa"), ("carol", "ffaa")):
        stances(name, letters)
    before = stance(project)
    set_excluded(owner, alice, True)
    found = stance(project)
    assert (found["alpha"], found["apart"]["without_excluded"]["alpha"]) == (before["alpha"], 1)
    set_excluded(owner, alice, False)
    assert stance(project) == before


def test_a_conflict_after_a_merge_is_not_guessed(project, merged):
    assert agreement_document(project)["topic"]["n"] == 0


def test_tags_have_alpha_over_sets(db):
    project = make_project(stance=None, topics=None, tags={"a": "", "b": ""}, targets=["tax"])
    given = {"alice": ["yes no", "no no"], "bob": ["yes yes", "no no"]}
    for number, post in enumerate(add_posts(project, debate_texts(2))):
        for name, own in given.items():
            add_labels(
                project, name, post, dict(zip(["tag:a", "tag:b"], own[number].split(), strict=True))
            )
    found = agreement_document(project)
    assert list(found) == ["target", "tag"]
    assert found["tag"]["masi"] == pytest.approx(4 / 7)
    assert found["tag"]["questions"]["tag:a"]["cohen"] == 1


def test_figures_are_cached_until_someone_answers(project, posts, alice, bob):
    label_next(alice)
    assert stance(project)["n"] == 0
    assert agreement_on(project, "stance") is agreement_on(project, "stance")
    label_next(bob)
    assert stance(project)["n"] == 1


def test_the_command_prints_text_and_json(project, stances):
    stances("alice", "ffaa")
    stances("bob", "faaa")
    text = call_command("agreement", project.slug)
    assert text.startswith("Moderate agreement on 4 stance questions: κ = 0.50.")
    assert "0.5000" in text and "No shared posts" in text
    assert json.loads(call_command("agreement", project.slug, "--json")) == agreement_document(
        project
    )


def test_the_command_names_an_unknown_project(project):
    with pytest.raises(CommandError, match="no project called “nope”"):
        call_command("agreement", "nope")
