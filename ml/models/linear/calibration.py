"""From a head's scores to probabilities that mean what they say."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

# Before any label: the slopes of the head's scores and of the zero-shot log-odds.
SLOPES = np.array([3.0, 1.0])


def unfitted(values: int) -> np.ndarray:
    return np.concatenate([SLOPES, np.zeros(values)])


def calibrate(evidence: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Logistic regression with a standard normal prior around the slopes above and no intercepts,
    so that the first few labels move the zero-shot answers only a little.

    `evidence` is the held-out scores and the zero-shot log-odds, each rows by values.
    """
    start = unfitted(labels.shape[1])

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logs, pull = log_softmax(_logits(point, evidence), axis=1), point - start
        errors = np.exp(logs) - labels
        slope = np.concatenate([(evidence * errors).sum(axis=(1, 2)), errors.sum(axis=0)])
        return pull @ pull / 2 - (labels * logs).sum(), slope + pull

    bounds = [(0, None)] * len(SLOPES) + [(None, None)] * labels.shape[1]
    return minimize(loss, start, jac=True, bounds=bounds).x


def probabilities(calibration: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    return softmax(_logits(calibration, evidence), axis=1)


def _logits(calibration: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    return np.tensordot(calibration[: len(SLOPES)], evidence, 1) + calibration[len(SLOPES) :]
