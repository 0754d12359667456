"""Drawing each text by what it adds to the answer, for the seconds that it costs.

For a fixed time, the least variance comes from chances in proportion to √(e / c), where e is a
post's expected squared error in the estimate and c its reading time (Neyman, 1934; Zrnic and
Candès, 2024). `ml.sample` works out the chance that a series of such aims gave each text.
"""

from dataclasses import dataclass

import numpy as np

from ml.analyses.gathering import gather_evidence
from ml.analyses.plans import groups_in_focus
from ml.columns.groups import EMPTY, NO_DATE
from ml.estimates.estimator import Observations
from ml.models.outside.stacking import Inputs, fit_stack
from ml.sample import Aim
from ml.study import Study

FEWEST_LABELS = 50  # before that, the model's doubts say little
# How much of the training lane may follow the aim. The rest keeps a floor under every post.
MIXES = (0.9, 0.75, 0.6, 0.45, 0.3)
LEAST_GAIN = 1.08  # in theory; with less, the chances stay equal
MOST_LOSS = 1.2  # in the variance of a question that has nothing to do with the focus
DOUBT = 0.03  # of the mean error, added to each post's: the model may be sure and wrong
SMALLEST_GROUP = 0.02  # of the posts; a smaller one counts as this large
USUAL_TIME = (5.0, 0.04)  # seconds for a post, and for each of its characters
USUAL_TIME_COUNTS_AS = 30  # timed posts


@dataclass(frozen=True)
class Wish:
    """What a study is for."""

    question: str  # its key, or empty if no question is asked of every post
    by: str  # the column whose groups are to be compared, if any
    seconds: np.ndarray  # that each post takes
    factors: np.ndarray | None = None  # for each post, if an admin has favoured some


def usual_times(lengths: np.ndarray) -> np.ndarray:
    return np.polyval(USUAL_TIME[::-1], lengths)


def reading_times(lengths: np.ndarray, timed: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """For posts of these lengths, from the `seconds` that posts of the `timed` lengths took."""
    usual = usual_times(lengths)
    if len(timed) < USUAL_TIME_COUNTS_AS or not np.ptp(timed):
        return usual
    seconds = np.minimum(seconds, np.quantile(seconds, 0.95))  # a break is no reading
    slope = max(np.polyfit(timed, seconds, 1)[0], 0)
    own = np.maximum(seconds.mean() + slope * (lengths - timed.mean()), seconds.mean() / 5)
    usual *= seconds.mean() / usual_times(timed).mean()
    return usual + (own - usual) * len(timed) / (len(timed) + USUAL_TIME_COUNTS_AS)


def next_aim(study: Study, wish: Wish) -> Aim:
    """The aim from now on. Its sizes are 0 if equal chances would do as well."""
    posts = study.posts
    sizes = _sizes(study, wish) if wish.question else None
    if wish.factors is not None:
        factors = np.ones(len(posts.copies))
        np.maximum.at(factors, posts.texts, wish.factors)
        sizes = factors * (posts.copies if sizes is None else sizes)
    floors = study.sample.aimed_so_far(posts.holds(study.answers.answered_posts))
    return Aim(posts.lots[posts.originals], floors, 0 * floors if sizes is None else sizes)


def expected_errors(study: Study, key: str) -> np.ndarray:
    """For each post, the squared error that its prediction is expected to leave in the shares.

    One model must answer for all posts. A slow one reads the labelled posts first, so its doubts
    would tell which posts were drawn, and the chances would be wrong.
    """
    evidence = gather_evidence(study, key, in_two_phases=False)
    data = evidence.observations
    if not evidence.may_assist or len(np.unique(data.sample.texts)) < FEWEST_LABELS:
        return np.ones(len(study.posts))
    having = _recalibrated(data, is_gated=bool(evidence.gates))
    passing = having.sum(axis=1, keepdims=True)
    shares = having.sum(axis=0) / max(passing.sum(), 1e-9)
    squares = having * (1 - shares) ** 2 + (passing - having) * shares**2
    errors = np.maximum(squares - (having - passing * shares) ** 2, 0).sum(axis=1)
    return errors / errors.mean() + DOUBT if errors.any() else np.ones(len(errors))


def _recalibrated(data: Observations, is_gated: bool) -> np.ndarray:
    """The model's ranking, with only as much confidence as the labels bear out.

    So a useless model leaves the chances equal, and a timid one still finds a rare value.
    """
    predictions, answers = (
        np.column_stack([it, 1 - it.sum(axis=1)]) if is_gated else it
        for it in (data.predictions, data.answers[data.is_sampled])
    )
    logs = np.log(np.maximum(predictions, 1e-4))
    logs -= logs.mean(axis=0)
    logs -= logs.mean(axis=1, keepdims=True)
    spread = max(np.sqrt(2 * logs.var(axis=0).sum()), 1e-3)  # of two values: that of the log-odds
    odds = (answers.sum(axis=0) + 1) * np.exp(np.clip(logs / spread, -5, 5))
    inputs = Inputs(odds / odds.sum(axis=1, keepdims=True), ())
    stack = fit_stack(inputs.take(np.flatnonzero(data.is_sampled)), answers)
    return stack.predict(inputs)[:, : data.answers.shape[1]]


def _sizes(study: Study, wish: Wish) -> np.ndarray | None:
    posts, copies = study.posts, study.posts.copies
    spread = np.sqrt(expected_errors(study, wish.question))
    if grouping := groups_in_focus(study, wish.by, study.evidence(wish.question)):
        parts = np.maximum(np.bincount(grouping.of_post) / len(posts), SMALLEST_GROUP)
        is_compared = ~(grouping.holds(EMPTY) | grouping.holds(NO_DATE))
        spread *= is_compared / parts[grouping.of_post]
    spread, seconds = np.bincount(posts.texts, spread), wish.seconds[posts.originals]
    if not spread.any():
        return None
    equal, best = copies / copies.sum(), spread / np.sqrt(seconds)
    best, training = best / best.sum(), 1 - posts.is_test.mean()

    def variance(errors: np.ndarray, mix: float) -> float:
        """For a fixed time. The test lane keeps equal chances."""
        chances = equal + training * mix * (best - equal)
        return float((errors**2 @ (1 / chances)) * (chances @ seconds))

    has_others = study.codebook.has_topics or len(study.codebook.keys) > 1
    for mix in MIXES:
        if not has_others or variance(copies, mix) <= MOST_LOSS * variance(copies, 0):
            is_worth_it = variance(spread, 0) >= LEAST_GAIN * variance(spread, mix)
            return len(posts) * (equal + mix * (best - equal)) if is_worth_it else None
    return None
