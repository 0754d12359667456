import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, f1_score

from annotator.core.jobs.inline import finish_jobs
from annotator.files.archive.writing import archive
from annotator.files.downloads import save
from annotator.files.imports.importing import restore_file
from annotator.learning.models import PredictedAnswer
from annotator.learning.predictions.loading import own_predictions
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.learning.runs.requesting import request_run, run_jobs
from annotator.learning.sections.outside import outside_section
from annotator.learning.templatetags.scores import system_title
from annotator.results.report.document import report
from ml.models.outside.agreement import compare_with_people
from ml.models.outside.stacking import Inputs, cross_predict
from ml.predictions import OutsideVotes
from tests.agreement.figures import agreement_document
from tests.factories import add_labels, add_posts
from tests.learning.corpora import label_from_file
from tests.learning.outside.conftest import GOOD, NOISE, POSTS, TRUTH, column, stored
from tests.results.conftest import label_at_random, predict, run


def against(project):
    share = run("shares", project, "--json", "--population", "corpus")["stance"]["against"]
    return share | {"width": share["high"] - share["low"]}


def test_no_post_is_predicted_by_a_stack_that_saw_its_label():
    places = np.array([it == "against" for it in GOOD], int)
    inputs = Inputs(np.full((POSTS, 2), 0.5), [OutsideVotes(places, np.full(POSTS, np.nan))])
    labels, texts = np.eye(2)[[int(it == "against") for it in TRUTH]], np.arange(POSTS)
    labels[100:], texts[500] = np.nan, 0
    before = cross_predict(inputs, labels, texts)[1]
    labels[0] = 1 - labels[0]
    after = cross_predict(inputs, labels, texts)[1]
    assert np.array_equal(before[[0, 500]], after[[0, 500]])
    assert not np.allclose(before[501], after[501])


def test_a_biased_column_narrows_the_shares_with_no_run(project, posts, imported):
    label_at_random(project, posts[:150], TRUTH[:150])
    alone, people = against(project), agreement_document(project)
    imported(column(GOOD))
    found, truth = against(project), TRUTH.count("against") / POSTS
    assert (found["basis"], found["n"]) == ("assisted", 150)
    assert found["width"] < 0.8 * alone["width"]
    assert GOOD.count("against") / POSTS < found["low"] < truth < found["high"]
    assert agreement_document(project) == people
    run("remove_predictions", project, "--name", "gpt")
    assert against(project) == alone


def test_predictions_alone_give_only_a_guess(project, posts, imported):
    imported(column(GOOD))
    share = run("shares", project, "--json")["stance"]["against"]
    assert (share["basis"], share["low"], share["n"]) == ("unbacked", None, 0)


def test_noise_leaves_our_models_estimate_as_it_was(project, posts, imported):
    label_at_random(project, posts[:150], TRUTH[:150])
    predict(project, posts, [[0.8, 0.2] if it == "for" else [0.1, 0.9] for it in GOOD])
    before = against(project)
    imported(column(NOISE))
    assert against(project) == before


def test_a_part_helps_unless_it_is_the_labelled_part(project, posts, imported):
    label_at_random(project, posts[::4], TRUTH[::4])
    alone = against(project)
    imported(column(GOOD[:450]))
    assert against(project)["width"] < 0.9 * alone["width"]
    imported(column(it if n % 4 == 0 else "" for n, it in enumerate(GOOD)))
    assert against(project) == alone
    assert outside_section(project).groups[0].outside[0].follows_sample


def test_a_model_is_scored_and_set_against_the_annotators(
    project, posts, imported, owner, client_of
):
    for side in ("for", "against"):
        own = [post for post, it in zip(posts[:200], TRUTH, strict=False) if it == side]
        label_from_file(project, own, side, "ann")
        label_from_file(project, own, side, "bo")
    imported(column(GOOD))
    [scores] = outside_section(project).groups[0].outside
    assert scores.on_all.value == pytest.approx(f1_score(TRUTH[:200], GOOD[:200], average="macro"))
    assert scores.on_test.n == sum(post.is_test for post in posts[:200])
    kappa = cohen_kappa_score(TRUTH[:200], GOOD[:200])
    assert scores.agreement.with_people.value == pytest.approx(kappa)
    assert "less than they do" in scores.verdict
    page = client_of(owner).get(f"/projects/{project.slug}/scores/outside/").text
    assert f"κ = {kappa:.2f}" in page and f"{kappa:.2f}<small>" in page


def test_a_model_as_good_as_a_person_is_not_told_apart():
    rng = np.random.default_rng(1)
    truth = rng.integers(0, 2, 400)
    *people, model = (truth ^ (rng.random(400) < 0.15) for _ in range(4))
    gap = compare_with_people(np.eye(2)[people].sum(axis=0), model, np.c_[:400]).difference
    assert gap.low < 0 < gap.high


def test_the_archive_and_the_report_hold_them(project, posts, imported, tmp_path):
    label_at_random(project, posts[:60], TRUTH[:60])
    imported("id,stance,probability\np0,for,0.75\np1,against,\n", name="<b>gpt")
    html = b"".join(report(project).chunks).decode()
    assert "“&lt;b&gt;gpt” (a file;" in html and "<b>gpt" not in html
    save(archive(project).chunks, path := tmp_path / "archive.zip")
    assert stored(restore_file(path, "copy").project) == stored(project) != {}


def test_the_live_answer_follows_a_model_that_knows_better(project, imported):
    posts = add_posts(project, [f"Post number {n}." for n in range(80)])
    for post, side in zip(posts[:50], TRUTH, strict=False):
        add_labels(project, "ann", post, {"stance": side})
    request_run(project, forced="unigram")
    finish_jobs(run_jobs(project))

    def live():
        finish_predictions(project)
        pack = own_predictions(project, project.questions.get())
        rows = PredictedAnswer.objects.order_by("post")
        return [it.value for it in rows], rows[0].model, pack.best.tolist()

    own = live()
    imported(column(TRUTH[:80]))
    values, model, packed = live()
    assert values == TRUTH[:80] != own[0]
    assert (model, packed) == (f"{own[1]}+outside", own[2])
    assert system_title(model) == "Words, with outside predictions"
    [group] = outside_section(project).groups
    assert group.outside[0].is_stacked and group.own[1].on_all.value == 1
    run("remove_predictions", project, "--name", "gpt")
    assert live() == own
