"""The methods paragraph says what happened, whatever is set today."""

import pytest

from annotator.labelling.rounds import RoundRequest, start_round
from annotator.results.oversampling import OversampleRequest, oversample
from annotator.results.report.document import study_methods
from annotator.results.report.methods import Methods
from annotator.results.report.works import CROSS_PREDICTION, WILSON, ZRNIC
from annotator.results.sections.shares import share_tables
from annotator.results.study import load_study
from annotator.setup.configuration import change_settings
from annotator.setup.revising import RecodeRequest, recode
from ml.requests import Scope
from tests.factories import CODEBOOK, add_labels, add_posts, debate_texts, label_next, make_project
from tests.learning.studies import label, retrain
from tests.results.conftest import label_at_random


@pytest.fixture
def change(project, owner, alice, bob):
    def change(**settings):
        change_settings(owner, **settings)
        for each in (project, alice.project, bob.project):
            each.refresh_from_db()

    return change


def paragraph(project):
    return study_methods(project).paragraph


def test_the_overlap_and_the_columns_are_those_of_the_labelling(project, alice, bob, change):
    add_posts(project, debate_texts(30), columns={"party": "left", "age": "30"})
    change(shown_columns=["party"])
    for person in [alice] * 4 + [bob] * 4:
        label_next(person)
    change(shown_columns=["age"], overlap_share=0.2, top_topics=3)
    text = paragraph(project)
    assert "20%" not in text and "“age”" not in text and "top 10 by" in text
    assert "Beside each post, annotators could see its “party”." in text
    for _ in range(3):
        label_next(alice)
    text = paragraph(project)
    assert "4 posts when each went to 2 annotators and 3 posts when a random 20% went to 2" in text
    assert "Beside 4 posts, annotators could see their “party”." in text
    assert "top 3 or 10 by" in text


def test_an_oversampling_is_reported_once_a_post_was_drawn_under_it(project, owner, alice):
    for number, party in enumerate(["left", "right"]):
        add_posts(project, debate_texts(40)[number::2], is_test=False, columns={"party": party})
    project.imports.update(columns=["party"])
    for _ in range(14):
        label_next(alice)
    oversample(project, owner, OversampleRequest(by="party", group="left"))
    assert "random sample" in paragraph(project) and "times the chance" not in paragraph(project)
    oversample(project, owner, OversampleRequest(by="party", group="right"))
    label_next(alice)
    oversample(project, owner, OversampleRequest(factor=1))
    assert "“right” 4 times the chance" in paragraph(project) and "“left”" not in paragraph(project)


def test_each_question_has_its_own_sample(db):
    project = make_project(topics=None, choices={"strength": CODEBOOK["choices"]["strength"]})
    posts = add_posts(project, debate_texts(60))
    label_at_random(project, posts[:30], ["for"] * 30)
    assert "For “strength”, estimates rest on no random sample" in paragraph(project)
    source = project.imports.get(is_random=True)
    for post in posts[:15]:
        add_labels(project, "ann", post, {"choice:strength": "1"}, source=source)
    text = paragraph(project)
    assert "For the stance, estimates rest on a simple random sample of 30 posts" in text
    assert "For “strength”, estimates rest on a simple random sample of 15 posts" in text
    assert share_tables(load_study(project), Scope()).sample.unanswered == 15


def test_a_corpus_without_replies_is_given_none(db):
    project = make_project(topics=None)
    label(project, add_posts(project, debate_texts(14), is_test=False, author="ann"))
    retrain(project, model="threads")
    text = paragraph(project)
    assert "the model threads" in text and "A post’s context was its author." in text
    assert "repl" not in text and "parent" not in text


def test_two_works_of_one_year_each_get_their_reference():
    wilson, active, cross = Methods.citing([ZRNIC, CROSS_PREDICTION, WILSON]).references
    assert wilson.startswith("Wilson")
    assert "Active statistical inference" in active and "Cross-prediction" in cross


def test_a_work_that_is_alone_in_its_year_has_no_letter():
    methods = Methods.citing([f"Out of fold ({CROSS_PREDICTION})."]).followed_by(WILSON)
    assert methods.paragraph == "Out of fold (Zrnic and Candès, 2024).\n\nWilson, 1927"
    wilson, cross = methods.references
    assert wilson.startswith("Wilson") and "(2024). Cross-prediction" in cross


def test_the_pilot_that_the_model_learnt_from_is_named(project, owner, alice):
    posts = add_posts(project, debate_texts(30), is_test=False)
    label(project, posts[:14])
    retrain(project, model="unigram")
    for name in ("First", "Second"):
        start_round(project, owner, RoundRequest(name=name, pilot=True, posts=2))
        alice.project.refresh_from_db()
        assert label_next(alice)
    assert "training labels included" not in paragraph(project)
    retrain(project, model="unigram")
    assert "The training labels included those of the pilot “Second”." in paragraph(project)
    for question in ("stance", "topic"):
        recode(project, owner, RecodeRequest(question=question))
    assert "training labels included" not in paragraph(project)
