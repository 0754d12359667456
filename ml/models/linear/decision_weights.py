"""From calibrated probabilities to the answers with the best F1."""

from itertools import product

import numpy as np

POWERS = np.linspace(0, 1, 9)
FEWEST_FOR_WEIGHTS = 20  # rows; fewer do not show which value is rare
LARGEST_WEIGHT = 2.0  # in log-odds, so that a very rare value still needs evidence


def decision_weights(held_out: np.ndarray, scored: int) -> np.ndarray:
    """What to multiply probabilities by before taking the largest.

    F1 counts a rare value as much as a common one, so the likeliest value is not always the best
    answer. This takes the weights for the rarer values with the best expected F1, averaged over
    the first `scored` values. That takes no labels, so `held_out` should have as many posts as can
    be had: a few may hold no likely case of a rare value, which is then never given.
    """
    if len(held_out) < FEWEST_FOR_WEIGHTS:
        return np.ones(held_out.shape[1])
    rarity = np.log(held_out.mean(axis=0).max() / held_out.mean(axis=0))
    unscored = np.arange(len(rarity)) >= scored
    options = [
        np.exp(np.minimum(power * rarity, LARGEST_WEIGHT) - penalty * unscored)
        for power, penalty in product(POWERS, POWERS if unscored.any() else POWERS[:1])
    ]

    def expected_f1(factors: np.ndarray) -> float:
        given = np.eye(len(factors))[(held_out * factors).argmax(axis=1)]
        return (2 * (given * held_out).sum(axis=0) / (given + held_out).sum(axis=0))[:scored].mean()

    return max(options, key=expected_f1)
