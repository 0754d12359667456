"""Agreement and the mix of answers in successive stretches of the work."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ml.agreement.expected import Series
from ml.agreement.ratings import Ratings
from ml.agreement.summary import Overlap
from ml.figure import Figure

SHORTEST, MOST = 40, 10  # posts in a stretch, and stretches


@dataclass(frozen=True)
class TeamStretch:
    first: int  # among the shared posts, from 1
    last: int
    alpha: Figure


@dataclass(frozen=True)
class OwnStretch:
    first: int  # among one person's posts, from 1
    last: int
    with_others: Figure
    with_model: Figure
    mix: list[float]
    expected: list[float]  # the mix of a steady annotator on these posts


def team_stretches(series: Series, points: tuple[float, ...]) -> list[TeamStretch]:
    """Posts are in the order of their last answer."""
    shared = series.take(series.others.any(axis=1) & series.is_timed)
    columns = shared.post, shared.question, shared.person, shared.value
    ratings = Ratings(*columns, series.model.shape[1], points)
    return [
        TeamStretch(first, last, Overlap(ratings.take(rows)).overall.alpha)
        for first, last, rows in _stretches(shared.post)
    ]


def own_stretches(series: Series, person: int) -> list[OwnStretch]:
    own = np.flatnonzero((series.person == person) & series.is_timed)
    found = []
    for first, last, kept in _stretches(series.post[own]):
        rows = own[kept]
        given, model = series.given[rows], series.model[rows]
        with_others = _agreement(given, series.others[rows])
        with_model = _agreement(given, (model > 0) & (model == model.max(axis=1, keepdims=True)))
        mixes = given.mean(axis=0).tolist(), series.expected[rows].mean(axis=0).tolist()
        found.append(OwnStretch(first, last, with_others, with_model, *mixes))
    return found


def _stretches(post: np.ndarray) -> Iterator[tuple[int, int, np.ndarray]]:
    newest_first = np.unique(post[::-1], return_index=True)[1]
    posts = post[::-1][np.sort(newest_first)][::-1]
    first = 1
    for part in filter(len, np.array_split(posts, min(max(len(posts) // SHORTEST, 1), MOST))):
        yield first, first + len(part) - 1, np.isin(post, part)
        first += len(part)


def _agreement(given: np.ndarray, votes: np.ndarray) -> Figure:
    given, votes = given[votes.any(axis=1)], votes[votes.any(axis=1)]
    if not len(votes):
        return Figure(None, 0, reason="Nothing to compare")
    return Figure(float(np.mean((given * votes).sum(axis=1) / votes.sum(axis=1))), len(votes))
