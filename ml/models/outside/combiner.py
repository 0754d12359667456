"""A post's live answer, from our model's and the outside ones."""

from dataclasses import dataclass

import numpy as np

from ml.models.linear.decision_weights import decision_weights
from ml.models.outside.stacking import Inputs, Stack, cross_predict


@dataclass(frozen=True)
class Combiner:
    stack: Stack
    weights: np.ndarray  # of the values, as F1 favours a rare one
    out_of_fold: np.ndarray  # the probabilities of the posts that it learnt from

    def reaches(self, inputs: Inputs) -> np.ndarray:
        """The posts that a member has answered. The others keep our model's answer."""
        return np.any([inputs.outside[it].is_given for it in self.stack.members], axis=0)

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        return (probabilities * self.weights).argmax(axis=1)


def fit_combiner(inputs: Inputs, labels: np.ndarray, texts: np.ndarray) -> Combiner | None:
    """From training posts alone. None if no outside model helps."""
    stack, out_of_fold = cross_predict(inputs, labels, texts)
    if not stack.members:
        return None
    return Combiner(stack, decision_weights(out_of_fold, labels.shape[1]), out_of_fold)
