"""Simulated participants under the default check posts: who is paused?"""

import random
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from annotator.crowd.marks import CHECK_MARK, CHECK_SHARE, is_below, is_check_due, reaches
from benchmarks.crowd.consensus import count_values, load_ratings
from benchmarks.tables import Table, percent

PEOPLE = 400  # of each kind, for each seed
CHECKS = 12  # that the study has
QUOTAS = (10, 30, 50, 100)


def is_paused(answer: Callable[[], bool], quota: int) -> bool:
    """For someone who answers each check rightly or not."""
    scores: list[float] = []
    for posts in range(quota):
        is_failing = not reaches(scores, CHECK_MARK)
        if len(scores) < CHECKS and is_check_due(
            CHECK_SHARE, posts, len(scores), is_failing=is_failing
        ):
            scores.append(answer())
            if is_below(scores, CHECK_MARK):
                return True
    return False


def real_accuracies(path: Path, agreeing: int) -> np.ndarray:
    """Each real rater's share of right answers on posts where this many of the others agree."""
    raters, values = load_ratings(path)
    width = values.max() + 1
    others = count_values(values, width)[:, None] - np.eye(width, dtype=int)[values]
    is_clear = others.max(axis=2) >= agreeing
    is_right = (others.argmax(axis=2) == values)[is_clear]
    seen = np.bincount(raters[is_clear])
    return np.bincount(raters[is_clear], is_right)[seen > 0] / seen[seen > 0]


def _is_right(chance: float) -> bool:
    return random.random() < chance


def simulate(path: Path, seeds: Sequence[int]) -> Table:
    kinds = {
        "Random clickers, 3 values": [1 / 3],
        "Random clickers, 2 values": [1 / 2],
        **{f"Honest, right on {it:.0%} of the checks": [it] for it in (0.9, 0.85, 0.8)},
        "Real raters, checks on which 7 of 7 others agree": list(real_accuracies(path, 7)),
        "Real raters, checks on which 6 of 7 others agree": list(real_accuracies(path, 6)),
    }
    rows = []
    for name, chances in kinds.items():
        shares = []
        for seed in seeds:
            random.seed(seed)
            people = [partial(_is_right, it) for it in random.choices(chances, k=PEOPLE)]
            shares.append([fmean(is_paused(it, quota) for it in people) for quota in QUOTAS])
        rows.append([name, *map(percent, zip(*shares, strict=True))])
    return Table("Participants who are paused (%)", ["", *(f"Quota {it}" for it in QUOTAS)], rows)
