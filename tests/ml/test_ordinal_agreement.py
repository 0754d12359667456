from dataclasses import replace

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from ml.agreement.figures import ONE_VALUE
from ml.agreement.ratings import Ratings
from ml.agreement.summary import Overlap


def on_scale(table, value_count):
    """`table` has a row for each annotator, and NaN for a post that they left out."""
    rows = [(post, 0, who, table[who, post]) for who, post in np.argwhere(~np.isnan(table))]
    return Overlap(replace(Ratings.of(rows, value_count), points=tuple(range(value_count))))


def noisy(seed, annotators, value_count, gaps=0.0):
    rng = np.random.default_rng(seed)
    table = rng.integers(value_count, size=60) + rng.normal(0, value_count / 5, (annotators, 60))
    table = table.round().clip(0, value_count - 1)
    return np.where(rng.random(table.shape) < gaps, np.nan, table)


@pytest.mark.parametrize("value_count", [2, 5, 20])
@pytest.mark.parametrize("annotators", [2, 4])
def test_ordinal_alpha_is_the_krippendorff_packages(annotators, value_count):
    table = noisy(value_count, annotators, value_count, gaps=0.3)
    alpha = on_scale(table, value_count).overall.alpha
    assert alpha.value == pytest.approx(krippendorff.alpha(table, level_of_measurement="ordinal"))
    assert alpha.low < alpha.value < alpha.high


@pytest.mark.parametrize("value_count", [2, 5, 20])
def test_weighted_kappa_is_scikit_learns_and_averages_over_pairs(value_count):
    table = noisy(0, 3, value_count)
    found, scale = on_scale(table, value_count), {"labels": range(value_count)}
    expected = [
        cohen_kappa_score(table[it.first], table[it.second], weights="quadratic", **scale)
        for it in found.by_pair()
    ]
    assert [it.weighted_kappa.value for it in found.by_pair()] == pytest.approx(expected)
    assert found.overall.weighted_kappa.value == pytest.approx(np.mean(expected))


def test_one_value_throughout_has_no_figure():
    found = on_scale(np.full((2, 10), 1.0), 4).overall
    assert found.alpha.reason == found.weighted_kappa.reason == ONE_VALUE
