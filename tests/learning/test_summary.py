from dataclasses import replace

import pytest
from playwright.sync_api import expect

from annotator.learning.predictions.refreshing import live_run
from annotator.learning.sections.summary import best_rival, grade, rival_sentence
from annotator.projects.models import Role
from ml.figure import Figure
from ml.runs.report import TEST, SystemScore
from tests.factories import make_member, make_project
from tests.learning.corpora import label_from_file, store_posts
from tests.learning.reading import address, read


def test_scores_open_in_words_and_keep_the_tables_one_click_away(trained, admin_of):
    client = admin_of(trained)
    page = read(client, trained, "scores")
    assert "The model is good. Judged by cross-validation over 30 training posts" in page
    assert "<table" not in client.get(address(trained, "scores")).text
    assert "Conversion rules" in read(client, trained, "score_details")


@pytest.mark.parametrize(
    ("score", "words"),
    [
        (Figure(0.9, 50, 0.8, 0.95), "is good"),
        (Figure(0.7, 50, 0.6, 0.8), "is fair"),
        (Figure(0.55, 500, 0.5, 0.6), "only a little better"),
        (Figure(0.9, 5, 0.3, 1), "not yet clearly better"),
        (Figure(None, 0), "no score"),
    ],
)
def test_a_grade_is_measured_from_guessing(score, words):
    assert words in grade(score, score, SystemScore("majority", Figure(0.4, 50), Figure(0.4, 50)))


def test_a_model_that_is_right_no_more_often_than_a_guess_is_not_called_fair():
    guessing = SystemScore("majority", Figure(0.39, 60), Figure(0.65, 60))
    score = Figure(0.64, 60, 0.51, 0.77)
    assert "not yet clearly better" in grade(score, Figure(0.67, 60, 0.55, 0.78), guessing)
    assert "only a little" in grade(score, Figure(0.7, 600, 0.66, 0.74), guessing)


@pytest.mark.parametrize(
    ("lead", "verdict"),
    [
        (Figure(0.057, 60, -0.06, 0.17), "may well be noise. Its lead is +5.7"),
        (Figure(0.057, 600, 0.02, 0.09), "probably more than noise"),
        (None, "did not test"),
    ],
)
def test_another_models_higher_score_is_called_noise_or_not(trained, lead, verdict):
    report = live_run(trained).report
    assert all(it.lead.n == 30 for it in report.ablation)
    own = replace(report.groups["stance"], basis=TEST, score=Figure(0.629, 60))
    unigram = replace(report.ablation[0], score=Figure(0.686, 60), lead=lead)
    sentence = rival_sentence(best_rival(replace(report, ablation=[unigram]), own), True)
    assert "“Words” (unigram) scored higher on the test posts: 68.6 against 62.9" in sentence
    assert verdict in sentence
    assert best_rival(replace(report, ablation=[]), own) is None


def test_a_term_explains_itself_by_click_and_keyboard(transactional_db, page_of):
    project = make_project(topics=None)
    label_from_file(project, store_posts(project, 3), "for")
    page = page_of(make_member(project, "owner", Role.ADMIN))
    page.goto(address(project, "results"))
    term, note = page.get_by_role("button", name="n", exact=True), page.locator(".term-note")
    term.click()
    expect(note).to_be_in_viewport()
    expect(note).to_contain_text("How many labelled posts")
    page.keyboard.press("Escape")
    expect(note).to_be_hidden()
    term.press("Enter")
    expect(note).to_be_visible()
