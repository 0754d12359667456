from io import StringIO

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.kinds import KINDS
from annotator.core.jobs.models import BULK, UNFINISHED, Status, Worker
from annotator.core.jobs.running import run_job
from annotator.core.jobs.sending import enqueue
from annotator.labelling.tasks import plan_parsing
from annotator.learning.models import EncodedPost, EncoderOutput, PredictedAnswer, Schedule
from annotator.learning.outside.borrowing import finish_answers
from annotator.learning.predictions.refreshing import finish_predictions, live_run
from annotator.learning.reading import encoding
from annotator.learning.reading import order as encoding_order
from annotator.learning.reading.encoding import encoding_jobs, request_chunks
from annotator.learning.reading.order import Backlog
from annotator.learning.reading.status import encoding_status
from annotator.learning.runs.requesting import request_run
from annotator.projects.models import Project
from annotator.setup.next_study import create_like
from ml.readers import downloads
from ml.readers.inference import Inference, inference
from ml.runs import trials
from tests.factories import add_labels, add_posts, make_project
from tests.learning import reading
from tests.learning.studies import look

SIDES = {"for": "The author likes buses.", "against": "The author dislikes buses."}


def texts(count, start=0):
    return [f"I {('love', 'hate')[n % 2]} bus {n}." for n in range(start, start + count)]


@pytest.fixture
def project(db):
    return make_project(stance=SIDES, topics=None)


@pytest.fixture
def read(monkeypatch):
    """Every pair that the real model is given."""
    pairs, real = [], Inference.read
    monkeypatch.setattr(Inference, "read", lambda self, new: pairs.extend(new) or real(self, new))
    return pairs


def settle(project):
    """Do what beat and the workers would, until nothing is left."""
    look(project)
    while project.jobs.filter(status__in=UNFINISHED).exists():
        finish_jobs(encoding_jobs(project))  # as if its worker were the quicker one
        finish_jobs(project.jobs.all())
        look(project)


def answered_by(project):
    rows = PredictedAnswer.objects.filter(post__project=project, question__kind="stance")
    return dict(rows.values_list("post__key", "model"))


def test_posts_go_in_order_of_need(project, monkeypatch):
    monkeypatch.setattr(encoding_order, "HEAD", 1)
    monkeypatch.setattr(encoding_order, "TEST_SAMPLE", 1)
    training = add_posts(project, texts(4), is_test=False)
    first_test, last_test = sorted(
        add_posts(project, texts(2, 4), is_test=True), key=lambda it: it.draw
    )
    labelled, head, *rest = sorted(training, key=lambda post: -post.draw)
    add_labels(project, "ann", labelled, {"stance": "for"})
    project.queue_rows.filter(post=head).update(priority=-9)
    expected = [labelled, first_test, head, *reversed(rest), last_test]
    assert Backlog(project).next_posts(9) == [post.pk for post in expected]


def test_each_worker_gets_posts_of_its_own(project):
    add_posts(project, texts(7))
    for name in "abc":
        Worker.objects.create(name=name, queue=BULK, seen_at=timezone.now())
    request_chunks(project, 2)
    request_chunks(project, 2)
    chunks = [job.arguments["post_ids"] for job in encoding_jobs(project).order_by("id")]
    assert [pk for chunk in chunks for pk in chunk] == Backlog(project).next_posts(6)
    assert len(chunks) == 3


def test_encoding_waits_until_a_new_project_is_open(project):
    add_posts(project, texts(2))
    opening = enqueue(plan_parsing, make_project("other", topics=None))
    look(project)
    assert not encoding_jobs(project).exists()
    finish_jobs(opening.project.jobs.all())
    look(project)
    assert encoding_jobs(project).exists()


def test_a_project_with_no_labels_gets_predictions_by_itself(project):
    add_posts(project, texts(6))
    settle(project)
    rows = PredictedAnswer.objects.order_by("post").values_list("value", "model")
    assert list(rows) == [("for", "entail"), ("against", "entail")] * 3
    settle(project)
    assert project.runs.count() == 1


def test_new_posts_pass_from_the_fast_model_to_the_slow_one(project):
    add_posts(project, texts(4))
    settle(project)
    add_posts(project, texts(1, 4))
    finish_predictions(project)
    assert answered_by(project)["p4"] == "entail-fast"
    settle(project)
    assert answered_by(project)["p4"] == "entail"


def test_the_fast_model_answers_for_a_study_that_starts_like_this_one(project):
    for number, post in enumerate(add_posts(project, texts(12), is_test=False)):
        add_labels(project, "ann", post, {"stance": ("for", "against")[number % 2]})
    call_command("train", project.slug, "--model", "entail", stdout=StringIO())
    following = create_like("next", project)
    add_posts(following, texts(4, 12))
    finish_answers(following)
    answers = following.outside_models.get().answers.order_by("post")
    assert list(answers.values_list("value", flat=True)) == ["for", "against"] * 2


def test_a_run_that_lacked_encoded_posts_is_followed_by_another(project):
    for number, post in enumerate(add_posts(project, texts(6), is_test=False)):
        add_labels(project, "ann", post, {"stance": ("for", "against")[number % 2]})
    request_run(project)
    finish_jobs(project.jobs.all())
    assert "entail" not in live_run(project).report.groups["stance"].choice.entrants
    settle(project)
    assert "entail" in live_run(project).report.groups["stance"].choice.entrants
    assert project.runs.count() == 2


def test_nothing_is_read_twice_and_an_edit_rereads_only_its_sentence(project, read):
    project.retrain_every = 0
    project.save()
    add_posts(project, texts(3))
    settle(project)
    assert (len(read), project.runs.count()) == (6, 0)
    EncodedPost.objects.all().delete()  # as if the worker died after storing the outputs
    request_chunks(project)
    settle(project)
    assert (len(read), encoding_status(project).whole.left) == (6, 0)
    project.sides = SIDES | {"for": "The author rides buses."}
    project.save()
    assert encoding_status(project).whole.left == 3
    settle(project)
    assert [pair.hypothesis for pair in read[6:]] == ["The author rides buses."] * 3


def test_a_topic_that_an_annotator_adds_is_read(db, read):
    project = make_project(stance=None, topics={"min_posts": 50})
    project.retrain_every = 0
    project.save()
    [post] = add_posts(project, texts(1))
    settle(project)
    add_labels(project, "ann", post, {"topic:tram": "oppose"})
    settle(project)
    assert [pair.hypothesis.split()[-1] for pair in read] == ["tram.", "tram."]


@pytest.mark.slow
def test_a_chunk_ends_when_its_time_is_up_and_the_next_goes_on(project, monkeypatch, settings):
    inference(settings.ENTAILMENT_MODEL)  # or the chunk might only ask for its download
    monkeypatch.setattr(encoding, "CHUNK_SECONDS", 0)
    monkeypatch.setattr(encoding, "SMALLEST_CHUNK", 1)
    add_posts(project, texts(3))
    request_chunks(project, 3)
    run_job(encoding_jobs(project).get().pk)
    assert encoding_status(project).whole.read == 1
    assert encoding_jobs(project).filter(status=Status.WAITING).count() == 1


def test_the_panel_shows_progress_and_an_admin_pauses_and_resumes(project, owner, alice, client_of):
    add_posts(project, texts(3))
    look(project)
    Schedule.objects.update(seconds_a_post=100)
    client, scores = client_of(owner), reverse("learning:scores", args=[project.slug])
    page = client.get(scores).text
    assert "0 of 3 posts read, about 5 minutes left" in page
    assert "No worker is running" in page
    pause = reverse("learning:pause_encoding", args=[project.slug])
    assert client_of(alice).post(pause).status_code in (403, 404)
    assert "Encoding is paused" in client.post(pause, follow=True).text
    settle(project)
    assert not EncoderOutput.objects.exists()
    client.post(reverse("learning:resume_encoding", args=[project.slug]))
    settle(project)
    assert "complete" in client.get(reverse("learning:encoding", args=[project.slug])).text


def test_the_page_says_what_is_missing_and_the_worker_leaves_it_a_while(
    project, owner, client_of, settings, tmp_path
):
    settings.ENTAILMENT_MODEL = str(tmp_path)
    add_posts(project, texts(2))
    look(project)
    run_job(encoding_jobs(project).get().pk)
    look(project)
    assert encoding_jobs(project).get().status == Status.FAILED
    page = client_of(owner).get(reverse("learning:scores", args=[project.slug])).text
    assert f"The model {tmp_path} could not be loaded" in page
    client_of(owner).post(reverse("learning:resume_encoding", args=[project.slug]))
    assert encoding_jobs(project).get().status == Status.WAITING


def test_a_download_is_a_long_job_whose_progress_shows_and_reading_follows(
    project, owner, client_of, monkeypatch
):
    panel, pages = reverse("learning:encoding", args=[project.slug]), []

    def download(name, report):
        report(120 * 10**6, 870 * 10**6)
        look(project)
        pages.append(client_of(owner).get(panel).text)

    # It stays missing, as for a worker with another disk than the one that downloaded it.
    monkeypatch.setattr(downloads, "needs_download", lambda name: True)
    monkeypatch.setattr(downloads, "download", download)
    add_posts(project, texts(2))
    look(project)
    run_job(encoding_jobs(project).get().pk)
    job = encoding_jobs(project).get(status=Status.WAITING)
    assert KINDS[job.kind].is_long(job)
    run_job(job.pk)
    assert not encoding_jobs(project).filter(status__in=UNFINISHED).exists()
    settle(project)
    [page] = pages
    assert "120 of 870&nbsp;MB" in page
    assert encoding_status(project).whole.read == 2


def test_an_admin_sees_how_long_every_post_takes_and_has_them_read(
    project, owner, client_of, monkeypatch
):
    for name in ("HEAD", "TEST_SAMPLE", "TAUGHT_ON", "MOST_TAUGHT", "READ_ALL_SECONDS"):
        monkeypatch.setattr(encoding_order, name, 0)
    Project.objects.update(retrain_every=0)
    add_posts(project, texts(3))
    settle(project)
    Schedule.objects.update(seconds_a_post=200)
    client = client_of(owner)
    page = client.get(reverse("learning:encoding", args=[project.slug])).text
    assert "the other 3 posts too would take about 10 minutes" in page
    address = reverse("learning:read_every_post", args=[project.slug])
    assert "Read only those" in client.post(address, follow=True).text
    assert "Read every post" in client.post(address, {"stop": ""}, follow=True).text
    client.post(address)
    settle(project)
    assert encoding_status(project).whole.read == 3


@pytest.mark.slow
def test_train_encodes_a_sample_unless_told_to_encode_all(project, monkeypatch):
    monkeypatch.setattr(trials, "TAUGHT_ON", 2)
    monkeypatch.setattr(trials, "TEST_SAMPLE", 1)
    training = add_posts(project, texts(6), is_test=False)
    for post in (*training[:2], *add_posts(project, texts(2, 6), is_test=True)):
        add_labels(project, "ann", post, {"stance": ("for", "against")[int(post.key[1:]) % 2]})
    call_command("train", project.slug, "--model", "entail", stdout=StringIO())
    assert sorted(answered_by(project).values()) == ["entail"] * 5 + ["entail-fast"] * 3
    call_command("train", project.slug, "--model", "entail", "--encode-all", stdout=StringIO())
    assert list(answered_by(project).values()) == ["entail"] * 8


@pytest.mark.parametrize("retrain_every", [25, 0])
def test_a_score_names_the_model_that_gave_it_until_the_slow_one_has_caught_up(
    project, owner, client_of, monkeypatch, retrain_every
):
    monkeypatch.setattr(trials, "MIN_TEST_POSTS", 2)
    Project.objects.update(retrain_every=0)
    training = add_posts(project, texts(4), is_test=False)
    settle(project)
    for number, post in enumerate([*training, *add_posts(project, texts(2, 4), is_test=True)]):
        add_labels(project, "ann", post, {"stance": ("for", "against")[number % 2]})
    request_run(project, forced="entail")
    finish_jobs(project.jobs.all())
    stance = live_run(project).report.groups["stance"]
    assert (stance.model, stance.unread_posts) == ("entail-fast", 2)
    assert stance.classifiers[0].score.reason == "It had not read any of these posts yet."
    client = client_of(owner)
    assert "has not read all of these posts yet" in reading.read(client, project, "scores")
    assert "it had not yet read 2 of these 2 posts" in reading.read(
        client, project, "score_details"
    )
    Project.objects.update(retrain_every=retrain_every)
    settle(project)
    stance = live_run(project).report.groups["stance"]
    assert (stance.model, stance.unread_posts, project.runs.count()) == ("entail", 0, 2)
