"""A prediction's one shape, its packs, and when it or its run is out of date."""

from contextlib import contextmanager
from datetime import timedelta

import numpy as np
import pytest
from django.db.models import F

from annotator.core.errors import Conflict
from annotator.core.jobs.inline import finish_jobs
from annotator.files.exports.exporting import TABLES
from annotator.learning.models import HeldOutAnswer, PackedAnswers, Schedule
from annotator.learning.predictions import packing
from annotator.learning.predictions.loading import own_predictions
from annotator.learning.predictions.packing import (
    finish_packing,
    packing_jobs,
)
from annotator.learning.predictions.predicting import refresh_batch
from annotator.learning.predictions.refreshing import (
    finish_predictions,
    request_predictions,
)
from annotator.learning.predictions.staleness import live_run
from annotator.learning.runs.outdated import outdated_reasons
from annotator.learning.runs.requesting import request_run, run_jobs
from annotator.learning.schedule.facts import read_facts
from annotator.learning.schedule.rules import Due
from tests.factories import SIDES, add_labels, add_posts, question_for
from tests.learning.studies import look, retrain


def packed(project):
    Schedule.objects.update(needs_packing=True)
    finish_packing(project)
    return own_predictions(project, question_for(project, "stance"))


def out_of_fold(run, key):
    return HeldOutAnswer.objects.get(run=run, question__kind="stance", post__key=key).probabilities


def start_next_run(project):
    request_run(project, forced="crdd-both")
    finish_jobs(run_jobs(project))
    return live_run(project)


def test_a_training_post_and_its_copy_are_packed_out_of_fold(trained):
    add_posts(trained, [trained.posts.get(key="p4").text])
    run = finish_predictions(trained)
    pack, expected = packed(trained), out_of_fold(run, "p4")
    own = question_for(trained, "stance").predicted.get(post__key="p4").probabilities
    assert pack.is_whole and own != pytest.approx(expected)
    assert pack.best[[4, -1]] == pytest.approx(np.array([expected] * 2))


def test_annotators_do_not_wait_while_a_large_pack_is_written(trained, monkeypatch):
    locked_queue, filled = packing.locked_queue, PackedAnswers.objects.filter(posts__gt=0)

    @contextmanager
    def filling_nothing(project):
        before = filled.count()
        with locked_queue(project):
            yield
        assert filled.count() == before

    expected = packed(trained).best
    PackedAnswers.objects.all().delete()
    monkeypatch.setattr(packing, "ANSWERS_AT_ONCE", 1)
    monkeypatch.setattr(packing, "locked_queue", filling_nothing)
    assert len(expected) and np.array_equal(packed(trained).best, expected)


def test_a_whole_pack_stays_until_the_next_run_has_one(trained):
    first, second = live_run(trained), start_next_run(trained)
    refresh_batch(second, [trained.posts.get(key="p5").pk])
    pack = packed(trained)
    assert pack.is_whole and pack.best[5] == pytest.approx(out_of_fold(first, "p5"))
    assert read_facts(trained).is_being_packed
    finish_predictions(trained)
    assert packed(trained).is_whole and not read_facts(trained).is_being_packed
    assert Schedule.objects.get().packed_run == second.pk


def test_packs_stay_out_of_fold_while_two_runs_share_the_corpus(trained):
    first, second = live_run(trained), start_next_run(trained)
    PackedAnswers.objects.all().delete()
    refresh_batch(second, [trained.posts.get(key="p5").pk])
    pack = packed(trained)
    expected = np.array([out_of_fold(first, "p4"), out_of_fold(second, "p5")])
    assert not pack.is_whole and pack.best[4:6] == pytest.approx(expected)


def test_a_pack_has_the_best_models_probabilities_and_one_models(trained):
    rows = question_for(trained, "stance").predicted
    rows.update(fast_probabilities=[0.25, 0.75], probabilities=[1, 0])
    rows.filter(post__key="p39").update(probabilities=[0.25, 0.75], is_fast=True)
    rows.filter(post__key="p37").update(probabilities=[0.25, 0.75])  # the two happen to agree
    pack = packed(trained)
    assert pack.best[38:40].tolist() == [[1, 0], [0.25, 0.75]]
    assert pack.is_fast[37:40].tolist() == [False, False, True]
    assert pack.uniform[38:40].tolist() == [[0.25, 0.75]] * 2


def test_a_pack_follows_its_questions_values(trained):
    before = packed(trained).best
    trained.sides = SIDES | {"none": "Neither."}
    trained.save()
    stance = question_for(trained, "stance")
    assert not len(own_predictions(trained, stance).posts)
    after = packed(trained).best
    assert after == pytest.approx(np.pad(before, [(0, 0), (0, 1)]), abs=1e-6)


def test_packing_waits_for_the_predictions_but_not_for_ever(trained):
    request_predictions(trained)
    Schedule.note(trained, needs_packing=True)
    assert Due.PACK not in look(trained)
    packing_jobs(trained).update(created_at=F("created_at") - timedelta(hours=1))
    look(trained)
    assert packing_jobs(trained).filter(status="waiting").count() == 1


@pytest.mark.parametrize("table", ["predictions", "wide"])
def test_a_download_is_never_stale_or_mixed(trained, table):
    begun = TABLES[table](trained, False)
    run = start_next_run(trained)
    with pytest.raises(Conflict, match=f"Run {run.pk} has yet to predict 41 of the posts"):
        TABLES[table](trained, False)
    refresh_batch(run, [trained.posts.get(key="p5").pk])
    with pytest.raises(Conflict, match="went live during the download"):
        list(begun.rows)
    finish_predictions(trained)
    assert len(list(TABLES[table](trained, False).rows)) >= 41


def test_a_run_says_why_it_is_out_of_date(trained):
    assert outdated_reasons(live_run(trained)) == []
    add_labels(trained, "ann", trained.posts.get(key="p35"), {"stance": "for"})
    trained.annotators.filter(name="ben").update(is_excluded=True)
    trained.sides, trained.test_share = SIDES | {"for": "Reworded."}, 0.3
    trained.save()
    assert outdated_reasons(live_run(trained)) == [
        "It was trained on the work of 1 annotator excluded since.",
        "The questions or their sentences have changed since it was trained.",
        "The test share was 20% then, and is 30% now.",
        "It has not seen 1 newer annotation.",
    ]
    run = retrain(trained)
    assert outdated_reasons(run) == []
    assert run.excluded_ids == [trained.annotators.get(name="ben").pk]
