"""How often the 95% intervals hold the truth.

Each draw makes a new corpus by resampling a real one. That corpus's own figure is the truth for
`corpus`, and the real one's is the truth for `kind`. The model's errors are real; the groups, the
authors and the copies are made up, and tied to the answers so that they do harm.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from benchmarks.estimates.replay import Learner, Queue
from ml.aiming import FEWEST_LABELS, Wish, next_aim
from ml.estimates.differences import difference
from ml.estimates.estimator import Observations, Peers, Z
from ml.estimates.regression import regress
from ml.estimates.sampling import first_phase_chances
from ml.estimates.shares import Undefined, require_sample, value_shares
from ml.posts import counting_once
from ml.records import ADJUDICATOR, DOUBT, PURPOSES, given_answers
from tests.ml.samples import simple_sample

LABELS = 200
POSTS = 2000
FACTOR = 4
Interval = tuple[float, float, float]  # the figure, low and high


@dataclass(frozen=True)
class Population:
    """The real corpus, with each post's chance of being resampled and its made-up group."""

    learner: Learner
    odds: np.ndarray
    in_group: np.ndarray

    def pick(self, rng: np.random.Generator, count: int, tilt: float = 0) -> np.ndarray:
        odds = self.odds * np.exp(tilt * self.learner.answers[:, 0])
        return rng.choice(len(odds), count, p=odds / odds.sum())

    def truth(self) -> Observations:
        return replace(census(self.learner.answers), weights=self.odds)


Scenario = Callable[[Population, np.random.Generator], tuple[Queue, Observations]]


def census(answers: np.ndarray) -> Observations:
    return simple_sample(np.zeros_like(answers), np.arange(len(answers)), answers)


def plain(
    world: Population, rng: np.random.Generator, labels: int = LABELS
) -> tuple[Queue, Observations]:
    queue = Queue.of(world.pick(rng, POSTS), np.arange(POSTS), rng)
    queue.label(labels)
    return queue, queue.observe(world.learner)


def retweeted(
    world: Population, rng: np.random.Generator, copies: np.ndarray
) -> tuple[Queue, Observations]:
    texts = np.repeat(np.arange(POSTS), copies)
    queue = Queue.of(world.pick(rng, POSTS)[texts], texts, rng)
    queue.label(LABELS)
    return queue, queue.observe(world.learner)


def zipf(world: Population, rng: np.random.Generator) -> tuple[Queue, Observations]:
    """Most texts come once, and a few up to 500 times."""
    return retweeted(world, rng, np.minimum(rng.zipf(2.3, POSTS), 500))


def viral(part: float) -> Scenario:
    """One text is this part of the posts."""
    copies = np.append(round(POSTS * part / (1 - part)), np.ones(POSTS - 1, int))
    return partial(retweeted, copies=copies)


def skips(world: Population, rng: np.random.Generator) -> tuple[Queue, Observations]:
    """A third of the drawn posts that have the first value are skipped, and no other."""
    queue = Queue.of(world.pick(rng, POSTS), np.arange(POSTS), rng)
    queue.label(LABELS)
    has_value = world.learner.answers[queue.originals, 0] > 0
    queue.is_skipped = queue.is_labelled & has_value & (rng.random(POSTS) < 1 / 3)
    queue.is_labelled &= ~queue.is_skipped
    return queue, queue.observe(world.learner)


def doubts(world: Population, rng: np.random.Generator) -> tuple[Queue, Observations]:
    """A reviewer gives the 30 labels that the model doubts most its answer. All were right."""
    queue, data = plain(world, rng)
    rows = np.flatnonzero(queue.is_labelled & ~queue.is_test)
    rows = rows[np.argsort((data.predictions * data.answers)[rows].sum(axis=1))[:30]]
    decided = given_answers(rows, 1, data.predictions[rows].argmax(axis=1), 9, True)
    decided["rater"], decided["purpose"] = ADJUDICATOR, PURPOSES.index(DOUBT)
    study = queue.study(world.learner, decided)
    return queue, study.evidence(world.learner.focus).observations


def unreached(world: Population, rng: np.random.Generator) -> tuple[Queue, Observations]:
    """After the labelling, a fifth of the posts comes in, nearly all with the first value."""
    originals = world.pick(rng, POSTS)
    has_value = world.learner.answers[originals, 0]
    odds = np.where(has_value, 20, 1)
    is_later = rng.random(POSTS) < 0.2 * odds / odds.mean()
    queue = replace(Queue.of(originals, np.arange(POSTS), rng), batches=is_later.astype(int))
    queue.label(LABELS, ~is_later)
    return queue, queue.observe(world.learner)


def prolific(
    world: Population, rng: np.random.Generator, is_aimed: bool = False
) -> tuple[Queue, Observations]:
    """Authors write up to 100 posts, and keep to one side in four of five."""
    authors = np.repeat(np.arange(POSTS), np.minimum(rng.zipf(1.7, POSTS), 100))[:POSTS]
    sides = world.learner.answers.argmax(axis=1)
    originals, own = world.pick(rng, POSTS), sides[world.pick(rng, POSTS)][authors]
    for side in np.unique(own):
        loyal = (own == side) & (rng.random(POSTS) < 0.8)
        originals[loyal] = rng.choice(np.flatnonzero(sides == side), loyal.sum())
    queue = Queue.of(originals, np.arange(POSTS), rng)
    queue.label(FEWEST_LABELS)
    if is_aimed:
        wish = Wish(world.learner.focus, "", world.learner.seconds[originals])
        queue.aim = next_aim(queue.study(world.learner), wish)
    queue.label(LABELS - FEWEST_LABELS)
    return queue, replace(queue.observe(world.learner), clusters=authors[:, None])


def second_import(world: Population, rng: np.random.Generator) -> tuple[Queue, Observations]:
    """After 160 labels the corpus doubles, with posts from the other side for the most part."""
    originals = world.pick(rng, POSTS)
    is_later = rng.random(POSTS) < np.where(world.learner.answers[originals, 0], 0.3, 0.7)
    queue = replace(Queue.of(originals, np.arange(POSTS), rng), batches=is_later.astype(int))
    queue.label(160, ~is_later)
    queue.label(LABELS - 160)
    return queue, queue.observe(world.learner)


def oversampled(world: Population, rng: np.random.Generator) -> tuple[Queue, Observations]:
    """After 50 labels, the group gets four times the chance."""
    queue = Queue.of(world.pick(rng, POSTS), np.arange(POSTS), rng)
    favoured = world.in_group[queue.originals]
    queue.label(50)
    queue.favoured, factors = 1 * favoured, np.where(favoured, FACTOR, 1)
    queue.aim = next_aim(queue.study(world.learner), Wish("", "", factors, factors))
    queue.label(LABELS - 50)
    return queue, queue.observe(world.learner)


def partly_read(world: Population, rng: np.random.Generator) -> tuple[Queue, Observations]:
    """The model has read a third of the training lane, and the tenth of the posts that it doubts.

    On the others stands a student that always gives the first value.
    """
    queue, data = plain(world, rng)
    sureness = data.predictions.max(axis=1)
    is_read = queue.is_labelled | (~queue.is_test & (queue.lots < 1 / 3))
    is_read |= sureness < np.quantile(sureness, 0.1)
    chances = first_phase_chances(
        queue.lots, queue.is_test, queue.batches, is_read, data.is_sampled, data.chances
    )
    assert chances is not None
    predictions = np.where(is_read[:, None], data.predictions, np.eye(data.answers.shape[1])[0])
    return queue, replace(data, predictions=predictions, prediction_chances=chances)


def _useless(data: Observations, rng: np.random.Generator) -> Observations:
    return replace(data, predictions=rng.permutation(data.predictions))


def _overconfident(data: Observations, rng: np.random.Generator) -> Observations:
    sharp = data.predictions**8
    sharp[:, 0] *= 50
    return replace(data, predictions=sharp / sharp.sum(axis=1, keepdims=True))


def _by_author(data: Observations, rng: np.random.Generator) -> Observations:
    return replace(data, weights=counting_once(data.clusters[:, 0]))


Variant = Callable[[Observations, np.random.Generator], Observations]


@dataclass(frozen=True)
class Cell:
    scenario: Scenario
    group: float = 0.4  # its part of the corpus
    share: float | None = None  # of the first value, if not the corpus's own
    variants: tuple[tuple[str, Variant], ...] = ()  # more cells from the same draws


CELLS = {
    "as it is": Cell(
        plain, variants=(("useless model", _useless), ("overconfident model", _overconfident))
    ),
    "5% share": Cell(plain, share=0.05),
    "small group": Cell(plain, group=0.1),
    "small group, oversampled": Cell(oversampled, group=0.1),
    "prolific authors": Cell(prolific, variants=(("share of authors", _by_author),)),
    "second import": Cell(second_import),
    "partly read": Cell(partly_read),
    "one text is 10%": Cell(viral(0.1)),
    "one text is 20%": Cell(viral(0.2)),
    "Zipf retweets": Cell(zipf),
    "one-sided skips": Cell(skips),
    "accepted doubts": Cell(doubts),
    "unreached import": Cell(unreached),
    "prolific authors, aimed": Cell(partial(prolific, is_aimed=True), share=0.2),
}


def figures(
    data: Observations, in_group: np.ndarray, lengths: np.ndarray
) -> Iterator[tuple[str, Interval]]:
    """Those that the product would give a number for."""
    grouped = replace(data, peers=Peers(data, in_group))
    inside, outside = grouped.where(in_group), grouped.where(~in_group)
    share = value_shares(data)[0]
    yield "share", (share.share or 0, share.low or 0, share.high or 0)
    try:
        require_sample(inside, "The group")
        require_sample(outside, "The rest")
        share, gap = value_shares(inside)[0], difference(inside, outside, 0)
        yield "group", (share.share or 0, share.low or 0, share.high or 0)
        yield "difference", (gap.value, gap.low, gap.high)
        fitted = regress(data, 0, {"category": in_group.astype(float), "number": lengths})
        for term in ("category", "number"):
            yield term, (fitted[term].value, fitted[term].low, fitted[term].high)
    except Undefined:
        return


def measure(
    learner: Learner, name: str, draws: int, seed: int
) -> dict[str, dict[str, list[float]]]:
    """By cell and population, each figure's coverage, number of intervals and mean width."""
    cell, rng = CELLS[name], np.random.default_rng([seed, list(CELLS).index(name)])
    has_value = learner.answers[:, 0]
    tilt = (
        1
        if cell.share is None
        else cell.share / (1 - cell.share) / has_value.mean() * (1 - has_value.mean())
    )
    odds = np.where(has_value, tilt, 1.0)
    leaning = np.where(has_value, 1.3, 0.7)
    in_group = np.random.default_rng(seed).random(len(odds)) < cell.group * leaning / np.average(
        leaning, weights=odds
    )
    world = Population(learner, odds, in_group)
    of_kind = dict(figures(world.truth(), in_group, learner.lengths))
    found = defaultdict(lambda: defaultdict(list))  # type: ignore[var-annotated]
    for _ in range(draws):
        queue, drawn = cell.scenario(world, rng)
        columns = in_group[queue.originals], learner.lengths[queue.originals]
        whole = census(learner.answers[queue.originals])
        for title, data in (
            (name, drawn),
            *((title, vary(drawn, rng)) for title, vary in cell.variants),
        ):
            of_corpus = dict(figures(replace(whole, weights=data.weights), *columns))
            for population, truth in (("kind", of_kind), ("corpus", of_corpus)):
                for figure, (_, low, high) in figures(
                    replace(data, is_finite=population == "corpus"), *columns
                ):
                    found[f"{title} | {population}"][figure].append(
                        (low <= truth[figure][0] <= high, high - low)
                    )
            # What as many posts drawn at random would give, without a model.
            share, posts = of_corpus["share"][0], len(queue.lots)
            width = 2 * Z * np.sqrt(share * (1 - share) * (1 / LABELS - 1 / posts))
            found[f"{title} | corpus"]["plain"].append((True, width))
    return {
        title: {figure: [*np.mean(its, axis=0).tolist(), len(its)] for figure, its in own.items()}
        for title, own in found.items()
    }
