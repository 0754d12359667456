"""A model's score in each part of a corpus, such as an import or a month, and against the rest."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ml.figure import Figure
from ml.runs.scores import RESAMPLES, Metric

FEWEST_POSTS = 20
TOO_FEW = f"It needs {FEWEST_POSTS} labelled posts."


@dataclass(frozen=True)
class WaveScore:
    score: Figure
    difference: Figure  # from the other waves together
    is_lower: bool  # clearly so, even allowing for the number of waves


def score_waves(
    metric: Metric, rows: Mapping[str, np.ndarray], seed: int = 0
) -> dict[str, WaveScore]:
    """`rows` has each wave's `Metric.rows`, each times its post's weight. Waves are resampled
    apart, and the first of a wave's sums is the one that was observed.
    """
    rng, sums = np.random.default_rng(seed), {}
    for name, own in rows.items():
        if len(own) >= FEWEST_POSTS:
            distinct, counts = np.unique(own, axis=0, return_counts=True)
            drawn = rng.multinomial(len(own), counts / len(own), RESAMPLES)
            sums[name] = np.vstack([counts, drawn]) @ distinct
    total, found = np.sum(list(sums.values()), axis=0), {}
    # Bonferroni. Two waves make one comparison.
    z = NormalDist().inv_cdf(1 - 0.025 / (len(sums) if len(sums) > 2 else 1))
    for name, own in rows.items():
        if name not in sums:
            undefined = Figure(None, len(own), reason=TOO_FEW)
            found[name] = WaveScore(undefined, undefined, False)
            continue
        scores = metric.combine(sums[name])
        gaps = scores - metric.combine(total - sums[name])
        found[name] = WaveScore(
            _figure(scores, len(own), metric.undefined),
            _figure(gaps, len(own), "No other part has a score."),
            bool(gaps[0] < 0 and gaps[0] + z * np.nanstd(gaps[1:]) < 0),
        )
    return found


def _figure(values: np.ndarray, n: int, undefined: str) -> Figure:
    if np.isnan(values[0]):
        return Figure(None, n, reason=undefined)
    low, high = np.nanpercentile(values[1:], [2.5, 97.5])
    return Figure(float(values[0]), n, float(low), float(high))
