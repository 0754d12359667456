"""A notebook's queue: which posts it has handed out, and by what aim."""

import numpy as np

from ml.aiming import FEWEST_LABELS
from ml.posts import Posts
from ml.sample import Aim


class Draws:
    def __init__(self, posts: Posts) -> None:
        self.posts = posts
        self.aim: Aim | None = None
        self.is_aimed = np.zeros(len(posts), bool)
        self._turns = np.full(len(posts), np.inf)

    @property
    def handed_out(self) -> np.ndarray:
        return np.isfinite(self._turns)

    def take(self, count: int, is_labelled: np.ndarray) -> np.ndarray:
        """The rows of the next texts. Those that are out, and still unlabelled, come first."""
        posts, first = self.posts, self.posts.originals
        aimed = (self.aim.sizes if self.aim else 0) * ~posts.is_test[first]
        keys = posts.lots[first] / np.where(aimed > 0, aimed, posts.copies)
        order = first[np.lexsort((keys, self._turns[first]))]
        rows = order[~posts.with_copies(is_labelled)[order]][: max(count, 0)]
        new = rows[~self.handed_out[rows]]
        self._turns[new] = self.handed_out.sum() + np.arange(len(new))
        self.is_aimed[new] = aimed[posts.texts[new]] > 0
        return rows

    def skipped(self, is_labelled: np.ndarray) -> np.ndarray:
        """Those that were drawn before a labelled one, and have no label."""
        last = self._turns[self.handed_out & is_labelled].max(initial=0)
        return (self._turns < last) & ~is_labelled

    def look_aimed(self, is_listed: np.ndarray) -> bool:
        """Whether these posts begin as our own draws do, and then leave the order of the lots."""
        posts = self.posts
        order = np.argsort(posts.lots[posts.originals] / posts.copies)
        is_in = posts.any_copy(is_listed)[order]
        # A simple random sample would hardly hold most of the first lots.
        start = is_in[:FEWEST_LABELS].mean() - is_in.mean()
        return bool(start > 2 / FEWEST_LABELS**0.5 and is_in[is_in.sum() :].any())
