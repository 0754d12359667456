"""Scores between 0 and 1, with intervals from resampling posts, authors and threads.

Each metric is a function of counts summed over posts. So a post is one row of counts, and a
resample is one weighted sum of the rows.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ml.codebook import Codebook
from ml.estimates.estimator import effective_count, student_factor
from ml.figure import Figure
from ml.questions import TAG, TARGET, group_of

Answers = Mapping[str, str]  # question key -> value, for one post
RESAMPLES = 1000
FEWEST_CLUSTERS = 5
NO_POSTS = "No post has an answer to score against."


@dataclass(frozen=True)
class Metric:
    """`count` turns a post's true and predicted answers into counts, and `combine` turns summed
    counts (on the last axis) into the score, or NaN where `undefined` applies.
    """

    name: str
    group: str
    count: Callable[[Answers, Answers], np.ndarray]
    combine: Callable[[np.ndarray], np.ndarray]
    undefined: str = NO_POSTS

    def rows(self, truths: Sequence[Answers], predictions: Sequence[Answers]) -> np.ndarray:
        """Count each post that has a true answer in this group. It must have a prediction too."""
        pairs = zip(map(self._own, truths), predictions, strict=True)
        return np.array([self.count(truth, it) for truth, it in pairs if truth], dtype=float)

    def value(self, truths: Sequence[Answers], predictions: Sequence[Answers]) -> float | None:
        rows = self.rows(truths, predictions)
        value = float(self.combine(rows.sum(axis=0))) if len(rows) else np.nan
        return None if np.isnan(value) else value

    def score(
        self,
        truths: Sequence[Answers],
        predictions: Sequence[Answers],
        seed: int = 0,
        units: np.ndarray | None = None,
    ) -> Figure:
        """`units` is as in `bootstrap`, with a row for each of `truths`."""
        rows = self.rows(truths, predictions)
        return bootstrap(rows, self.combine, seed, self.undefined, self._counted(truths, units))

    def gain(
        self,
        truths: Sequence[Answers],
        before: Sequence[Answers],
        after: Sequence[Answers],
        seed: int = 0,
        units: np.ndarray | None = None,
    ) -> Figure:
        """The paired bootstrap: how much better `after` is, both seeing the same resamples."""

        def difference(sums: np.ndarray) -> np.ndarray:
            first, second = np.split(sums, 2, axis=-1)
            return self.combine(second) - self.combine(first)

        rows = np.hstack([self.rows(truths, before), self.rows(truths, after)])
        units = self._counted(truths, units)
        return bootstrap(rows, difference, seed, self.undefined, units, least=-1)

    def _own(self, truth: Answers) -> Answers:
        return {key: value for key, value in truth.items() if group_of(key) == self.group}

    def _counted(self, truths: Sequence[Answers], units: np.ndarray | None) -> np.ndarray | None:
        return None if units is None else units[[bool(self._own(it)) for it in truths]]


def bootstrap(
    rows: np.ndarray,
    combine: Callable[[np.ndarray], np.ndarray],
    seed: int = 0,
    undefined: str = NO_POSTS,
    units: np.ndarray | None = None,
    least: float = 0,
) -> Figure:
    """Score the summed rows, with a percentile interval from resampling them.

    `units` has each row's post and then its clusters, such as its author, as numbers. Each of its
    columns is resampled in turn, and the interval covers them all, from `least` up to 1.
    """
    if not len(rows):
        return Figure(None, 0, reason=NO_POSTS)
    columns = [np.arange(len(rows))] if units is None else units.T
    posts, *clusterings = (np.unique_inverse(it).inverse_indices for it in columns)
    n = int(posts.max()) + 1
    if np.isnan(value := float(combine(rows.sum(axis=0)))):
        return Figure(None, n, reason=undefined)

    def interval(places: np.ndarray) -> np.ndarray:
        sums = np.column_stack([np.bincount(places, it) for it in rows.T])
        # Equal rows are interchangeable, so the cost follows the distinct rows and not the posts.
        distinct, counts = np.unique(sums, axis=0, return_counts=True)
        weights = np.random.default_rng(seed).multinomial(len(sums), counts / len(sums), RESAMPLES)
        return np.nanpercentile(combine(weights @ distinct), [2.5, 97.5])

    ends = [interval(posts)]
    for places in (it for it in clusterings if are_clustered(it, n)):
        ends.append(
            (value + widening(places, fewest=3) * (interval(places) - value)).clip(least, 1)
        )
    return Figure(value, n, float(np.min(ends)), float(np.max(ends)))


def are_clustered(clusters: np.ndarray, posts: int) -> bool:
    """A handful of authors, such as a debate's speakers, are no sample of authors."""
    return FEWEST_CLUSTERS <= len(np.unique(clusters)) < posts


def widening(clusters: np.ndarray, fewest: int = 2) -> float:
    """Resampling a few clusters understates their spread, and that spread is itself uncertain."""
    count = max(effective_count(np.bincount(clusters)), fewest)
    return (count / (count - 1) * student_factor(count - 1)) ** 0.5


def main_metric(codebook: Codebook, group: str) -> Metric:
    """The metric by which a group of questions is reported and its model chosen."""
    if group == TARGET:
        return target_f1(codebook.questions(TARGET))
    return jaccard() if group == TAG else macro_f1(group, codebook.values(group))


def macro_f1(group: str, values: Sequence[str]) -> Metric:
    """The mean F1 of the values that are true or predicted anywhere, as in scikit-learn."""

    def count(truth: Answers, predicted: Answers) -> np.ndarray:
        return np.sum([_hits(truth[key], predicted[key], values) for key in truth], axis=0)

    return Metric("macro-F1", group, count, _mean_f1)


def target_f1(questions: Sequence[str]) -> Metric:
    """The mean F1 of support and oppose, averaged over targets."""

    def count(truth: Answers, predicted: Answers) -> np.ndarray:
        pairs = [(truth[key], predicted[key]) if key in truth else ("", "") for key in questions]
        return np.concatenate([_hits(*pair, ("support", "oppose")) for pair in pairs])

    def combine(sums: np.ndarray) -> np.ndarray:
        return _defined_mean(_mean_f1(sums.reshape(*sums.shape[:-1], len(questions), -1)))

    return Metric("F1", TARGET, count, combine, "No post supports or opposes a target.")


def jaccard() -> Metric:
    """The mean overlap of the true and predicted sets of tags. Two empty sets score 1."""

    def count(truth: Answers, predicted: Answers) -> np.ndarray:
        present = [(truth[key] == "yes", predicted[key] == "yes") for key in truth]
        either = sum(map(any, present))
        return np.array([sum(map(all, present)) / either if either else 1, 1])

    return Metric("Jaccard", TAG, count, share)


def accuracy(group: str) -> Metric:
    def count(truth: Answers, predicted: Answers) -> np.ndarray:
        return np.array([sum(truth[key] == predicted[key] for key in truth), len(truth)])

    return Metric("accuracy", group, count, share)


def share(sums: np.ndarray) -> np.ndarray:
    """Combine rows of (part, whole)."""
    return _ratio(sums[..., 0], sums[..., 1])


def _hits(true: str, predicted: str, values: Sequence[str]) -> list[int]:
    """For each value, the numerator and the denominator of its F1."""
    return [
        count
        for value in values
        for count in (2 * (true == predicted == value), (true == value) + (predicted == value))
    ]


def _mean_f1(sums: np.ndarray) -> np.ndarray:
    return _defined_mean(_ratio(sums[..., 0::2], sums[..., 1::2]))


def _defined_mean(values: np.ndarray) -> np.ndarray:
    return _ratio(np.nansum(values, axis=-1), np.sum(~np.isnan(values), axis=-1))


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole > 0)
