import numpy as np
import pytest

from ml.estimates.estimator import wilson
from ml.runs.coverage import accuracy_by_coverage, widest_coverage

CONFIDENCE = np.linspace(0.5, 1, 200)
# The surer half is always right, and the other half every second time.
CORRECT = (CONFIDENCE > 0.75) | (np.arange(200) % 2 == 0)
CURVE = accuracy_by_coverage(CONFIDENCE, CONFIDENCE, CORRECT, np.arange(200))


def test_accuracy_falls_as_coverage_grows():
    assert (CURVE[0].accuracy, CURVE[-1].accuracy, CURVE[-1].coverage) == (1, 0.75, 1)
    assert (CURVE[-1].low, CURVE[-1].high) == pytest.approx(wilson(0.75, 200))


def test_coverage_is_judged_by_the_lower_bound():
    assert widest_coverage(CURVE, 0.95).coverage == 0.5
    assert widest_coverage(CURVE, 0.99) is None


def test_answers_that_repeat_a_post_add_no_certainty():
    repeated = [np.repeat(column, 3) for column in (CONFIDENCE, CORRECT, np.arange(200))]
    assert accuracy_by_coverage(CONFIDENCE, *repeated)[-1].low == pytest.approx(CURVE[-1].low)


def test_no_test_answers_give_no_curve():
    assert accuracy_by_coverage(CONFIDENCE, CONFIDENCE[:0], CORRECT[:0], np.arange(0)) == []
