"""When beat looks at a project."""

from collections import defaultdict
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.core.jobs.kinds import RUN_IN_BEAT
from annotator.core.jobs.models import Status
from annotator.core.jobs.running import claim
from annotator.learning.runs.requesting import cancel_run, request_run, run_jobs
from annotator.learning.schedule import tick
from tests.factories import add_posts, debate_texts, label_next, make_member, make_project


@pytest.fixture
def project(db):
    project = make_project(annotators_per_post=1, overlap_share=1)
    project.retrain_every, project.encoding_paused = 2, True
    project.save()
    add_posts(project, debate_texts(12))
    return project


@pytest.fixture
def finish_post(project):
    annotator = make_member(project, "ann")
    return lambda: label_next(annotator)


@pytest.fixture
def beat(monkeypatch):
    """Ticks once, some seconds later, and gives the statements that it took."""
    clock = [0.0]
    monkeypatch.setattr(tick, "_watches", defaultdict(tick.Watch))
    monkeypatch.setattr(tick, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    assert RUN_IN_BEAT[tick.tick] == 0.1

    def after(seconds=0.1):
        clock[0] += seconds
        with CaptureQueriesContext(connection) as statements:
            tick.tick()
        return [it["sql"].split()[0] for it in statements]

    return after


def waiting_runs(project):
    return run_jobs(project).filter(status=Status.WAITING).count()


def test_a_run_is_asked_for_at_the_label_that_makes_it_due(project, finish_post, beat):
    beat()
    for runs in (0, 1):
        finish_post()
        beat()
        assert waiting_runs(project) == runs


@pytest.mark.parametrize("is_cancelled", [False, True])
def test_the_next_run_follows_at_once_unless_the_last_was_cancelled(
    project, finish_post, beat, is_cancelled
):
    claim(request_run(project).pk)
    finish_post(), finish_post(), beat()
    assert (len(beat()), waiting_runs(project)) == (1, 0)
    if is_cancelled:
        cancel_run(project)
    else:
        run_jobs(project).update(status=Status.DONE)
    beat()
    assert waiting_runs(project) == (not is_cancelled)


def test_an_idle_server_asks_one_question_and_writes_nothing(project, beat):
    beat(), beat(tick.BUSY_SECONDS)
    assert beat(tick.IDLE_SECONDS - 1) == ["SELECT"]
    look = beat(2)
    assert len(look) > 1 and set(look) == {"SELECT"}


def test_a_change_wakes_an_idle_server(project, beat):
    beat(), beat(10), beat(10)
    project.mark_changed()
    assert "UPDATE" in beat()


def test_a_look_that_fails_is_tried_again_soon(project, beat, monkeypatch):
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(tick, "read_facts", lambda project: 1 / 0)
        beat()
    assert len(beat()) == 1 < len(beat(tick.BUSY_SECONDS))


def test_the_overlap_is_reviewed_only_after_a_change(project, finish_post, beat, monkeypatch):
    reviews = []
    monkeypatch.setattr(tick, "review_overlap", reviews.append)
    user = User.objects.create_user("ben")
    ben = project.annotators.filter(pk=project.annotators.create(name="ben").pk)  # a file's
    beat(), beat(tick.BUSY_SECONDS), beat(tick.IDLE_SECONDS)
    assert len(reviews) == 1
    for count, change in enumerate((finish_post, lambda: ben.update(user=user)), 2):
        change(), beat(tick.BUSY_SECONDS), beat(tick.IDLE_SECONDS)
        assert len(reviews) == count
