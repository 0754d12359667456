import math
from dataclasses import replace

import numpy as np
import pytest

from ml.agreement.ratings import Ratings
from ml.agreement.summary import Overlap
from ml.codebook import Codebook
from ml.refusal import Refusal
from ml.scales import score_values
from ml.scheme_file import check_choice


@pytest.mark.parametrize(
    ("values", "known", "scores"),
    [
        ("0|1|2|don't know", {}, [0, 1, 2, None]),
        ("−1 (no)|0|0,5|1+", {}, [-1, 0, 0.5, 1]),
        ("10|100|1,000", {}, [10, 100, 1000]),
        ("18-24|25-34|35+", {}, [1, 2, 3]),
        ("N/A|agree|unsure|disagree|Don’t know", {}, [None, 1, 2, 3, None]),
        ("none|1|2|3", {"none": 0, "1": 1, "2": 2}, [0, 1, 2, 3]),
        ("1|2|3|other", {"1": 0, "2": 1}, [0, 1, 2, None]),
        ("least|low|mid|high|most", {"low": 1, "high": 2}, [0, 1, 1.5, 2, 3]),
        ("high|low|least|can't tell", {"low": 1, "high": 2}, [2, 1, 0, None]),
        ("low|odd|high", {"low": 1, "odd": None, "high": 2}, [1, None, 2]),
    ],
)
def test_scores(values, known, scores):
    found = score_values(values.split("|"), known)
    assert [found.get(it) for it in values.split("|")] == scores


def test_a_scheme_can_give_the_scores():
    table = {"values": ["low", "high", "odd"], "ordered": True, "scores": {"low": 0, "high": 10}}
    choice = check_choice("size", table)
    assert choice.scores == {"low": 0, "high": 10}
    assert Codebook.from_json(Codebook((choice,)).to_json()).listed == (choice,)
    for change, cause in [
        ({"ordered": False}, "must be ordered"),
        ({"scores": {"low": 0, "hihg": 1}}, "“hihg” has a score"),
        ({"scores": {"low": 1, "high": 1}}, "different scores"),
        ({"scores": {"low": 1, "high": math.nan}}, "not valid"),
    ]:
        with pytest.raises(Refusal, match=cause):
            check_choice("size", table | change)


@pytest.mark.parametrize("seed", range(5))
def test_agreement_goes_by_scores_and_takes_a_word_for_no_answer(seed):
    rng = np.random.default_rng(seed)
    rows = [(post, 0, who, rng.integers(5)) for post in range(40) for who in range(3)]
    order = rng.permutation(5)  # the value at each place; 4 is the word
    points = tuple(math.nan if it == 4 else it for it in order.tolist())
    moved = Ratings.of([(*row[:3], order.tolist().index(row[3])) for row in rows], 5)
    found = Overlap(replace(moved, points=points))
    plain = Overlap(replace(Ratings.of([it for it in rows if it[3] < 4], 4), points=(0, 1, 2, 3)))
    for name in ("alpha", "weighted_kappa"):
        ours, theirs = getattr(found.overall, name), getattr(plain.overall, name)
        assert (ours.value, ours.n) == (pytest.approx(theirs.value), theirs.n)
    pairs = [[it.weighted_kappa.value for it in own.by_pair()] for own in (found, plain)]
    assert pairs[0] == pytest.approx(pairs[1]) and found.overall.cohen.n == 120


def test_no_two_answers_on_the_scale_is_no_figure():
    rows = [(post, 0, who, 2) for post in range(6) for who in range(2)]
    found = Overlap(replace(Ratings.of(rows, 3), points=(0, 1, math.nan)))
    assert found.overall.alpha.value is found.by_pair()[0].weighted_kappa.value is None


@pytest.mark.parametrize(
    ("steps", "codes"),
    [
        ("1 2 3 4 5", ["98", "99 (no answer)", "-9"]),
        ("1 2 3 4 5 6 7", ["9"]),
        ("0 1 2 3 4 5 6 7 8 9 10", ["88"]),
        ("1 3 5 7 9", []),
        ("0 25 50 75 99", []),
        ("7 8 9", []),
    ],
)
def test_a_survey_s_code_for_no_answer_is_off_the_scale(steps, codes):
    assert score_values([*steps.split(), *codes]) == {it: float(it) for it in steps.split()}
