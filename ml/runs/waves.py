"""A model's score in each part of a corpus, such as an import or a month, and against the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from ml.figure import Figure
from ml.runs.scores import RESAMPLES, Metric, widening

FEWEST_POSTS = 20
TOO_FEW = f"It needs {FEWEST_POSTS} labelled posts."


@dataclass(frozen=True)
class WaveScore:
    score: Figure
    difference: Figure  # from the other waves together
    is_lower: bool  # clearly so, even allowing for the number of waves


def score_waves(
    metric: Metric,
    rows: Mapping[str, np.ndarray],
    clusterings: Sequence[Mapping[str, np.ndarray]] = (),
    seed: int = 0,
) -> dict[str, WaveScore]:
    """`rows` has each wave's `Metric.rows`, each times its post's weight. A clustering has each
    row's cluster, such as its author.

    Posts are resampled, and then each clustering's clusters. A figure takes the widest of these.
    """
    scored = {name: own for name, own in rows.items() if len(own) >= FEWEST_POSTS}
    rng, ends = np.random.default_rng(seed), np.cumsum([len(it) for it in scored.values()])
    posts = dict(zip(scored, np.split(np.arange(ends[-1]), ends), strict=False)) if scored else {}
    resampled = [_resample(metric, scored, it, rng) for it in (posts, *clusterings) if scored]
    # Bonferroni. Two waves make one comparison.
    z, found = NormalDist().inv_cdf(1 - 0.025 / (len(scored) if len(scored) > 2 else 1)), {}
    for name, own in rows.items():
        if name not in scored:
            undefined = Figure(None, len(own), reason=TOO_FEW)
            found[name] = WaveScore(undefined, undefined, False)
            continue
        scores, gaps = (
            max(it, key=_spread) for it in zip(*(it[name] for it in resampled), strict=True)
        )
        found[name] = WaveScore(
            _figure(scores, len(own), metric.undefined, 0),
            _figure(gaps, len(own), "No other part has a score.", -1),
            bool(gaps[0] + z * _spread(gaps) < 0),
        )
    return found


def _resample(
    metric: Metric,
    rows: Mapping[str, np.ndarray],
    clusters: Mapping[str, np.ndarray],
    rng: np.random.Generator,
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each wave's scores and its gaps from the rest: the observed one, and then the resamples'.

    A cluster has one Poisson weight in all waves, since an author who is hard to read stays so.
    """
    distinct = np.unique(np.concatenate([clusters[name] for name in rows]))
    weights = np.ones((len(distinct), 1 + RESAMPLES), np.float32)
    weights[:, 1:] = rng.poisson(size=(len(distinct), RESAMPLES))
    places = {name: np.searchsorted(distinct, clusters[name]) for name in rows}
    sums = {name: weights[places[name]].T @ own for name, own in rows.items()}
    total, found = np.sum(list(sums.values()), axis=0), {}
    for name, own in sums.items():
        scores = metric.combine(own)
        gaps = scores - metric.combine(total - own)
        factor = widening(places[name])
        found[name] = scores[0] + factor * (scores - scores[0]), gaps[0] + factor * (gaps - gaps[0])
    return found


def _spread(values: np.ndarray) -> float:
    return 0 if np.isnan(values[0]) else float(np.nanstd(values[1:]))


def _figure(values: np.ndarray, n: int, undefined: str, least: float) -> Figure:
    if np.isnan(values[0]):
        return Figure(None, n, reason=undefined)
    low, high = np.nanpercentile(values[1:], [2.5, 97.5]).clip(least, 1)
    return Figure(float(values[0]), n, float(low), float(high))
