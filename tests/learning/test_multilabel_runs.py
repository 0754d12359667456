"""The multilabel models in whole projects, through the jobs that the workers run."""

import pytest

from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.sending import cancel
from annotator.learning.predictions.refreshing import live_run
from annotator.learning.runs import analyses, topic_tags
from annotator.learning.runs.analyses import CURVES, SPLITS, latest_analysis, request_analysis
from annotator.learning.runs.requesting import request_run, run_jobs
from annotator.learning.runs.topic_tags import topic_tag_jobs
from ml.refusal import Refusal
from tests.codebooks import tag_sentences
from tests.factories import add_labels, add_posts, make_project
from tests.ml.multilabel.cases import CODEBOOK, SIX, examples

pytestmark = pytest.mark.django_db
VERBS = {"love": "support", "hate": "oppose"}


@pytest.fixture(autouse=True)
def encoders(settings, small_encoder, tmp_path):
    settings.SENTENCE_ENCODER = small_encoder
    settings.ENTAILMENT_MODEL = str(tmp_path)  # holds no model


@pytest.fixture
def tagged():
    project = make_project(stance=None, topics=None, tags=tag_sentences(CODEBOOK), test_share=0)
    rows = examples("tag", 12)
    for post, row in zip(add_posts(project, [it.post.text for it in rows]), rows, strict=True):
        add_labels(project, "ann", post, row.consensus)
    return project


def train(project, forced=""):
    request_run(project, forced=forced, wait_for_encoders=True)
    finish_jobs(run_jobs(project))
    finish_jobs(topic_tag_jobs(project))
    return live_run(project).report


def analyse(project, analysis, group):
    finish_jobs(project.jobs.filter(pk=request_analysis(project, analysis, group).pk))
    return latest_analysis(project, analysis, group)


def test_a_key_topic_project_trains_them_too_and_again_when_labels_double(monkeypatch):
    monkeypatch.setattr(topic_tags, "ENCODED_IN_ONE_TURN", 5)
    project = make_project(stance=None, test_share=0)
    posts = add_posts(project, [f"I {verb} the bus{'!' * n}" for n in range(12) for verb in VERBS])

    def label(some):
        for post in some:
            add_labels(project, "ann", post, {"topic:bus": VERBS[post.text.split()[1]]})

    label(posts[:4])
    report = train(project)
    assert report.key_topic_tags is None
    assert "has been given 5 times yet" in report.notes[-1]
    label(posts[4:12])
    first = train(project).key_topic_tags
    assert {it.name for it in first.choice.candidates} >= SIX
    assert [it.question for it in first.values] == ["tag:opposes bus", "tag:supports bus"]
    assert (first.training_posts, first.score.value) == (12, 1)
    label(posts[12:20])
    assert train(project).key_topic_tags == first
    monkeypatch.setattr(analyses, "COMPARED", ["powerset"])
    assert analyse(project, SPLITS, "topic").comparison.posts == 20
    label(posts[20:])
    assert train(project).key_topic_tags.training_posts == 24


def test_an_analysis_is_one_job_and_its_result_outlives_it(tagged, monkeypatch):
    monkeypatch.setattr("ml.models.multilabel.network.EPOCHS", 1)
    with pytest.raises(Refusal, match="no model for tags yet"):
        request_analysis(tagged, CURVES, "tag")
    train(tagged, "powerset-tfidf")
    assert request_analysis(tagged, CURVES, "tag") == request_analysis(tagged, CURVES, "tag")
    assert latest_analysis(tagged, CURVES, "tag").comparison is None
    done = analyse(tagged, CURVES, "tag").comparison
    assert {it.model for it in done.models} == {"mtl", "mtl-lp", "mtl-xld", "powerset"}
    assert (done.metric, done.posts) == ("Jaccard", 12)
    request_analysis(tagged, CURVES, "tag")
    cancel(tagged.jobs.all())
    assert latest_analysis(tagged, CURVES, "tag").job.status == "cancelled"
    tagged.jobs.all().delete()
    assert latest_analysis(tagged, CURVES, "tag").comparison == done
    assert latest_analysis(tagged, SPLITS, "tag").comparison is None


def test_an_analysis_says_why_it_cannot_run(tagged, settings, tmp_path):
    train(tagged, "powerset-tfidf")
    with pytest.raises(Refusal, match="Choose splits or curves"):
        request_analysis(tagged, "banana", "tag")
    settings.SENTENCE_ENCODER = str(tmp_path)
    with pytest.raises(Refusal, match="could not be loaded"):
        analyse(tagged, SPLITS, "tag")
