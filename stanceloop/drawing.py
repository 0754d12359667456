"""A notebook's queue: which posts it has handed out, and by what aim."""

import numpy as np

from ml.posts import Posts
from ml.sample import Aim

FALSE_ALARMS = 1e-6  # the most, as a share of true random samples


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
        new = self._hand_out(rows)
        self.is_aimed[new] = aimed[posts.texts[new]] > 0
        return rows

    def skipped(self, is_labelled: np.ndarray) -> np.ndarray:
        """Those that were drawn before a labelled one, and have no label."""
        last = self._turns[self.handed_out & is_labelled].max(initial=0)
        return (self._turns < last) & ~is_labelled

    def resume(self, is_listed: np.ndarray) -> bool:
        """Count these posts as handed out, if they are just those that come next without an aim."""
        posts, first = self.posts, self.posts.originals
        order = first[np.argsort(posts.lots[first] / posts.copies)]
        is_in = posts.with_copies(is_listed | self.handed_out)[order]
        if self.aim or not is_in[: is_in.sum()].all():
            return False
        self._hand_out(order[is_in])
        return True

    def follow_lots(self, is_listed: np.ndarray) -> bool:
        """An exact test that these posts were drawn by lot, with whatever chances.

        A simple random sample owes nothing to the lots, so the number of its texts among the lowest
        lots is hypergeometric, whatever its size. Any draw of ours takes more of those.
        """
        from scipy.stats import hypergeom

        is_in = self.posts.any_copy(is_listed)[~self.posts.any_copy(self.handed_out)]  # by lot
        steps = np.geomspace(1, max(len(is_in), 1), 20).astype(int)
        cuts = np.union1d(steps, len(is_in) - steps)
        found = np.array([is_in[:it].sum() for it in cuts])
        chances = hypergeom.sf(found - 1, len(is_in), is_in.sum(), cuts)
        return bool(len(cuts) * chances.min() < FALSE_ALARMS)

    def _hand_out(self, rows: np.ndarray) -> np.ndarray:
        new = rows[~self.handed_out[rows]]
        self._turns[new] = self.handed_out.sum() + np.arange(len(new))
        return new
