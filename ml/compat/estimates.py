"""Released functions that `ml.estimates` no longer needs."""

import numpy as np

from ml.estimates.shares import ShareEstimate, simple_sample, value_shares


def estimate_shares(
    probabilities: np.ndarray, sample: np.ndarray, answers: np.ndarray
) -> list[ShareEstimate]:
    return value_shares(simple_sample(probabilities, sample, answers), least=1)
