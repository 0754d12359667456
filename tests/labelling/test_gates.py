"""Choices, and what a gate does to the questions behind it."""

import pytest

from annotator.labelling.adjudication import decide
from annotator.labelling.assignment import find_state, next_posts
from annotator.labelling.cards import make_card
from annotator.labelling.consensus import read_units
from annotator.labelling.history import load_answers
from annotator.labelling.progress import project_progress
from annotator.labelling.queue import refresh_posts
from annotator.projects.models import IMPORTED
from ml.gates import GateState
from ml.refusal import Refusal
from tests.factories import CODEBOOK, add_labels, add_posts, make_project, submit

RELEVANT, FRAME, STRENGTH = "choice:relevant", "choice:frame", "choice:strength"
ON_TOPIC = {RELEVANT: "yes", "stance": "for", FRAME: "other", STRENGTH: "5"}
OFF_TOPIC = {RELEVANT: "no", STRENGTH: "5"}


@pytest.fixture
def project(db):
    return make_project(**CODEBOOK)


@pytest.fixture
def post(project):
    return add_posts(project, ["Close the centre to cars."])[0]


def answer(person, answers):
    [state] = next_posts(person)
    submit(person, state.row.post_id, answers)


def consensus(project, **options):
    return {unit.question.key: unit.consensus for unit in read_units(project, **options)}


def asked_of(person):
    cards = [make_card(state, person.pk) for state in next_posts(person)]
    return {question.key: question.only_if for card in cards for question in card.questions}


def test_a_gate_comes_before_what_it_gates(post, alice):
    gate = {RELEVANT: ("yes",)}
    expected = [(RELEVANT, {}), ("stance", gate), (FRAME, gate), (STRENGTH, {})]
    assert list(asked_of(alice).items()) == expected


def test_an_open_gate_needs_its_answers_and_a_shut_one_takes_none(post, alice):
    with pytest.raises(Refusal, match="“stance” has no answer"):
        answer(alice, OFF_TOPIC | {RELEVANT: "yes"})
    with pytest.raises(Refusal, match="“stance” is not asked when “choice:relevant” is “no”"):
        answer(alice, ON_TOPIC | {RELEVANT: "no"})
    with pytest.raises(Refusal, match="Use 1, 2, 3, 4, 5"):
        answer(alice, ON_TOPIC | {STRENGTH: "yes"})


def test_a_shut_question_is_not_missing(project, post, alice, bob):
    answer(alice, OFF_TOPIC)
    assert project_progress(project).missing == 1
    answer(bob, OFF_TOPIC)
    assert (project_progress(project).finished, consensus(project)) == (1, OFF_TOPIC)


def test_changing_ones_answer_to_a_gate_leaves_nothing_stale(project, post, alice):
    answer(alice, ON_TOPIC)
    assert consensus(project) == ON_TOPIC
    submit(alice, post.pk, {RELEVANT: "no"})
    assert consensus(project, with_gated=True) == OFF_TOPIC
    card = make_card(find_state(project, post.pk), alice.pk, revising=True)
    assert [question.key for question in card.questions] == list(ON_TOPIC)
    with pytest.raises(Refusal, match="“stance” has no answer"):
        submit(alice, post.pk, {RELEVANT: "yes"})
    submit(alice, post.pk, ON_TOPIC | {"stance": "against"})
    assert consensus(project)["stance"] == "against"


def test_what_is_behind_a_disputed_gate_waits_for_its_decision(project, post, alice, bob, reviewer):
    answer(alice, ON_TOPIC)
    answer(bob, OFF_TOPIC)
    assert project_progress(project).finished == 1
    assert consensus(project) == {RELEVANT: None, STRENGTH: "5"}
    stance = read_units(project, with_gated=True)[0]
    assert (stance.gate, stance.consensus) == (GateState.UNDECIDED, None)
    assert stance.answers == {alice.pk: "for"}

    decide(reviewer, post, {RELEVANT: "yes"})
    assert consensus(project) == ON_TOPIC
    assert (asked_of(alice), asked_of(bob)) == ({}, {"stance": {}, FRAME: {}})
    answer(bob, {"stance": "for", FRAME: "cost"})
    assert consensus(project) == ON_TOPIC | {FRAME: None}

    assert decide(reviewer, post, {RELEVANT: "no", FRAME: "cost"}) == 1
    assert (consensus(project), project_progress(project).missing) == (OFF_TOPIC, 0)
    with pytest.raises(Refusal, match="not asked when"):
        decide(reviewer, post, {FRAME: "cost"})


def test_an_adjudicator_who_opens_a_gate_may_answer_behind_it(project, post, alice, bob, reviewer):
    answer(alice, OFF_TOPIC)
    answer(bob, OFF_TOPIC)
    decide(reviewer, post, ON_TOPIC)
    assert (consensus(project), project_progress(project).missing) == (ON_TOPIC, 0)


def test_an_excluded_annotator_shuts_no_gate_for_the_others(project, post, alice, bob):
    answer(alice, ON_TOPIC)
    answer(bob, OFF_TOPIC)
    project.annotators.filter(pk=bob.pk).update(is_excluded=True)
    assert consensus(project, with_excluded=True)["stance"] == "for"


def test_a_label_that_came_without_its_gate_counts_until_that_is_shut(project, post, alice):
    add_labels(project, IMPORTED, post, {"stance": "against"})
    assert consensus(project) == {"stance": "against"}
    assert list(asked_of(alice)) == [RELEVANT, FRAME, STRENGTH]
    answer(alice, OFF_TOPIC)
    assert consensus(project) == OFF_TOPIC


def test_an_imported_gate_decides_what_is_asked(project, post, alice):
    add_labels(project, IMPORTED, post, {RELEVANT: "no", "stance": "for"})
    assert (list(asked_of(alice)), consensus(project)) == ([STRENGTH], {RELEVANT: "no"})


def test_an_edited_gate_applies_to_the_answers_so_far(project, post, alice, bob):
    answer(alice, ON_TOPIC)
    answer(bob, ON_TOPIC)
    load_answers(project).table()
    project.questions.filter(name="strength").update(only_if={FRAME: ["cost"]})
    assert STRENGTH not in consensus(project)
    submit(alice, post.pk, {RELEVANT: "no"})
    project.questions.filter(kind="stance").update(only_if={})
    refresh_posts(project, [post.pk])
    assert consensus(project) == {"stance": "for", RELEVANT: None}


def test_a_gate_that_was_renamed_on_the_screen_still_shuts(project, post, alice):
    next_posts(alice)
    project.questions.filter(name="relevant").update(name="on topic")
    project.questions.exclude(only_if={}).update(only_if={"choice:on topic": ["yes"]})
    submit(alice, post.pk, OFF_TOPIC)
    assert consensus(project) == {"choice:on topic": "no", STRENGTH: "5"}


def test_a_choice_of_twenty_values_is_counted_in_its_present_order(db):
    values = [f"v{number}" for number in range(20)]
    project = make_project(topics=None, choices={"kind": {"text": "Which?", "values": values}})
    [post] = add_posts(project, ["A post."])
    add_labels(project, "ann", post, {"choice:kind": "v19"})
    [unit] = load_answers(project).table().units
    assert (unit["consensus"], unit["counts"].tolist()) == (19, [0] * 19 + [1])
    project.questions.filter(name="kind").update(options=[(it, "") for it in values[::-1]])
    assert load_answers(project).table().units["consensus"].tolist() == [0]
