"""From probabilities to the answers with the best expected score: often not the likeliest."""

import numpy as np

ROUNDS = 30


def best_jaccard(joint: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """For each post, which of the sets (rows of booleans) overlaps most with the true one.

    `joint` is each set's probability for each post.
    """
    both = sets.astype(float) @ sets.T
    either = both.diagonal()[:, None] + both.diagonal() - both
    return (joint @ np.divide(both, either, out=np.ones_like(both), where=either > 0)).argmax(1)


def f1_stakes(probabilities: np.ndarray) -> np.ndarray:
    """What answering `support` or `oppose` is worth to each target's F1.

    One more answer, right with chance p, adds (2p - F1) / (true + predicted) to that value's F1.
    This gives the slopes and the offsets, shaped (2, targets, values); `neutral`, last, has none.

    The stakes and the answers depend on each other. Where posts have much the same probabilities,
    all their answers would swing from one value to another, so each round sees the rounds' mean.
    """
    stakes = np.zeros((2, *probabilities.shape[1:]))
    one_hot = np.eye(probabilities.shape[-1])
    given = one_hot[probabilities.argmax(axis=-1)]
    for count in range(2, ROUNDS + 2):
        total = np.maximum((given + probabilities).sum(axis=0), 1)
        # The floors keep a value that was never given, or never seen, from costing nothing.
        hits = np.maximum((given * probabilities).sum(axis=0), probabilities.max(axis=0))
        stakes = np.array([2 / total, -2 * np.maximum(hits, 0.05) / total**2])
        stakes[..., -1] = 0
        given += (one_hot[best_f1(probabilities, stakes)] - given) / count
    return stakes


def best_f1(probabilities: np.ndarray, stakes: np.ndarray) -> np.ndarray:
    return (stakes[0] * probabilities + stakes[1]).argmax(axis=-1)
