import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ml.estimates.estimator import wilson
from ml.estimates.shares import Basis, value_shares
from tests.ml.samples import simple_sample

TRUTH = np.eye(2)[np.arange(1000) % 2]
# Always too high by 0.2 on average, but it tells the values apart.
BIASED = TRUTH * 0.4 + [0.5, 0.1]


def estimate_shares(probabilities, sample, answers):
    return value_shares(simple_sample(probabilities, sample, answers), least=1)


def test_wilson_interval():
    assert wilson(0.3, 100) == pytest.approx((0.2189, 0.3958), abs=1e-4)
    assert wilson(0, 30) == pytest.approx((0, 0.1135), abs=1e-4)


def test_the_sample_corrects_a_biased_model():
    sample = np.arange(100)
    found = estimate_shares(BIASED, sample, TRUTH[sample])[0]
    assert (found.basis, found.share, found.n) == (Basis.ASSISTED, pytest.approx(0.5), 100)
    assert found.worth > 100 and wilson(0.5, 100)[0] < found.low < 0.5 < found.high


def test_the_model_corrects_an_unlucky_sample():
    sample = np.r_[0:140:2, 1:60:2]
    assert estimate_shares(TRUTH, sample, TRUTH[sample])[0].share == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("probabilities", "n"), [(BIASED, 18), (TRUTH * np.nan, 100), (TRUTH * 0 + 0.5, 100)]
)
def test_few_positives_or_no_useful_model_give_wilson(probabilities, n):
    found = estimate_shares(probabilities, np.arange(n), TRUTH[:n])[0]
    assert (found.basis, (found.low, found.high)) == (Basis.SAMPLE, pytest.approx(wilson(0.5, n)))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, 10_000), st.integers(1, 200))
def test_shares_sum_to_one_inside_their_intervals(seed, n):
    rng = np.random.default_rng(seed)
    probabilities = rng.dirichlet([0.5, 0.3, 0.2], 400)
    answers = rng.multinomial(2, probabilities[:n]) / 2
    found = estimate_shares(probabilities, np.arange(n), answers)
    assert sum(share.share for share in found) == pytest.approx(1)
    assert all(0 <= share.low <= share.share <= share.high <= 1 for share in found)


@pytest.mark.parametrize(("separation", "bias"), [(0.4, 0), (3.5, 0), (1.5, 2)])
def test_the_interval_covers_the_truth(separation, bias):
    rng = np.random.default_rng(0)
    scores = separation * rng.normal(separation * (TRUTH[:, 0] - 0.5)) + bias
    probabilities = 1 / (1 + np.exp(np.outer(scores, [-1, 1])))
    samples = (rng.choice(1000, 100, replace=False) for _ in range(400))
    found = [estimate_shares(probabilities, it, TRUTH[it])[0] for it in samples]
    assert np.mean([it.low <= 0.5 <= it.high for it in found]) >= 0.93
