import pytest

from benchmarks.estimates.crowd import Situation, measure


@pytest.mark.parametrize("key", [None, 1])
def test_clickers_are_found_and_the_rest_give_the_right_share(key):
    situation = Situation(accuracies=(0.85, 0.95), key=key)
    _, bias, _, caught, wronged, covered_with_them = measure(situation, 15, seed=0)
    assert abs(bias) < 0.02 and caught > 0.95 and wronged < 0.03 and covered_with_them < 0.5
