"""The table of the sample: which posts were drawn, and in which strata.

`ml.estimates.sampling` says why the posts that were drawn by lot are a random sample.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ml.answers import Labels
from ml.estimates.sampling import Batch, find_draw, order_of
from ml.posts import Posts


@dataclass(frozen=True)
class Drawn:
    """One question's sample, with a flag or a number for each post."""

    by_lot: np.ndarray  # with an answer or not; copies of a text are drawn together
    is_stated: np.ndarray  # in a file that its user called a random sample
    strata: np.ndarray
    is_done: np.ndarray  # where a post may lack the question: it has answered all that it has

    @property
    def is_drawn(self) -> np.ndarray:
        return self.by_lot | self.is_stated


@dataclass(frozen=True)
class TopicWork:
    """A post's topics are answered together, so they share a sample. A flag for each post."""

    answered: np.ndarray
    from_file: np.ndarray
    is_done: np.ndarray  # it lacks no topic's answer: it is finished, or has no topic


@dataclass(frozen=True)
class _Origin:
    """What the posts of a batch share."""

    source: int
    split: int  # 0 if the post's own hash chose the lane, else the lane
    favoured: int


@dataclass(frozen=True, eq=False)
class Sample:
    """What is on record of the draw, with a flag or a number for each post."""

    posts: Posts
    handed_out: np.ndarray  # by lot
    favoured: np.ndarray  # a bit for each time that it was given a higher chance
    random_files: Mapping[int, np.ndarray]  # by import: the posts of a stated random sample
    read_topic_work: Callable[[], TopicWork]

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
            is_done = drawn.is_done & drawn.is_stated
            return replace(drawn, by_lot=np.zeros_like(is_done), is_done=is_done)
        return drawn

    @cached_property
    def _of_topics(self) -> Drawn:
        work = self.read_topic_work()
        drawn = self._draw(work.answered, work.from_file, work.is_done)
        return replace(drawn, is_done=self.posts.with_copies(work.is_done | work.answered))

    def _draw(self, answered: np.ndarray, from_file: np.ndarray, exempt: np.ndarray) -> Drawn:
        posts = self.posts
        files = {pk: own for pk, own in self.random_files.items() if (own & answered).any()}
        stated = np.logical_or.reduce([np.zeros_like(answered), *files.values()])
        batches = [
            # A file is a sample of the posts that were there when it came, its own among them.
            replace(batch, design=(it.split, it.favoured, sum(pk >= it.source for pk in files)))
            for it, batch in self._batches.items()
        ]
        draw = find_draw(
            batches,
            posts.with_copies(answered & ~stated),
            from_file & ~stated,
            self.handed_out,
            exempt | stated | posts.with_copies(self.handed_out),
        )
        by_lot = draw.is_drawn
        if posts.has_split and not self.handed_out.any():
            # A file that labels just one part of its own split chose those posts.
            unreached = ~np.isin(draw.strata, draw.strata[by_lot | stated])
            by_lot &= ~np.isin(posts.sources, posts.sources[unreached])
        return Drawn(by_lot, stated, draw.strata, np.zeros_like(stated))

    @cached_property
    def _batches(self) -> dict[_Origin, Batch]:
        rows = np.flatnonzero(self.favoured)
        favours = rows.tobytes(), self.favoured[rows].tobytes()
        return self.posts.memo(("batches", favours), self._find_batches)

    def _find_batches(self) -> dict[_Origin, Batch]:
        posts = self.posts
        # Whole threads are set aside, so the test posts need not be their share of the corpus.
        split = (posts.is_split | bool(posts.read_threads)) * (1 + posts.is_test)
        keys = np.array([posts.sources, split, self.favoured])
        order = np.lexsort(keys[::-1])
        ends = 1 + np.flatnonzero(np.diff(keys[:, order]).any(axis=0))
        return {
            _Origin(*keys[:, own[0]].tolist()): Batch(
                [order_of(own[posts.is_test[own] == it], posts.lots) for it in (True, False)], None
            )
            for own in np.split(order, ends)
            if len(own)
        }
