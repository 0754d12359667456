"""Where the slow model cannot read every post."""

import pytest

from annotator.core.jobs.inline import finish_jobs
from annotator.learning.models import EncodedPost, PackedAnswers, PredictedAnswer, Schedule
from annotator.learning.predictions.packing import finish_packing
from annotator.learning.predictions.refreshing import (
    finish_predictions,
    prediction_jobs,
    request_predictions,
)
from annotator.learning.reading import order
from annotator.learning.reading.encoding import encoding_jobs, request_chunks
from annotator.learning.reading.order import Backlog
from annotator.learning.reading.status import encoding_status
from annotator.learning.runs.requesting import request_run
from ml.models.entail.model import Entail
from ml.runs import trials
from tests.factories import add_posts, make_project
from tests.learning.test_encoding import SIDES, settle, texts


@pytest.fixture
def sampled(db, monkeypatch):
    """Of 20 posts, a random 6 are read, and there is time for 3 more."""
    limits = {"HEAD": 0, "TEST_SAMPLE": 0, "TAUGHT_ON": 4, "MOST_TAUGHT": 6, "DOUBTED_SHARE": 0.15}
    for name, value in (limits | {"READ_ALL_SECONDS": 0}).items():
        monkeypatch.setattr(order, name, value)
    monkeypatch.setattr("ml.runs.model_selection.FEWEST_TAUGHT", 4)
    project = make_project(stance=SIDES, topics=None)
    project.retrain_every = 0
    project.save()
    add_posts(project, texts(20), is_test=False)
    settle(project)
    return project


def read(project):
    return set(EncodedPost.objects.filter(post__project=project).values_list("post", flat=True))


def train(project):
    request_run(project, forced="entail")
    finish_jobs(project.jobs.all())
    finish_predictions(project)
    finish_packing(project)


def test_a_random_sample_is_read_and_then_only_the_most_doubted(sampled):
    sample = read(sampled)
    assert sample == set(sampled.posts.order_by("draw").values_list("id", flat=True)[:6])
    train(sampled)
    fast = PredictedAnswer.objects.filter(model="entail-fast").order_by("probability", "post")
    doubted = set(fast.values_list("post", flat=True)[:3])
    before = PackedAnswers.objects.get().predictions.uniform
    settle(sampled)
    assert read(sampled) == sample | doubted
    status = encoding_status(sampled)
    assert (status.whole.left, status.skipped) == (0, 11)
    finish_packing(sampled)
    pack = PackedAnswers.objects.get()
    assert pack.answered_by == {"entail": 9, "entail-fast": 11}
    # Estimates must not see which posts the slow model was given.
    assert pack.predictions.uniform == pytest.approx(before, abs=1e-6)


def test_the_rest_is_read_too_if_that_is_quick(sampled, monkeypatch):
    monkeypatch.setattr(order, "READ_ALL_SECONDS", 100)
    Schedule.objects.update(seconds_a_post=10)
    assert not request_chunks(sampled)
    Schedule.objects.update(seconds_a_post=9)
    assert len(Backlog(sampled).next_posts(20)) == 14


def test_the_fast_model_learns_from_the_whole_sample(sampled, monkeypatch):
    monkeypatch.setattr(trials, "TAUGHT_ON", 4)
    taught, teach = [], Entail.student
    monkeypatch.setattr(
        Entail, "student", lambda self, *args: taught.append(len(args[1])) or teach(self, *args)
    )
    train(sampled)
    assert set(taught) == {6}


def test_further_reading_waits_for_the_first_prediction_of_every_post(sampled, monkeypatch):
    monkeypatch.setattr(order, "MOST_TAUGHT", 8)
    request_predictions(sampled)
    assert request_chunks(sampled) and not encoding_jobs(sampled).filter(status="waiting")
    prediction_jobs(sampled).delete()
    request_chunks(sampled)
    assert len(encoding_jobs(sampled).get(status="waiting").arguments["post_ids"]) == 2
