"""Choices and gates, from the first run to the pages and the API."""

from io import StringIO

import numpy as np
import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import transaction
from django.urls import reverse

from annotator.api.tokens import create_token
from annotator.core.jobs.running import run_job
from annotator.learning.predictions.loading import own_predictions
from annotator.learning.predictions.staleness import live_run
from annotator.learning.predictions.texts import request_texts
from annotator.learning.runs.outdated import outdated_reasons
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from ml.codebook import Codebook
from ml.models.entail.hypotheses import wordings
from ml.questions import Description
from tests.factories import CODEBOOK, add_labels, add_posts, make_project, question_for
from tests.learning.studies import predicted

CASES = [
    ("Town cars cost us money, ban them.", "yes", "for", "cost", "4"),
    ("Town streets without cars are a danger at night.", "yes", "against", "safety", "2"),
    ("My cake recipe has eggs.", "no", "for", "health", "1"),
]
KEYS = ("choice:relevant", "stance", "choice:frame", "choice:strength")


@pytest.fixture(scope="module")
def coded_once(django_db_setup, django_db_blocker):
    """Posts p0 to p17 are labelled, a third of them behind a shut gate, and p18 to p20 are not."""
    with django_db_blocker.unblock(), transaction.atomic():
        project = make_project("coded", annotators_per_post=1, **CODEBOOK)
        posts = add_posts(project, [f"{CASES[n % 3][0]} {n}" for n in range(21)], is_test=False)
        for number, post in enumerate(posts[:18]):
            add_labels(project, "ann", post, dict(zip(KEYS, CASES[number % 3][1:], strict=True)))
        call_command("train", "coded", model="unigram", stdout=(output := StringIO()))
        yield project.pk, output.getvalue()
        transaction.set_rollback(True)


@pytest.fixture
def coded(coded_once, db):
    return Project.objects.get(pk=coded_once[0])


@pytest.mark.slow
def test_a_gated_question_learns_only_from_posts_that_pass_its_gate(coded, coded_once):
    run = live_run(coded)
    assert [run.report.groups[key].training_posts for key in KEYS] == [18, 12, 12, 18]
    assert [run.report.groups[key].score.value for key in KEYS] == [1, 1, 1, 1]
    assert "Choice:frame: unigram, by cross-validation over 12" in coded_once[1]
    assert run.codebook == load_codebook(coded) and not outdated_reasons(run)


def test_behind_a_shut_gate_there_are_probabilities_and_a_suggestion_but_no_answer(coded):
    answers = {key: it[0] for key, it in predicted(coded).items()}
    assert tuple(answers["p19", key] for key in KEYS) == CASES[1][1:]
    assert [answers.get(("p20", key)) for key in KEYS] == ["no", None, None, "1"]
    frame = question_for(coded, "choice:frame")
    packed = own_predictions(coded, frame)
    assert packed.values[18:].tolist() == [0, 1, -1]
    assert packed.best.shape == (21, 6)
    assert np.allclose(packed.best.sum(axis=1), 1)
    assert coded.queue_rows.get(post__key="p20").suggestion.keys() == set(KEYS)


def test_the_pages_and_the_api_show_each_choice(coded, admin_of):
    client = admin_of(coded)

    def page(name, *args, **query):
        return client.get(reverse(name, args=[coded.slug, *args]), query)

    assert "<h2>Frame</h2>" in page("learning:scores").text
    assert "Strength" in page("learning:runs").text
    assert "environment" in page("learning:models", kind="choice:frame").text
    assert "Share of the corpus" in page("learning:learning", kind="choice:frame").text
    job = request_texts(coded, [CASES[2][0]])
    run_job(job.pk)
    tried = page("learning:tried_text", job.pk).text
    assert ">relevant</th>" in tried and ">frame</th>" not in tried
    token = {"Authorization": f"Bearer {create_token(User.objects.get(username='owner'), 'Test')}"}
    listed = client.get(reverse("api:predictions", args=[coded.slug]), headers=token).json()
    last = listed["results"][-1]["answers"]
    assert {it["question"]: list(it["probabilities"]) for it in last} == {
        "choice:relevant": ["yes", "no"],
        "choice:strength": list("12345"),
    }


@pytest.mark.slow
def test_choices_are_answered_from_no_labels_by_the_real_model(db):
    choices = {
        "food": {"text": "Is the post about food?", "values": ["yes", "no"]},
        "theme": {"text": "What is it about?", "values": ["cooking", "football", "other"]},
        "strength": CODEBOOK["choices"]["strength"],
    }
    project = make_project("unlabelled", stance=None, topics=None, choices=choices)
    add_posts(project, ["Bake the cake with eggs and flour.", "The striker scored a late goal."])
    call_command("train", project.slug, stdout=StringIO())
    answers = predicted(project)
    found = [answers[post, f"choice:{name}"][0] for post in ("p0", "p1") for name in choices]
    assert found == ["yes", "cooking", "1", "no", "football", "1"]
    assert answers["p0", "choice:strength"][1] == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("text", "sentences", "expected"),
    [
        ("Is the post about buses?", {"no": "", "yes": ""}, ((), ("This text is about buses.",))),
        ("Does the author swear?", {"yes": "", "no": ""}, (("The author does swear.",), ())),
        (
            "Sarcasm?",
            {"yes": "", "no": "It is sincere."},
            (("Sarcasm? Yes.",), ("It is sincere.",)),
        ),
        ("Why?", {"cost": "", "other": ""}, (("This text is about cost.", "Why? Cost."), ())),
        ("How rude?", {"1": "", "2": ""}, (("How rude?",), ("How rude?",))),
    ],
)
def test_a_value_without_a_sentence_gets_hypotheses_from_its_question(text, sentences, expected):
    assert wordings(Codebook((Description("choice:it", sentences, text),)), "choice:it") == expected
