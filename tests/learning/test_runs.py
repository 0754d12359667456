from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.models import QUICK, Status
from annotator.core.jobs.running import claim, run_job
from annotator.labelling.models import Lane, Reason
from annotator.labelling.selection import queue_head
from annotator.learning.models import PredictedAnswer
from annotator.learning.predictions import predicting
from annotator.learning.predictions import refreshing as predictions
from annotator.learning.predictions.predicting import refresh_batch
from annotator.learning.predictions.refreshing import finish_predictions, live_run, stale_rows
from annotator.learning.predictions.texts import request_texts
from annotator.learning.runs import requesting as runs
from annotator.learning.runs.examples import load_examples
from annotator.learning.runs.requesting import cancel_run, request_run, restore_run, run_jobs
from annotator.projects.models import Selection
from ml.refusal import Refusal
from tests.factories import (
    add_labels,
    add_posts,
    debate_texts,
    label_next,
    make_member,
    make_project,
    question_for,
)
from tests.learning.studies import label, look, predicted, retrain


@pytest.fixture
def project(db):
    return make_project(annotators_per_post=1, aim="classify")


@pytest.fixture
def posts(project):
    """Twelve training posts, of which eight are labelled."""
    posts = add_posts(project, debate_texts(12), is_test=False)
    label(project, posts[:8])
    return posts


@pytest.mark.races
def test_a_run_predicts_every_question_of_every_post(project, posts):
    run = retrain(project)
    assert (run.is_live, run.training_posts, run.answers) == (True, 8, 24)
    assert run.report.groups["stance"].model == run.scores["stance"]["model"] == "crdd-both"
    assert run.held_out.filter(is_test=False, question__kind="stance").count() == 8
    answers = predicted(project)
    assert [answers[post.key, "stance"][0] for post in posts] == ["for", "against"] * 6
    assert answers["p11", "topic:tax"][0] == "oppose"
    assert not stale_rows(project, run).exists()


def test_the_labels_of_test_posts_change_no_prediction(project, posts):
    test = add_posts(project, debate_texts(44)[12:], is_test=True)
    label(project, test)
    first, before = retrain(project), predicted(project)
    label(project, test, shift=1)
    second = retrain(project)
    assert predicted(project) == before
    assert [run.scores["stance"]["value"] for run in (first, second)] == [1, 0]


def test_the_score_comes_from_the_test_posts_not_the_chosen_ones(project, posts):
    for post in posts[8:]:
        add_labels(project, "ann", post, {"stance": "for"}, reason=Reason.UNCERTAIN)
    label(project, add_posts(project, debate_texts(42)[12:], is_test=True))
    stance = retrain(project).report.groups["stance"]
    assert (stance.basis, stance.score.n) == ("test posts", 30)


def test_examples_follow_consensus_and_keep_each_answer(project, posts):
    add_labels(project, "bea", posts[0], {"stance": "against", "topic:bus": "support"})
    example = next(it for it in load_examples(project).training if it.post.id == posts[0].pk)
    assert example.consensus == {"topic:bus": "support", "topic:tax": "support"}
    assert example.weights("stance") == {"for": 0.5, "against": 0.5}


def test_a_run_ranks_the_queue_and_writes_suggestions(project, posts):
    [torn] = add_posts(project, ["The bus and the tax were in the news."], is_test=False)
    [test] = add_posts(project, ["I love the bus."], is_test=True)
    retrain(project)
    assert queue_head(project, 1) == [torn.pk]
    assert project.queue_rows.get(post=posts[9]).suggestion["stance"] == "against"
    assert project.queue_rows.get(post=test).suggestion is None


def test_a_suggestion_does_not_repeat_the_first_annotator(project, posts):
    [odd] = add_posts(project, ["I hate the bus. Wombats juggle purple spoons."], is_test=False)
    add_labels(project, "ann", odd, {"stance": "for"})
    retrain(project)
    assert predicted(project)[odd.key, "stance"][0] == "for"
    assert project.queue_rows.get(post=odd).suggestion["stance"] == "against"


def test_the_head_of_the_queue_is_the_new_runs_before_the_rest_is_predicted(
    project, posts, monkeypatch
):
    monkeypatch.setattr(predictions, "HEAD", 2)
    add_posts(project, [f"The bus was in the news {n} times." for n in range(3)], is_test=False)
    retrain(project)
    head = queue_head(project, 2)
    request_run(project, forced="crdd-both")
    finish_jobs(project.jobs.filter(queue=QUICK))
    assert set(live_run(project).predictions.values_list("post", flat=True)) == set(head)
    assert set(queue_head(project, 2)) == set(head)


@pytest.mark.races
def test_chunks_may_run_in_any_order_twice_and_after_a_newer_run(project, posts, monkeypatch):
    monkeypatch.setattr(predictions, "HEAD", 0)
    monkeypatch.setattr(predictions, "CHUNK", 5)
    first, expected = retrain(project), predicted(project)
    request_run(project, forced="crdd-both")
    finish_jobs(project.jobs.filter(queue=QUICK))
    chunks = project.jobs.filter(kind="predict_posts")
    assert [len(job.arguments["post_ids"]) for job in chunks.order_by("id")] == [5, 5, 2]
    for _ in range(2):
        chunks.update(status=Status.WAITING)
        assert all(run_job(job.pk) for job in chunks.order_by("-id"))
    refresh_batch(first, [post.pk for post in posts])
    assert not stale_rows(project, live_run(project)).exists()
    assert predicted(project) == expected


def test_random_selection_keeps_the_random_order(project, posts):
    retrain(project)
    project.selection = Selection.RANDOM
    project.save(update_fields=["selection"])
    project.mark_changed()
    look(project)
    finish_jobs(predictions.prediction_jobs(project))
    assert queue_head(project, 4) == [post.pk for post in sorted(posts[8:], key=lambda p: p.draw)]


def test_work_goes_on_when_the_model_is_sure_of_every_post(project, posts):
    retrain(project)
    annotator = make_member(project, "alice")
    while label_next(annotator):
        pass
    assert not project.queue_rows.filter(lane=Lane.TRAINING).exists()


def test_predictions_follow_renamed_merged_and_hidden_topics(project, posts):
    retrain(project)
    before = predicted(project)
    bus, tax = (question_for(project, f"topic:{name}") for name in ("bus", "tax"))

    def curate(question, **fields):
        project.questions.filter(pk=question.pk).update(**fields)
        project.mark_changed()
        finish_predictions(project)
        return predicted(project)

    renamed = curate(tax, name="levy")
    assert renamed["p9", "topic:levy"] == before["p9", "topic:tax"]
    assert renamed["p9", "stance"] == before["p9", "stance"]
    assert ("p9", "topic:bus") not in curate(bus, merged_into=tax)
    assert ("p9", "topic:levy") not in curate(tax, is_retired=True)
    curate(bus, merged_into=None)
    assert curate(tax, name="tax", is_retired=False) == before


def test_new_posts_are_predicted_without_a_new_run(project, posts):
    retrain(project)
    add_posts(project, ["I hate the bus and the tax is terrible."])
    look(project)
    finish_jobs(predictions.prediction_jobs(project))
    assert predicted(project)["p12", "stance"][0] == "against"
    assert project.runs.count() == 1


def test_a_run_starts_by_itself_after_enough_finished_posts(project, posts):
    for every, jobs in ((0, 0), (1000, 0), (1, 1)):
        project.retrain_every = every
        project.save(update_fields=["retrain_every"])
        label_next(project.annotators.get(name="ann"))
        look(project)
        assert run_jobs(project).count() == jobs
    cancel_run(project)
    look(project)
    assert run_jobs(project).count() == 1


def test_requests_merge(project, posts):
    assert request_run(project) == request_run(project, "owner")


@pytest.mark.races
def test_one_run_goes_at_a_time_and_one_waits(project, posts):
    running = claim(request_run(project).pk)
    waiting = request_run(project)
    assert running != waiting == request_run(project)
    assert not run_job(waiting.pk)


def test_a_cancelled_run_leaves_the_live_one(project, posts):
    first = retrain(project)

    def cancel_at_the_end(job):
        if job.stage == "Storing the run":
            cancel_run(project)

    run_job(request_run(project, forced="crdd-both").pk, cancel_at_the_end)
    assert run_jobs(project).latest("id").status == Status.CANCELLED
    assert list(project.runs.whole()) == [first] == [live_run(project)]


def test_an_earlier_run_can_be_put_back_until_it_is_pruned(project, posts, monkeypatch):
    first, before = retrain(project), predicted(project)
    label(project, posts[:8], shift=1)
    second = retrain(project)
    assert predicted(project) != before
    restore_run(first)
    assert finish_predictions(project) == first
    assert predicted(project) == before
    monkeypatch.setattr(runs, "KEPT_RUNS", 1)
    retrain(project)
    with pytest.raises(Refusal, match="can be put back"):
        restore_run(second)
    assert project.runs.get(pk=second.pk).report.groups
    assert not second.held_out.exists()
    assert live_run(project).held_out.exists()


def test_too_few_labels_fail_the_job_with_what_is_missing(project):
    add_posts(project, debate_texts(4))
    with pytest.raises(Refusal, match="No post outside the test set has a label"):
        retrain(project)
    assert not project.runs.exists()


def test_new_texts_get_their_topics_and_stances(project, posts):
    with pytest.raises(Refusal, match="no model yet"):
        request_texts(project, ["A bus."])
    retrain(project)
    job = request_texts(project, ["I hate the bus, it is terrible."])
    run_job(job.pk)
    job.refresh_from_db()
    answers = job.result["texts"][0]["answers"]
    assert [(it["question"], it["value"], it["spans"]) for it in answers] == [
        ("topic:bus", "oppose", [[11, 14]]),
        ("stance", "against", []),
    ]
    with pytest.raises(Refusal, match="Text 2 is empty"):
        request_texts(project, ["A bus.", " "])


@pytest.mark.slow
def test_the_train_command_prints_table_2_and_the_rules(project, posts):
    output = StringIO()
    call_command("train", project.slug, model="crdd-both", stdout=output)
    for expected in ("Table 2", "cross-validation", "crdd-ext1", "support -> for", "4 of 4"):
        assert expected in output.getvalue()
    assert ("p11", "stance") in predicted(project)


def test_an_unknown_model_is_refused(project):
    with pytest.raises(CommandError, match=r"“bert” is not a model.*crdd-both"):
        call_command("train", project.slug, model="bert")


@pytest.mark.parametrize("stage", ["Scoring stance questions", "Storing the run"])
def test_a_tag_may_be_deleted_during_a_run(db, stage):
    project = make_project(topics=None, tags={"asks": "It asks.", "unused": "Never."})
    for number, post in enumerate(add_posts(project, debate_texts(4), is_test=False)):
        given = {"stance": ("for", "against")[number % 2], "tag:asks": ("yes", "no")[number % 2]}
        add_labels(project, "ann", post, given)

    def delete(job):
        if job.stage == stage:
            project.questions.filter(name="unused").delete()

    run_job(request_run(project, forced="powerset-tfidf").pk, delete)
    assert run_jobs(project).get().status == Status.DONE
    finish_predictions(project)
    assert {key for _, key in predicted(project)} == {"stance", "tag:asks"}


def test_a_tag_may_be_deleted_while_posts_are_predicted(db, monkeypatch):
    project = make_project(stance=None, topics=None, tags={"asks": "It asks.", "unused": "Never."})
    for number, post in enumerate(add_posts(project, debate_texts(4), is_test=False)):
        add_labels(project, "ann", post, {"tag:asks": ("yes", "no")[number % 2]})
    real = predicting.predict

    def predict(*args, **options):
        project.questions.filter(name="unused").delete()
        return real(*args, **options)

    monkeypatch.setattr(predicting, "predict", predict)
    request_run(project, forced="powerset-tfidf")
    finish_jobs(project.jobs.all())
    assert PredictedAnswer.objects.count() == 4
