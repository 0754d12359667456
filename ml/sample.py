"""The table of the sample: which posts were drawn, and with what chance.

`ml.estimates.sampling` says why the posts that were drawn by lot are a random sample.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ml.answers import Labels
from ml.estimates.sampling import Progress, calibrate, find_strata
from ml.estimates.shares import MIN_GROUP_SAMPLE
from ml.posts import Posts

# Such a text weighs too much to do without, so nobody is shown a suggestion on it.
MANY_COPIES = 5
BELOW = 1 - 1e-12  # so that rounding does not draw the text at which a sample ends


def are_blanks_drawn(answered: int, listed: int, is_corpus: bool) -> bool:
    """Whether the posts that a stated random sample lists without an answer were skipped.

    A file of the corpus itself, with most of it blank, marks its sample by the answers alone.
    """
    return not is_corpus or 2 * answered >= listed


@dataclass(frozen=True)
class Aim:
    """Unequal chances in the training lane, with a row for each text that was there at the time."""

    lots: np.ndarray  # in order
    floors: np.ndarray  # the chance that earlier aims gave it
    sizes: np.ndarray  # the queue follows lot / size; all are 0 while the chances are equal

    def on(self, lots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The floors and the sizes of these texts. One that came later has neither."""
        rows = np.searchsorted(self.lots, lots).clip(max=len(self.lots) - 1)
        is_known = self.lots[rows] == lots
        return self.floors[rows] * is_known, self.sizes[rows] * is_known


@dataclass(frozen=True)
class Drawn:
    """One question's sample, with a flag or a number for each post."""

    posts: Posts
    by_lot: np.ndarray  # with an answer or not; copies of a text are drawn together
    is_stated: np.ndarray  # in a file that its user called a random sample
    strata: np.ndarray
    is_done: np.ndarray  # where a post may lack the question: it has answered all that it has
    # For each text, the chance that the lot gave it as a training text, and as a test text.
    by_lane: np.ndarray
    aimed: np.ndarray  # what the aims gave it as a training text

    @property
    def is_drawn(self) -> np.ndarray:
        return self.by_lot | self.is_stated

    @cached_property
    def is_certain(self) -> np.ndarray:
        """Much-copied texts that were sure to be drawn. No other text stands for one of them."""
        posts = self.posts
        return ((posts.copies >= MANY_COPIES) & (self.by_lane >= 1).all(axis=0))[posts.texts]

    def chances(self, counts: np.ndarray) -> np.ndarray:
        """Each post's chance of being one of the drawn posts that `counts` flags.

        The other drawn posts are taken to have dropped out at random. A stratum that the sample
        has hardly reached, such as a new import, gets 0: nothing can be said of it yet.
        """
        posts, size = self.posts, self.strata.max(initial=0) + 1
        strata, lanes = self.strata[posts.originals], posts.is_test[posts.originals]
        is_drawn, is_in = self.by_lot[posts.originals], posts.any_copy(counts & self.by_lot)
        is_certain, is_copied = self.is_certain[posts.originals], posts.copies >= MANY_COPIES
        texts = np.maximum(np.bincount(strata, minlength=size), 1)

        cells = 4 * strata + 2 * is_copied
        kept, drawn = (
            np.maximum(np.bincount((cells + lanes)[it & ~is_certain], minlength=4 * size), 1)
            for it in (is_in, is_drawn)
        )
        # A hash deals the texts into the lanes, so either lane might have drawn any of them.
        tested = (np.bincount(strata[lanes], minlength=size) / texts)[strata]
        training, test = (own * (kept / drawn)[cells + it] for it, own in enumerate(self.by_lane))
        by_lot = np.where(is_certain, 1, training + tested * (test - training))
        by_lot = calibrate(by_lot, strata, is_in)

        stated = np.bincount(self.strata[counts & self.is_stated], minlength=size)
        by_file = stated / np.maximum(np.bincount(self.strata, minlength=size), 1)
        found = np.bincount(strata[is_in], minlength=size)
        usual = found.sum() / max(len(strata), 1) + stated.sum() / max(len(posts), 1)
        is_reached = (found + stated >= MIN_GROUP_SAMPLE) | (2 * (found / texts + by_file) >= usual)
        by_lot = (by_lot * (is_reached[strata] | is_certain))[posts.texts]
        by_file = (by_file * is_reached)[self.strata]
        return np.where(by_lot < 1, by_file + (1 - by_file) * by_lot, 1)


@dataclass(frozen=True)
class TopicWork:
    """A post's topics are answered together, so they share a sample. A flag for each post."""

    answered: np.ndarray
    from_file: np.ndarray
    is_done: np.ndarray  # it lacks no topic's answer: it is finished, or has no topic


@dataclass(frozen=True, eq=False)
class Sample:
    """What is on record of the draw, with a flag or a number for each post."""

    posts: Posts
    handed_out: np.ndarray  # by lot
    skipped: np.ndarray  # someone has passed it over
    favoured: np.ndarray  # a bit for each time that it was given a higher chance
    # By import: the posts of a stated random sample, those that it left blank too.
    random_files: Mapping[int, np.ndarray]
    read_topic_work: Callable[[], TopicWork]
    aim: Aim | None = None

    def aimed_so_far(self, answered: np.ndarray) -> np.ndarray:
        """For each text, the chance that the aims have given it in the training lane."""
        nothing = np.zeros_like(answered)
        return self._draw(answered, nothing, nothing).aimed

    def of_question(self, labels: Sequence[Labels]) -> Drawn:
        """`labels` are its own and its gates': behind a shut gate, a post rightly has none."""
        answered = self.posts.holds(np.concatenate([it.posts for it in labels]))
        from_file = self.posts.holds(np.concatenate([it.posts[it.from_file] for it in labels]))
        return self._draw(answered, from_file, np.zeros_like(answered))

    def of_topic(self, labels: Labels, is_asked: np.ndarray) -> Drawn:
        drawn = self._of_topics
        accounted = self.posts.with_copies(self.posts.holds(labels.posts) | self.handed_out)
        # Where a file chose which of a post's topics to answer, its answers are no sample.
        if (is_asked & drawn.by_lot & ~accounted).any():
            return replace(
                drawn,
                by_lot=np.zeros_like(accounted),
                is_done=drawn.is_done & drawn.is_stated,
                by_lane=np.zeros_like(drawn.by_lane),
            )
        return drawn

    @cached_property
    def _of_topics(self) -> Drawn:
        work = self.read_topic_work()
        drawn = self._draw(work.answered, work.from_file, work.is_done)
        return replace(drawn, is_done=self.posts.with_copies(work.is_done | work.answered))

    def _draw(self, answered: np.ndarray, from_file: np.ndarray, exempt: np.ndarray) -> Drawn:
        posts, (origins, batches) = self.posts, self._batches
        files = {pk: own for pk, own in self.random_files.items() if (own & answered).any()}
        stated = np.logical_or.reduce([np.zeros_like(answered), *files.values()])
        # A file is a sample of the posts that were there when it came, its own among them.
        designs = [(*design, sum(pk >= source for pk in files)) for source, *design in origins]
        flags = answered & ~stated, from_file & ~stated, self.handed_out, exempt | stated
        progress = Progress(*map(posts.any_copy, flags))
        lots, lanes = posts.lots[posts.originals], 1 * posts.is_test[posts.originals]
        of_batch, reach = find_strata(lots, 2 * batches[posts.originals] + lanes, designs, progress)
        strata = of_batch[batches]
        own = strata[posts.originals]
        by_lane = self._reached(reach[own].T, lots, 2 * own + lanes, progress)
        aimed = self._aimed(lots, 2 * own + lanes, progress)
        by_lane[0] = np.maximum(by_lane[0], aimed)
        is_drawn = lots < np.choose(lanes, by_lane)
        if posts.has_split and not self.handed_out.any():
            # A file that labels just one part of its own split chose those posts.
            unreached = ~np.isin(strata, strata[is_drawn[posts.texts] | stated])
            is_drawn &= ~np.isin(posts.sources[posts.originals], posts.sources[unreached])
        by_lane *= np.bincount(own, is_drawn)[own] > 0
        return Drawn(
            posts, is_drawn[posts.texts], stated, strata, np.zeros_like(stated), by_lane, aimed
        )

    def _reached(
        self, plain: np.ndarray, lots: np.ndarray, orders: np.ndarray, progress: Progress
    ) -> np.ndarray:
        """Each text's chance in either lane, given how far the order of the `plain` lots got."""
        copies, lanes = self.posts.copies, orders % 2
        if len(copies) == len(self.posts):
            return plain
        reach = progress.reach(lots / copies, orders, orders.max() + 2).clip(max=1)
        sized = np.array([reach[orders - lanes], reach[orders - lanes + 1]])
        # Where the queue went by the plain lots, as after an import that added many copies, a text
        # can outweigh all that one draw stands for. It then counts for itself, or not at all.
        own = np.choose(lanes, plain)
        is_heavy = (copies * own >= 1) & (2 * np.choose(lanes, sized) < own) & (copies > 1)
        is_known = progress.answered | progress.handed_out
        return np.where(is_heavy, is_known, np.clip(copies * sized * BELOW, plain, 1))

    def _aimed(self, lots: np.ndarray, orders: np.ndarray, progress: Progress) -> np.ndarray:
        if self.aim is None:
            return np.zeros(len(lots))
        floors, sizes = self.aim.on(lots)
        keys = np.divide(lots, sizes, np.full(len(lots), np.inf), where=sizes > 0)
        reach = progress.reach(keys, orders, orders.max() + 1)[orders - orders % 2]
        return np.clip(sizes * np.minimum(reach, 1e9) * BELOW, floors, 1)

    @cached_property
    def _batches(self) -> tuple[list[list[int]], np.ndarray]:
        """What the posts of each batch share (an import, a lane and favours), and each post's."""
        posts, rows = self.posts, np.flatnonzero(self.favoured)

        def find() -> tuple[list[list[int]], np.ndarray]:
            # Whole threads are set aside, so the test posts need not be their share of the corpus.
            lane = (posts.is_split | bool(posts.read_threads)) * (1 + posts.is_test)
            keys, batches = np.unique_inverse(posts.sources << 32 | lane << 30 | self.favoured)
            return [[it >> 32, it >> 30 & 3, it % 2**30] for it in keys.tolist()], batches

        return posts.memo(("batches", rows.tobytes(), self.favoured[rows].tobytes()), find)
