"""When a check post is due, what an answer to one scores, and when someone falls below the mark."""

import random
from collections.abc import Mapping, Sequence
from statistics import fmean

from ml.questions import group_of, traits_of

CHECK_SHARE = 0.3
# Lower than guessing scores. Pausing ends someone's job, and no figure depends on it: the work of
# clickers who pass is set aside too.
CHECK_MARK = 0.1
# Nobody is paused before they have missed this many, so that an unlucky start is forgiven.
FEWEST_MISSES = 6


def is_check_due(share: float, posts: int, checks: int, *, is_failing: bool = False) -> bool:
    """After `posts`, of which `checks` were checks. They keep to their share, but in no rhythm.

    Someone who is below the mark gets the next at once, so that even a short quota settles it.
    """
    return share > 0 and (is_failing or random.random() < share * (posts + 1) - checks)


def score(given: Mapping[str, str], right: Mapping[str, str]) -> float:
    """From 0 to 1, by question key. Each group of questions counts alike.

    A tag that rightly stayed off earns nothing, or “none applies” would pass every check.
    """
    groups: dict[str, list[bool]] = {group_of(key): [] for key in right}
    for key, value in right.items():
        if traits_of(key).is_telling(value, given.get(key)):
            groups[group_of(key)].append(given.get(key) == value)
    return fmean(fmean(marks) if marks else 1 for marks in groups.values())


def is_below(scores: Sequence[float], mark: float) -> bool:
    return len(scores) - sum(scores) >= FEWEST_MISSES and not reaches(scores, mark)


def reaches(scores: Sequence[float], mark: float) -> bool:
    """In whole percent, as people are told both."""
    return not scores or round(fmean(scores), 2) >= round(mark, 2)
