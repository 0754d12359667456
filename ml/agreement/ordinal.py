"""Agreement on a scale, where a near miss counts for more than a far one."""

import numpy as np

from ml.agreement.figures import Rows, estimate
from ml.agreement.ratings import Units
from ml.figure import Figure


def quadratic_weights(points: np.ndarray) -> np.ndarray:
    """The credit for each two values in a weighted kappa (Cohen, 1968), from 1 down to 0."""
    span = np.nanmax(points) - np.nanmin(points)
    return np.nan_to_num(1 - (np.subtract.outer(points, points) / span) ** 2)


def ordinal_alpha(units: Units, rows: Rows, points: np.ndarray) -> list[Figure]:
    """Krippendorff's alpha, with the squared difference of two values' mid-ranks as distance.

    An answer that is off the scale counts as missing.
    """
    steps = np.unique(points[~np.isnan(points)])
    given = units.counts @ (points[:, None] == steps)
    is_shared = given.sum(axis=1) > 1
    given, (lower, higher) = given[is_shared], np.triu_indices(len(steps), 1)
    coincidences = given[:, lower] * given[:, higher] / (given.sum(axis=1, keepdims=True) - 1)

    def alpha(sums: np.ndarray) -> np.ndarray:
        observed, counts = np.split(sums, [len(lower)], axis=1)
        ranks = counts.cumsum(axis=1) - counts / 2
        distances = (ranks[:, higher] - ranks[:, lower]) ** 2
        expected = (counts[:, lower] * counts[:, higher] * distances).sum(axis=1)
        return 1 - (counts.sum(axis=1) - 1) * (observed * distances).sum(axis=1) / expected

    return estimate(alpha, np.column_stack([coincidences, given]), rows.where(is_shared))
