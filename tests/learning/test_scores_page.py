from dataclasses import asdict, replace

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.core.caching import forget
from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.models import Status
from annotator.core.jobs.running import run_job
from annotator.learning.models import PredictedAnswer, Schedule
from annotator.learning.predictions.packing import finish_packing
from annotator.learning.predictions.refreshing import live_run
from annotator.learning.runs.requesting import run_jobs
from annotator.learning.sections.learning import learning_sentence
from annotator.projects.models import Role
from ml.figure import Figure
from ml.runs.report import Change, CurvePoint
from tests.factories import add_posts, debate_texts, make_member, question_for
from tests.learning.reading import address, read, words
from tests.learning.studies import label, retrain

FOR_ADMINS = [
    *("scores", "score_details", "runs", "models", "multilabel", "learning", "suggestions"),
    *("try_text", "results", "topic_results", "split"),
]
FOR_REVIEWERS = ["posts", "doubts"]


def amend_report(project, **changes):
    run = live_run(project)
    run.report_json = asdict(replace(run.report, **changes))
    run.save()


def test_every_page_of_an_empty_project_says_what_to_do(project, admin_of):
    client = admin_of(project)
    for route in FOR_ADMINS + FOR_REVIEWERS:
        assert 'class="empty"' in client.get(address(project, route)).text, route


def test_reviewers_browse_and_the_rest_is_for_admins(trained, client_of):
    reviewer = client_of(make_member(trained, "reviewer", Role.REVIEWER))
    annotator = client_of(make_member(trained, "alice"))
    for route in FOR_ADMINS + FOR_REVIEWERS:
        status = reviewer.get(address(trained, route)).status_code
        assert status == (200 if route in FOR_REVIEWERS else 403), route
        assert annotator.get(address(trained, route)).status_code == 403, route


def test_retrain_shows_the_job_and_then_what_is_missing(project, admin_of):
    label(project, add_posts(project, debate_texts(4), is_test=False)[::2])
    client = admin_of(project)
    waiting = client.post(address(project, "retrain"), {"model": "crdd-both"}, follow=True)
    assert "No worker is running" in words(waiting) and "hx-get" in waiting.text
    job = run_jobs(project).get()
    run_job(job.pk)
    page = read(client, project, "scores")
    assert "The last run did not finish" in page and "every answer is “for”" in page


def test_a_run_can_be_cancelled(project, admin_of):
    client = admin_of(project)
    client.post(address(project, "retrain"))
    assert "The run is cancelled" in words(client.post(address(project, "cancel"), follow=True))
    assert run_jobs(project).get().status == Status.CANCELLED


def test_an_unknown_model_is_refused(project, admin_of):
    response = admin_of(project).post(address(project, "retrain"), {"model": "banana"})
    assert response.status_code == 400 and "“banana” is not a model" in response.text
    assert not run_jobs(project).exists()


def test_the_dashboard_has_the_papers_tables(trained, admin_of):
    page, report = read(admin_of(trained), trained, "score_details"), live_run(trained).report
    assert [row.name for row in report.ablation] == ["unigram", "crdd", "crdd-ext1", "crdd-both"]
    for row in [report.groups["stance"].majority, *report.ablation]:
        assert f"{100 * row.score.value:.1f} {100 * row.score.low:.1f} to" in page
    assert "by cross-validation over 30 training posts" in page
    assert "The model “Sentences on the topic” (crdd-topic) scores" in page
    assert "tax for in 14 of 14 posts against in 16 of 16 posts" in page


def test_it_says_which_posts_the_ilp_changed_and_why(trained, admin_of):
    report, post = live_run(trained).report, trained.posts.get(key="p3")
    change = Change(post.pk, "for", "against", 0.55, "against", [(report.rules[0], 0.9)])
    amend_report(trained, ilp=replace(report.ilp, changed=1, corrected=1, changes=[change]))
    response = admin_of(trained).get(address(trained, "score_details"))
    assert "90% likely to oppose “bus” → against" in words(response)
    assert address(trained, "post", post.pk) in response.text


def test_it_says_which_encoder_is_missing(trained, admin_of):
    amend_report(trained, notes=["Left out: entail. The model could not be loaded."])
    for route in ("scores", "models"):
        assert "Left out: entail." in read(admin_of(trained), trained, route)


def test_a_model_without_labels_has_no_score_and_says_why(trained, admin_of):
    stance, unknown = live_run(trained).report.groups["stance"], Figure(None, 0, reason="No post.")
    choice = replace(stance.choice, training_posts=0, candidates=[], forced=False)
    blank = dict.fromkeys(["score", "accuracy", "single_answers"], unknown)
    bare = replace(stance, **blank, choice=choice, training_posts=0, calibration=[], curve=[])
    amend_report(trained, groups={"stance": bare}, ablation=[], ilp=None)
    live_run(trained).held_out.all().delete()
    client = admin_of(trained)
    assert "has no score yet. No post." in read(client, trained, "scores")
    assert "from the scheme’s sentences alone" in read(client, trained, "models")
    assert "labelled posts to judge them by" in read(client, trained, "learning")


def test_an_earlier_run_can_be_read_and_put_back(trained, admin_of):
    client, first = admin_of(trained), live_run(trained)
    retrain(trained)
    assert "2 runs so far" in read(client, trained, "runs")
    assert "Scores over runs" in read(client, trained, "score_details")
    assert f"Run {first.pk} is not live" in read(client, trained, "run", first.pk)
    client.post(address(trained, "restore", first.pk))
    assert live_run(trained) == first


def test_another_projects_run_is_not_found(trained, project, admin_of):
    client, run = admin_of(project), live_run(trained)
    assert client.get(address(project, "run", run.pk)).status_code == 404
    assert client.post(address(project, "restore", run.pk)).status_code == 404


def test_each_model_has_its_share_of_the_corpus(trained, admin_of):
    report = live_run(trained).report
    stance = report.groups["stance"]
    fast = replace(stance.classifiers[0], name="quick", score=Figure(0.612, 30, 0.5, 0.7))
    groups = report.groups | {"stance": replace(stance, classifiers=[*stance.classifiers, fast])}
    amend_report(trained, groups=groups)
    rows = PredictedAnswer.objects.filter(question=question_for(trained, "stance"))
    rows.filter(post__key__in=["p0", "p1"]).update(model="quick+ilp")
    Schedule.objects.update(needs_packing=True)
    finish_packing(trained)
    for route in ("score_details", "models"):
        page = read(admin_of(trained), trained, route)
        assert "4.9% 2 61.2 50.0 to 70.0" in page and "95.1% 39" in page


def test_calibration_is_shown_for_each_kind(trained, admin_of):
    for kind, answers in (("stance", 30), ("topic", 59)):
        page = read(admin_of(trained), trained, "models", kind=kind)
        assert f"right, over {answers} answers by cross-validation" in page


def test_coverage_follows_the_accuracy_that_is_picked(trained, admin_of):
    client = admin_of(trained)
    assert "It can label 100% of the corpus" in read(client, trained, "learning", accuracy=70)
    assert "No part of the corpus" in read(client, trained, "learning", accuracy=99)
    assert "80%" in read(client, trained, "learning", accuracy="nan", kind="banana")


@pytest.mark.parametrize(
    ("gain", "verdict"),
    [
        (Figure(0.05, 50, 0.01, 0.09), "are likely to help: going from 50 to 100"),
        (Figure(0.0, 50, -0.01, 0.01), "are unlikely to help"),
        (Figure(0.02, 50, -0.04, 0.09), "too early to tell"),
        (None, "too few labels"),
    ],
)
def test_the_learning_curve_has_a_plain_sentence(gain, verdict):
    score = Figure(0.7, 50, 0.6, 0.8)
    assert verdict in learning_sentence([CurvePoint(50, score), CurvePoint(100, score, gain)])


def test_texts_are_tried_as_a_job(trained, admin_of):
    client = admin_of(trained)
    typed = "🚀 I hate the <bus> and the tax is terrible.\r\n\r\nI love the bus."
    link = client.post(address(trained, "try_text"), {"texts": typed}).url
    assert "No worker is running" in words(client.get(link))
    finish_jobs(trained.jobs.filter(kind="predict_texts"))
    response = client.get(link)
    assert "read 2 texts" in words(response) and "Stance against" in words(response)
    assert "<mark>tax</mark>" in response.text and "<bus>" not in response.text
    assert trained.posts.count() == 41


def test_refused_texts_stay_in_the_form(trained, admin_of):
    response = admin_of(trained).post(address(trained, "try_text"), {"texts": "mine\n\n" * 201})
    assert response.status_code == 400 and "these are 201" in response.text
    assert response.text.count("mine") >= 201


def test_queries_do_not_grow_with_the_data(trained, admin_of):
    client = admin_of(trained)

    def count_queries(route):
        forget()
        query = {"column": "forum"} if route == "split" else {}  # at first, it is not offered
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address(trained, route), query).status_code == 200
        return len(queries)

    before = {route: count_queries(route) for route in FOR_ADMINS + FOR_REVIEWERS}
    texts = [f"The {noun} is {it}." for noun in ("park", "road") for it in ("good", "bad", "old")]
    label(trained, add_posts(trained, texts, is_test=False, columns={"forum": "other"}), "cy")
    retrain(trained)
    assert {route: count_queries(route) for route in before} == before
