import numpy as np

from ml.estimates.estimator import Observations


def simple_sample(probabilities, sample, answers):
    """Distinct posts with equal chances. `sample` lists the rows that have these `answers`."""
    posts, known = len(probabilities), np.full(probabilities.shape, np.nan)
    known[sample] = answers
    return Observations(
        answers=known,
        predictions=np.zeros_like(known) if np.isnan(probabilities).any() else probabilities,
        chances=np.full(posts, len(sample) / posts),
        weights=np.ones(posts),
        texts=np.arange(posts),
        clusters=np.empty((posts, 0)),
        is_finite=False,
        prediction_chances=np.ones(posts),
        is_skipped=np.zeros(posts, bool),
        drawn_chances=np.full(posts, len(sample) / posts),
    )
