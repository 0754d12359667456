"""Which labelled texts are a random sample, and what chance each had of being in it.

Each text has a **lot**, a random number from 0 to 1, and a **size**, such as its number of copies.
The queue hands texts out in the order of lot / size. Any unbroken start of such an order is a
random sample, in which a text's chance is its size times how far the start **reaches**, up to 1
(sequential Poisson sampling: Ohlsson, 1998). That holds whoever labelled those texts and why, so
one that the model chose earlier joins the sample when its lot comes up. Leaving it out would bias
the rest. Since a text has one lot, its chance under several orders is the largest of them.

A **batch** is a set of posts that joined the queue together and at one pace, such as an import.
Batches that the lot has treated alike form a **stratum**. Each has two **lanes**, for the training
and the test posts, which are drawn at paces of their own.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

# A shorter start of the order could be labelled by chance, in a file that is no sample.
SHORTEST_FROM_FILE = 10
# The slow model is used if it has read this many times the labelled sample. At this ratio it
# keeps half of its gain, which we take to be about what its student gains on all posts.
LEAST_FIRST_PHASE = 2
# A few of the newest labels are on posts that it has yet to read. The student stands in for those.
MOST_UNREAD = 0.05


@dataclass(frozen=True)
class Progress:
    """A flag for each text."""

    answered: np.ndarray
    from_file: np.ndarray
    handed_out: np.ndarray  # by lot: it leaves no gap when it is held or skipped
    exempt: np.ndarray  # nor does this one, which has no such question

    def reach(self, keys: np.ndarray, orders: np.ndarray, count: int) -> np.ndarray:
        """For each of `count` orders, the key of the first text that is not in the sample."""
        gaps = _least(keys, orders, ~(self.answered | self.handed_out | self.exempt), count)
        is_before = keys < gaps[orders]
        before, after = (
            np.bincount(orders[self.from_file & it], minlength=count)
            for it in (is_before, ~is_before)
        )
        # Such as the labels of another project with the same posts.
        is_unbroken = np.isinf(gaps) | ((before >= SHORTEST_FROM_FILE) & (after == 0))
        # Otherwise a file or the model chose its own posts, so only the queue's draws reach out.
        last = -_least(-keys, orders, self.handed_out & is_before, count)
        return np.where(is_unbroken, gaps, _least(keys, orders, keys > last[orders], count))


def find_strata(
    lots: np.ndarray, orders: np.ndarray, designs: Sequence[Hashable], progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Each batch's stratum, and how far the order of the plain lots reaches in its two lanes.

    A text's order is twice its batch, plus its lane. Batches can share a stratum only if their
    `designs` are equal.
    """
    reach = np.minimum(progress.reach(lots, orders, 2 * len(designs)), 1)
    is_reached = (progress.answered | progress.handed_out) & (lots < reach[orders])
    last = np.maximum(-_least(-lots, orders, is_reached, len(reach)), 0)
    strata, shared = np.arange(len(designs)), reach.reshape(-1, 2).copy()
    latest: dict[Hashable, tuple[int, np.ndarray]] = {}  # a stratum, and its lanes' last lots
    for batch, (design, own) in enumerate(zip(designs, last.reshape(-1, 2), strict=True)):
        stratum, before = latest.get(design, (batch, own))
        both, upcoming = np.maximum(before, own), np.minimum(shared[stratum], shared[batch])
        if (both <= upcoming).all():
            strata[batch], shared[stratum] = stratum, upcoming
        latest[design] = (stratum, both) if strata[batch] == stratum else (batch, own)
    return strata, shared


def calibrate(
    chances: np.ndarray, strata: np.ndarray, is_in: np.ndarray, counts: np.ndarray | float = 1
) -> np.ndarray:
    """Scale each stratum's chances, but the certain ones, to add up to what it really got.

    That takes out the luck of a sample's size. Equal chances become the sampled share.
    """
    is_free = (chances < 1) * counts
    got, due = (np.bincount(strata, is_free * it) for it in (is_in, chances))
    scale = np.divide(got, due, np.zeros(len(due)), where=due > 0)
    return np.where(chances < 1, np.minimum(chances * scale[strata], 1), 1)


def first_phase_chances(
    lots: np.ndarray,
    lanes: np.ndarray,
    strata: np.ndarray,
    is_read: np.ndarray,
    is_sampled: np.ndarray,
    chances: np.ndarray,
) -> np.ndarray | None:
    """Each post's chance of being in the random sample that a slow model has read, or 0 if it is
    not in it. None if that sample is not yet fit to estimate from.

    It is the labelled sample, whose `chances` are given, and the unbroken start of each lane's
    order. A post that was read for another reason, such as the student's doubt, counts only once
    its lot comes up.
    """
    if not is_sampled.any() or np.mean(~is_read[is_sampled]) > MOST_UNREAD:
        return None
    _, texts, copies = np.unique(lots, return_inverse=True, return_counts=True)
    orders, counts = 2 * strata + lanes, 1 / copies[texts]
    is_start = lots < _least(lots, orders, ~(is_read | is_sampled), orders.max() + 1)[orders]
    is_in = is_sampled | is_start
    if counts @ is_in < LEAST_FIRST_PHASE * (counts @ is_sampled):
        return None
    start = calibrate(np.full(len(lots), 0.5), strata, is_start, counts)
    return is_in * np.maximum(calibrate(np.maximum(start, chances), strata, is_in, counts), chances)


def _least(keys: np.ndarray, orders: np.ndarray, among: np.ndarray, count: int) -> np.ndarray:
    """In each order, the least key of those flagged."""
    least = np.full(count, np.inf)
    np.minimum.at(least, orders[among], keys[among])
    return least
