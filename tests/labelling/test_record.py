"""What an answer counts for follows from how it came about."""

from datetime import timedelta

import numpy as np
import pytest
from django.apps import apps
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from annotator.labelling.adjudication import decide, send_to_one_more
from annotator.labelling.assignment import next_posts
from annotator.labelling.backfill import infer_circumstances
from annotator.labelling.flags import raise_flag
from annotator.labelling.history import load_answers
from annotator.labelling.models import Purpose
from annotator.setup.configuration import change_settings
from tests.agreement.figures import agreement_document
from tests.factories import (
    CODEBOOK,
    add_labels,
    add_posts,
    debate_texts,
    label_next,
    make_project,
    submit,
)
from tests.files.archive.contents import exported
from tests.files.imports.conftest import save, store  # noqa: F401
from tests.results.figures import shares_document

RELEVANT, FOR, AGAINST = "choice:relevant", {"stance": "for"}, {"stance": "against"}
ON_TOPIC, OFF_TOPIC = {RELEVANT: "yes"}, {RELEVANT: "no"}


@pytest.fixture
def project(db):
    choices = {"relevant": CODEBOOK["choices"]["relevant"]}
    return make_project(**CODEBOOK | {"choices": choices}, overlap_share=1)


@pytest.fixture
def posts(project):
    return add_posts(project, debate_texts(8), columns={"party": "left"})


def observed(project):
    return agreement_document(project)["stance"]["observed"]


def test_no_decision_on_a_gate_moves_agreement(project, posts, alice, bob, reviewer):
    for post, theirs in zip(posts, [AGAINST, FOR, FOR, FOR, FOR, FOR], strict=False):
        submit(alice, post.pk, ON_TOPIC | FOR)
        submit(bob, post.pk, ON_TOPIC | theirs)
    submit(alice, posts[6].pk, ON_TOPIC | FOR)
    submit(bob, posts[6].pk, OFF_TOPIC)
    before = agreement_document(project)
    decide(reviewer, posts[0], OFF_TOPIC)
    decide(reviewer, posts[6], ON_TOPIC)
    submit(bob, posts[6].pk, FOR)  # which only the decision had him asked
    assert agreement_document(project) == before and before["stance"]["n"] == 6
    shut = [row for row in exported(project, "labels") if row["status"] == "shut"]
    assert [(it["id"], it["training"], it["agreement"]) for it in shut] == [("p0", "no", "yes")] * 2


@pytest.mark.parametrize(
    ("between", "minutes", "agreed"), [(0, 0, 1), (2, 4, 1), (3, 0, 0), (0, 6, 0)]
)
def test_only_a_correction_at_once_is_independent(
    project, posts, alice, bob, between, minutes, agreed
):
    submit(alice, posts[0].pk, ON_TOPIC | FOR)
    for post in posts[: 1 + between]:
        submit(bob, post.pk, ON_TOPIC | AGAINST)
    project.annotations.update(created_at=F("created_at") - timedelta(minutes=minutes))
    submit(bob, posts[0].pk, ON_TOPIC | FOR)
    assert observed(project) == agreed
    assert load_answers(project).labels("stance").unaided[0].tolist() == [1, 0]


def test_a_change_in_a_later_file_is_not_independent(project, posts, store):  # noqa: F811
    store(project, "id,annotator,stance\np0,ann,for\np0,bo,against\n", "labels")
    again = "id,annotator,stance,relevant\np0,ann,for,yes\np0,bo,for,yes\n"
    store(project, again, "labels")
    found = agreement_document(project)
    assert (found["stance"]["observed"], found[RELEVANT]["n"]) == (0, 1)


@pytest.mark.parametrize("page", ["agreement:adjudicate", "results:post"])
def test_a_reviewer_who_opened_the_answers_is_not_independent(
    project, posts, alice, reviewer, client_of, page
):
    for post in posts[:2]:
        submit(alice, post.pk, ON_TOPIC | FOR)
    client_of(reviewer).get(reverse(page, args=[project.slug, posts[0].pk]))
    assert {label_next(reviewer), label_next(reviewer)} == {posts[0].pk, posts[1].pk}
    assert agreement_document(project)["stance"]["n"] == 1


@pytest.mark.parametrize("decision", [AGAINST, OFF_TOPIC, ON_TOPIC | AGAINST])
def test_a_doubt_trains_the_model_and_leaves_the_estimate(
    project, owner, alice, reviewer, client_of, decision
):
    add_posts(project, debate_texts(40))
    change_settings(owner, annotators_per_post=1)
    alice.project.refresh_from_db()
    ids = [label_next(alice, index=int(number == 0)) for number in range(20)]
    post = project.posts.get(pk=ids[len(decision) == 1])
    before, learnt = shares_document(project), load_answers(project).by_post()[post.pk][0]
    for question, value in decision.items():
        address = reverse("results:settle_doubt", args=[project.slug, post.pk])
        client_of(reviewer).post(address, {"question": question, "value": value})
    assert decision.items() <= load_answers(project).by_post()[post.pk][0].items() != learnt.items()
    assert shares_document(project) == before
    decide(reviewer, post, ON_TOPIC | FOR, confirm=True)
    assert shares_document(project) == before
    decide(reviewer, project.posts.get(pk=ids[2]), AGAINST)
    assert shares_document(project) != before


def test_a_decision_among_swayed_answers_is_swayed(project, posts, reviewer):
    add_labels(project, "ann", posts[0], FOR, suggested=True)
    decide(reviewer, posts[0], AGAINST)
    labels = load_answers(project).labels("stance")
    assert labels.mean.tolist() == [[0, 1]] and np.isnan(labels.unaided).all()


def test_an_answer_keeps_what_its_post_was_handed_out_under(project, posts, owner):
    change_settings(owner, shown_columns=["party", "age"], overlap_share=0.5)
    [state] = next_posts(owner)
    change_settings(owner, shown_columns=[], overlap_share=1.0, annotators_per_post=3)
    submit(owner, state.row.post_id, OFF_TOPIC)
    [row] = exported(project, "labels")
    found = [row[it] for it in ("purpose", "columns_shown", "overlap", "overlap_share")]
    assert found == ["lot", "party", 2, 0.5]


def test_the_record_of_a_stored_study_is_inferred(project, posts, owner, alice, bob, reviewer):
    def change(**settings):
        change_settings(owner, **settings)
        for person in (alice, bob):
            person.project.refresh_from_db()

    def record():
        fields = "purpose", "suggested", "saw_answers", "is_late", "shown_columns", "overlap"
        return list(project.annotations.order_by("id").values_list(*fields, "overlap_share"))

    change(shown_columns=["party"])
    first = [project.posts.get(pk=label_next(alice)) for _ in range(4)]
    change(shown_columns=[], annotators_per_post=3)
    for _ in range(4):
        last = label_next(bob)
    submit(bob, last, ON_TOPIC | AGAINST)
    submit(bob, bob.annotations.earliest("id").post_id, ON_TOPIC | AGAINST)
    agreed = [it for it in first if it.annotations.count() == 2]
    raise_flag(alice, agreed[0].pk, "Is this sarcasm?")
    decide(reviewer, agreed[0], AGAINST)
    decide(reviewer, project.posts.get(pk=last), AGAINST)
    change(annotators_per_post=1, overlap_share=0.25)
    model_since = timezone.now()
    send_to_one_more(reviewer, agreed[1])
    decide(reviewer, agreed[1], AGAINST, saw_model=True)
    expected = record()
    assert {"lot", "second opinion", "decision", "doubt"} == {it[0] for it in expected}
    assert [it[3] for it in expected].count(True) == 1

    for since in (model_since, project.created_at):
        blank = {"saw_answers": False, "is_late": False, "suggested": False, "shown_columns": []}
        project.annotations.update(purpose=Purpose.FILE, overlap=None, overlap_share=None, **blank)
        infer_circumstances(apps, project.pk, since)
        assert record() == expected
    infer_circumstances(apps, project.pk, None)
    assert not project.annotations.filter(purpose=Purpose.DOUBT)
