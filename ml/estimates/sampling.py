"""Which labelled posts are a random sample, and what chance each post had of being in it.

Each text has a lot: a random number that fixes its place in the queue. Any unbroken start of that
order is a random sample. That holds whoever labelled those posts and why, so a post that the model
chose earlier joins the sample when its lot comes up. Leaving it out would bias the rest.

A **batch** is a set of posts that joined the queue together and at one pace, such as an import.
Batches that the lot has treated alike form a **stratum**, whose posts have one chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.estimates.shares import MIN_GROUP_SAMPLE

# A shorter start of the order could be labelled by chance, in a file that is no sample.
SHORTEST_FROM_FILE = 10
# The slow model is used if it has read this many times the labelled sample. At this ratio it
# keeps half of its gain, which we take to be about what its student gains on all posts.
LEAST_FIRST_PHASE = 2
# A few of the newest labels are on posts that it has yet to read. The student stands in for those.
MOST_UNREAD = 0.05


@dataclass(frozen=True)
class Order:
    """The texts of one lane of one batch, in the order of their lots."""

    rows: np.ndarray  # its posts
    places: np.ndarray  # each post's place in the order; copies share one
    lots: np.ndarray  # by place

    def flags(self, flagged: np.ndarray) -> np.ndarray:
        """Which texts hold a flagged post."""
        flags = np.zeros(len(self.lots), bool)
        flags[self.places[flagged[self.rows]]] = True
        return flags


@dataclass(frozen=True)
class Batch:
    lanes: Sequence[Order]  # test posts and training posts are drawn at paces of their own
    design: object  # batches can share a stratum only if this is equal


@dataclass(frozen=True)
class Draw:
    """A flag or a number for each post."""

    is_drawn: np.ndarray  # with an answer or not
    strata: np.ndarray


def order_of(rows: np.ndarray, lots: np.ndarray) -> Order:
    distinct, places = np.unique(lots[rows], return_inverse=True)
    return Order(rows, places, distinct)


def sample_length(
    answered: np.ndarray, from_file: np.ndarray, drawn: np.ndarray, exempt: np.ndarray
) -> int:
    """How far the sample reaches. Each array has a flag for each text, in the random order.

    A text that the queue has `drawn` leaves no gap when it is held or skipped. Nor does an
    `exempt` one, which has no such question.
    """
    gaps = np.flatnonzero(~(answered | drawn | exempt))
    if not len(gaps):
        return len(answered)
    end = gaps[0]
    if from_file[:end].sum() >= SHORTEST_FROM_FILE and not from_file[end:].any():
        return int(end)  # such as the labels of another project with the same posts
    # A file or the model chose its own posts, so the sample reaches only as far as the queue did.
    return int(np.flatnonzero(drawn[:end]).max(initial=-1) + 1)


def find_draw(
    batches: Sequence[Batch],
    answered: np.ndarray,
    from_file: np.ndarray,
    drawn: np.ndarray,
    exempt: np.ndarray,
) -> Draw:
    """The start of each order. The arrays are those of `sample_length`, by post."""
    is_drawn, strata = np.zeros(len(answered), bool), np.zeros(len(answered), int)
    # By design: the latest stratum, and between which lots each of its lanes stands.
    latest: dict[object, tuple[int, np.ndarray, np.ndarray]] = {}
    for number, batch in enumerate(batches):
        reach = np.empty((len(batch.lanes), 2))
        for lane, order in enumerate(batch.lanes):
            flags = [order.flags(it) for it in (answered, from_file, drawn, exempt)]
            end = sample_length(*flags)
            is_drawn[order.rows] = order.places < end
            reached = order.lots[:end][(flags[0] | flags[2])[:end]]
            reach[lane] = reached.max(initial=0), order.lots[end:].min(initial=1)
        stratum, last, upcoming = latest.get(batch.design, (number, *reach.T))
        last, upcoming = np.maximum(last, reach[:, 0]), np.minimum(upcoming, reach[:, 1])
        if (last > upcoming).any():
            stratum, last, upcoming = number, *reach.T
        latest[batch.design] = stratum, last, upcoming
        for order in batch.lanes:
            strata[order.rows] = stratum
    return Draw(is_drawn, strata)


def inclusion_chances(strata: np.ndarray, is_sampled: np.ndarray) -> np.ndarray:
    """Each post's chance: the share of its stratum that is drawn and answered.

    So a skipped post is taken to be like the others of its stratum. A stratum that the lot has
    hardly reached, such as a new import, gets 0: nothing can be said of it yet.
    """
    sizes, sampled = np.bincount(strata), np.bincount(strata, is_sampled)
    chances = sampled / np.maximum(sizes, 1)
    is_reached = (sampled >= MIN_GROUP_SAMPLE) | (2 * chances * sizes.sum() >= sampled.sum())
    return (chances * is_reached)[strata]


def first_phase_chances(
    lots: np.ndarray,
    lanes: np.ndarray,
    strata: np.ndarray,
    is_read: np.ndarray,
    is_sampled: np.ndarray,
) -> np.ndarray | None:
    """Each post's chance of being in the random sample that a slow model has read, or 0 if it is
    not in it. None if that sample is not yet fit to estimate from.

    It is the labelled sample, and the unbroken start of each lane's order. A post that was read
    for another reason, such as the student's doubt, counts only once its lot comes up.
    """
    if not is_sampled.any() or np.mean(~is_read[is_sampled]) > MOST_UNREAD:
        return None
    orders, is_gap = 2 * strata + lanes, ~(is_read | is_sampled)
    ends = np.full(orders.max() + 1, np.inf)
    np.minimum.at(ends, orders[is_gap], lots[is_gap])
    is_in = is_sampled | (lots < ends[orders])
    if is_in.sum() < LEAST_FIRST_PHASE * is_sampled.sum():
        return None
    return is_in * (np.bincount(strata, is_in) / np.maximum(np.bincount(strata), 1))[strata]
