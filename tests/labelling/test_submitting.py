import pytest

from annotator.labelling.assignment import next_posts
from annotator.labelling.cards import make_card
from annotator.labelling.consensus import read_units
from annotator.labelling.models import Annotation, Assignment
from annotator.labelling.progress import own_count, project_progress
from annotator.labelling.queue import refresh_posts, set_suggestions
from annotator.labelling.submitting import adjudicate
from annotator.projects.models import Question
from annotator.setup.codebook import add_question, delete_question
from ml.refusal import Refusal
from tests.agreement.figures import independent_stances
from tests.factories import add_labels, add_posts, debate_texts, label_next, question_for, submit

ANSWERS = {"topic:bus": "support", "stance": "for"}


@pytest.fixture
def post(project):
    return add_posts(project, ["I love the bus.", "The bus is late."])[0]


def unit_of(project, key):
    [unit] = [unit for unit in read_units(project) if unit.question.key == key]
    return unit


@pytest.mark.parametrize(
    ("answers", "named"),
    [
        (ANSWERS | {"stance": "banana"}, "banana"),
        (ANSWERS | {"stance": "none"}, "none"),
        (ANSWERS | {"topic:tram": "support"}, "topic:tram"),
        ({"stance": "for"}, "topic:bus"),
    ],
)
def test_a_bad_answer_is_refused_by_name(post, alice, answers, named):
    with pytest.raises(Refusal, match=named):
        submit(alice, post.pk, answers)
    assert not Annotation.objects.exists()


def test_a_change_is_a_new_revision_and_a_repeat_is_none(project, post, alice):
    for answers in (ANSWERS, ANSWERS, ANSWERS | {"stance": "against"}):
        submit(alice, post.pk, answers)
    stances = Annotation.objects.filter(answers__question__kind="stance").order_by("id")
    assert list(stances.values_list("answers__value", flat=True)) == ["for", "against"]
    assert unit_of(project, "stance").answers == {alice.pk: "against"}
    assert own_count(alice) == project_progress(project).labelled == 1


def test_a_card_holds_nobody_elses_answers(post, alice, bob):
    submit(alice, post.pk, ANSWERS)
    [state] = next_posts(bob)
    assert state.row.post_id == post.pk
    assert {each.answer for each in make_card(state, bob.pk, revising=True).questions} == {None}


def test_consensus_is_the_adjudicator_then_a_majority_then_the_file(project, post, reviewer):
    add_labels(project, "imported", post, {"stance": "against"})
    add_labels(project, "one", post, {"stance": "for"})
    assert unit_of(project, "stance").consensus == "for"
    add_labels(project, "two", post, {"stance": "against"})
    assert unit_of(project, "stance").consensus == "against"
    adjudicate(reviewer, post.pk, {"stance": "for"})
    unit = unit_of(project, "stance")
    assert (unit.consensus, unit.is_disputed, len(unit.answers)) == ("for", True, 2)


def test_a_tie_has_no_consensus(project, post, alice, bob):
    submit(alice, post.pk, ANSWERS)
    submit(bob, post.pk, ANSWERS | {"stance": "against"})
    assert unit_of(project, "stance").consensus is None


def test_a_change_after_a_reviewers_note_is_not_independent(project, post, alice):
    submit(alice, post.pk, ANSWERS)
    Assignment.objects.update(advised=True)
    submit(alice, post.pk, ANSWERS | {"stance": "against"})
    unit = unit_of(project, "stance")
    assert (independent_stances(project), unit.answers) == (
        {alice.pk: "for"},
        {alice.pk: "against"},
    )


def test_an_added_topic_is_asked_of_those_who_had_finished(project, post, alice, bob):
    submit(alice, post.pk, ANSWERS)
    submit(bob, post.pk, ANSWERS | {"topic:Fares": "oppose"}, added_topics=["Fares"])
    [state] = next_posts(alice)
    assert [each.key for each in make_card(state, alice.pk).questions] == ["topic:fares"]
    submit(alice, post.pk, {"topic:fares": "oppose"})
    assert unit_of(project, "topic:fares").consensus == "oppose"
    assert project_progress(project).finished == 1


def test_an_answer_survives_its_question_being_renamed_meanwhile(project, post, alice):
    next_posts(alice, 2)
    Question.objects.filter(name="bus").update(name="coach")
    submit(alice, post.pk, ANSWERS)
    assert unit_of(project, "topic:coach").consensus == "support"


def test_a_merge_shows_a_conflict_until_the_person_answers_again(project, post, alice):
    submit(alice, post.pk, ANSWERS | {"topic:coach": "oppose"}, added_topics=["coach"])
    Question.objects.filter(name="coach").update(merged_into=question_for(project, "topic:bus"))
    refresh_posts(project, [post.pk])
    unit = unit_of(project, "topic:bus")
    assert (unit.answers, unit.conflicts) == ({}, {alice.pk: {"bus": "support", "coach": "oppose"}})
    submit(alice, post.pk, ANSWERS)
    assert unit_of(project, "topic:bus").answers == {alice.pk: "support"}


def test_suggestions_skip_test_posts_and_some_training_posts(project, alice):
    posts = add_posts(project, debate_texts(40))
    set_suggestions(project, {post.pk: {"stance": "for"} for post in posts})
    label_next(alice)
    assert not Annotation.objects.get().suggested
    project.show_suggestions = True
    while label_next(alice):
        pass
    kinds = {(a.post.is_test, bool(a.suggestion), a.suggested) for a in Annotation.objects.all()}
    assert kinds >= {(True, False, False), (False, True, True), (False, True, False)}
    assert not Annotation.objects.filter(post__is_test=True, suggested=True).exists()


def test_an_answer_goes_to_a_tag_that_was_deleted_and_added_again(project, post, owner, alice):
    tag = add_question(owner, "tag", "joke")
    refresh_posts(project, [post.pk])
    next_posts(alice, 2)
    delete_question(owner, tag)
    add_question(owner, "tag", "joke")
    submit(alice, post.pk, ANSWERS | {"tag:joke": "yes"})
    assert unit_of(project, "tag:joke").consensus == "yes"
