"""Whole studies on a budget of annotators' time: what the overlap and the chances each buy.

A post takes 5 seconds and 0.24 for each word. Where a corpus has several raters for a post, an
annotator is one of them at random, and the truth is the mean over all.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.estimates.coverage import figures
from benchmarks.estimates.replay import Learner, Queue
from ml.agreement.answers import by_group
from ml.agreement.summary import Overlap
from ml.aiming import FEWEST_LABELS, Wish, next_aim
from ml.columns.cells import Column
from ml.estimates.shares import value_shares
from ml.overlap import LATER_SHARE, is_agreement_known
from ml.study import Study
from tests.ml.samples import simple_sample

BUDGET = 400  # in the time that one annotation of an average post takes
BATCH = 25  # posts between two runs
SCORE, KAPPA = "score", "kappa"
GROUP, SMALL = "group", 0.1


@dataclass(frozen=True)
class Design:
    is_overlap_auto: bool = True
    is_aimed: bool = False
    by: str = ""
    model: str = "real"


BAD_MODELS = ("useless", "overconfident")
DESIGNS = {
    "two people": Design(is_overlap_auto=False),
    "auto overlap": Design(),
    "aimed": Design(is_aimed=True),
    "aimed by group": Design(is_aimed=True, by=GROUP),
    **{f"equal, {it}": Design(model=it) for it in BAD_MODELS},
    **{f"aimed, {it}": Design(is_aimed=True, model=it) for it in BAD_MODELS},
}


def run_study(
    learner: Learner, design: Design, in_group: np.ndarray, rng: np.random.Generator
) -> tuple[Queue, Study]:
    originals = np.repeat(np.arange(len(learner.copies)), learner.copies)
    queue, seconds = Queue.of(originals, originals, rng), learner.seconds[originals]
    column = Column(GROUP, ["rest", "small"], 1 * in_group[originals], False)
    queue.posts = replace(queue.posts, column_names=[GROUP], read_column=lambda _: column)
    queue.said = {
        key: np.zeros((len(originals), it.shape[1]), int) for key, it in learner.truths.items()
    }
    shuffled, left = rng.permutation(len(originals)), BUDGET * learner.seconds.mean()

    def load() -> Study:
        study = queue.study(learner)
        found = dict(study.read_predictions([]))
        for key, it in found.items() if design.model != "real" else ():
            table = it.best[shuffled] if design.model == "useless" else _overconfident(it.best)
            found[key] = it.of(it.posts, table)
        return replace(study, read_predictions=lambda _: found)

    is_known = False
    while left > 0 and len(head := queue.head(BATCH)):
        is_aimed = queue.aim is not None and queue.aim.sizes.any()
        said = queue.said[learner.focus]
        for row in head:
            share = 1.0
            is_known = is_agreement_known(said[queue.is_labelled], is_known)
            if design.is_overlap_auto and is_known:
                share = queue.is_test[row] * LATER_SHARE / queue.is_test.mean()
            elif design.is_overlap_auto and is_aimed:
                share = queue.is_test[row]
            people = 1 + (rng.random() < share)
            for key, opinions in learner.opinions.items():
                if (odds := opinions[originals[row]]).any():
                    queue.said[key][row] = rng.multinomial(people, odds)
            if is_aimed and not queue.is_test[row]:
                queue.aimed.append(row)
            queue.is_labelled[row], left = True, left - people * seconds[row]
            if left <= 0:
                break
        if design.is_aimed and left > 0 and queue.is_labelled.sum() >= FEWEST_LABELS:
            queue.aim = next_aim(load(), Wish(learner.focus, design.by, seconds))
    return queue, load()


def measure(learner: Learner, name: str, draws: int, seed: int) -> dict[str, list[float]]:
    """For each figure: its mean squared error, coverage and count. For the score and κ: their mean
    error, its standard error and the count. Every design gets the same lots.
    """
    leaning = np.where(learner.answers[:, 0], 1.3, 0.7)
    in_group = np.random.default_rng(seed).random(len(leaning)) < SMALL * leaning / leaning.mean()
    originals = np.repeat(np.arange(len(learner.copies)), learner.copies)
    columns = in_group[originals], learner.lengths[originals]
    census = {
        key: simple_sample(0 * it[originals], np.arange(len(originals)), it[originals])
        for key, it in learner.opinions.items()
    }
    truth = {name: it[0] for name, it in figures(census[learner.focus], *columns)}
    shares = {key: [it.share or 0 for it in value_shares(data)] for key, data in census.items()}
    # A question that has nothing to do with the focus.
    unrelated = np.eye(2)[np.random.default_rng(seed).integers(2, size=len(leaning))][originals]
    # Where raters differ, labelling every post once would still leave their noise.
    is_finite = bool(np.isin(learner.opinions[learner.focus], (0, 1)).all())
    found: dict[str, list[tuple[float, bool]]] = {}
    errors: dict[str, list[float]] = {}
    for draw in range(draws):
        rng = np.random.default_rng([seed, draw])
        queue, study = run_study(learner, DESIGNS[name], in_group, rng)
        for title, error in _other_errors(learner, queue, study):
            errors.setdefault(title, []).append(error)
        data = replace(study.evidence(learner.focus).observations, is_finite=is_finite)
        other = np.where(data.is_sampled[:, None], unrelated, np.nan)
        for title, own, true in (
            ("shares", data, shares[learner.focus]),
            (
                "unrelated",
                replace(data, answers=other, predictions=0 * unrelated),
                unrelated.mean(axis=0),
            ),
        ):
            pairs = list(zip(value_shares(own, 1), true, strict=True))
            error = sum(((it.share or 0) - value) ** 2 for it, value in pairs)
            found.setdefault(title, []).extend(
                (error, (it.low or 0) <= value <= (it.high or 0)) for it, value in pairs
            )
        for title, (value, low, high) in figures(data, *columns):
            if title in truth:
                error = (value - truth[title]) ** 2
                found.setdefault(title, []).append((error, low <= truth[title] <= high))
    return {title: [*np.mean(its, axis=0).tolist(), len(its)] for title, its in found.items()} | {
        title: [float(np.mean(its)), float(np.std(its) / len(its) ** 0.5), len(its)]
        for title, its in errors.items()
    }


def _other_errors(learner: Learner, queue: Queue, study: Study) -> Iterator[tuple[str, float]]:
    """Of the model's accuracy on the labelled test texts, and of Fleiss' κ where raters differ."""
    opinions = learner.opinions[learner.focus][queue.originals]
    is_asked, guesses = opinions.any(axis=1), study.predictions(learner.focus).best.argmax(axis=1)
    right = opinions[np.arange(len(guesses)), guesses]
    is_test = queue.is_test & is_asked & queue.posts.holds(queue.posts.originals)
    yield SCORE, right[is_test & queue.is_labelled].mean() - right[is_test].mean()
    if (agreed := np.mean(np.sum(opinions[is_asked] ** 2, axis=1))) < 1:
        by_chance = np.sum(opinions[is_asked].mean(axis=0) ** 2)
        ratings = by_group(study.answers)[learner.focus].independent
        kappa = Overlap(ratings, intervals=False).overall.fleiss.value or 0
        yield KAPPA, kappa - (agreed - by_chance) / (1 - by_chance)


def _overconfident(predictions: np.ndarray) -> np.ndarray:
    sharp = predictions**8 * np.where(np.arange(predictions.shape[1]), 1, 50)
    return sharp / sharp.sum(axis=1, keepdims=True)
