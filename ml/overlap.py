"""How many posts go to a second annotator under `overlap_share = "auto"`.

For a share, a new post is always worth more than a second opinion that takes as long: it averages
out the posts' differences as well as the annotators'. So people overlap only to measure agreement.
"""

import numpy as np

from ml.estimates.estimator import wilson

AUTO = "auto"
FEWEST_SHARED, MOST_SHARED = 50, 150  # posts, before agreement counts as known
MARGIN = 0.15  # on α
LATER_SHARE = 0.1  # of the posts, to see drift


def is_agreement_known(counts: np.ndarray, was_known: bool) -> bool:
    """`counts` has a row for each post, with how many people gave each value."""
    counts = counts[counts.sum(axis=1) > 1]
    if was_known or not FEWEST_SHARED <= len(counts) < MOST_SHARED:
        return len(counts) >= FEWEST_SHARED
    people = counts.sum(axis=1)
    differing = 1 - np.mean((counts * (counts - 1)).sum(axis=1) / (people * (people - 1)))
    by_chance = 1 - np.sum((counts.sum(axis=0) / people.sum()) ** 2)
    low, high = wilson(float(differing), len(counts))
    return bool((high - low) / 2 <= MARGIN * by_chance)
