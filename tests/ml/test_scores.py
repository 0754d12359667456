import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from ml.questions import OPINIONS, SIDES
from ml.runs.folds import fold_numbers
from ml.runs.scores import accuracy, jaccard, macro_f1, target_f1


def stances(values):
    return [{"stance": value} for value in values]


@given(st.lists(st.tuples(st.sampled_from(SIDES), st.sampled_from(SIDES)), min_size=1))
def test_macro_f1_is_scikit_learns(pairs):
    true, predicted = zip(*pairs, strict=True)
    value = macro_f1("stance", SIDES).value(stances(true), stances(predicted))
    assert value == pytest.approx(f1_score(true, predicted, average="macro", zero_division=0))


def test_target_f1_leaves_out_neutral_and_averages_over_targets():
    true = [{"target:a": value, "target:b": value} for value in OPINIONS]
    predicted = [{"target:a": value, "target:b": "support"} for value in OPINIONS]
    assert target_f1(["target:a", "target:b"]).value(true, predicted) == (1 + (0.5 + 0) / 2) / 2


def test_two_empty_sets_of_tags_score_one():
    true = [{"tag:a": "no", "tag:b": "no"}, {"tag:a": "yes", "tag:b": "no"}]
    predicted = [{"tag:a": "no", "tag:b": "no"}, {"tag:a": "yes", "tag:b": "yes"}]
    assert jaccard().value(true, predicted) == 0.75


def test_an_undefined_score_says_why():
    neutral = [{"target:a": "neutral"}]
    score = target_f1(["target:a"]).score(neutral, neutral)
    assert (score.value, score.n) == (None, 1)
    assert "supports or opposes" in score.reason
    assert accuracy("stance").score([{}], [{}]).reason


def test_the_interval_is_near_the_binomial_one():
    score = accuracy("stance").score(stances(["for"] * 400), stances(["for", "against"] * 200))
    assert (score.low, score.high) == pytest.approx((0.451, 0.549), abs=0.01)


def test_several_answers_on_a_post_are_resampled_together():
    true, predicted = stances(["for"] * 400), stances(["for"] * 200 + ["against"] * 200)
    score = accuracy("stance").score(true, predicted, units=np.arange(400)[:, None] // 4)
    assert score.n == 100
    assert (score.low, score.high) == pytest.approx((0.40, 0.60), abs=0.02)


def test_the_paired_bootstrap_sees_a_small_steady_gain():
    true = stances(["for"] * 200)
    before, after = (stances(["for"] * n + ["against"] * (200 - n)) for n in (100, 108))
    gain = accuracy("stance").gain(true, before, after)
    assert gain.value == pytest.approx(0.04)
    assert gain.low > 0


@given(st.lists(st.sampled_from("abcdefghij"), min_size=1), st.integers(0, 9))
def test_duplicates_share_a_fold(groups, seed):
    folds = fold_numbers(groups, seed=seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
    assert len(np.unique(folds)) == min(5, len(set(groups)))


def test_two_speakers_are_not_resampled():
    true, predicted = stances(["for"] * 200), stances(["for"] * 170 + ["against"] * 30)
    units = np.column_stack([np.arange(200), np.arange(200) // 100])
    metric = accuracy("stance")
    assert metric.score(true, predicted, units=units) == metric.score(true, predicted)
