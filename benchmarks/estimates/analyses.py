"""Subsets, two-way tables and regressions: their coverage, and their width against labels alone.

The posts are simulated, so the truth is known for any number of them. The model is right about
five times in six. It overrates “for” in one party, and underrates it in much-liked posts.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import numpy as np

from benchmarks.estimates.replay import Learner, Queue
from ml.aiming import Wish, next_aim
from ml.columns.cells import Column, distinct
from ml.estimates.shares import ShareEstimate
from ml.refusal import Refusal
from ml.requests import EffectRequest, RegressRequest, SharesRequest
from ml.scheme_file import check_scheme
from ml.study import Study

POSTS, LABELS, FIRST, EVERYONE = 3000, 300, 75, 200_000
CHOICES = {"frame": {"values": ["money", "safety"]}, "heat": {"values": [0, 1, 2], "ordered": True}}
SCHEME = {"title": "A simulation", "stance": {"for": "Yes.", "against": "No."}, "choices": CHOICES}


class World:
    """Stands in for a `Learner`."""

    def __init__(self, posts: int, rng: np.random.Generator) -> None:
        self.codebook = check_scheme(SCHEME).codebook()
        left, wave, age = (
            rng.random(posts) < 0.4,
            rng.integers(1, 3, posts),
            rng.integers(18, 80, posts),
        )
        is_for = rng.logistic(size=posts) < 0.7 * left * wave + (50 - age) / 40 - 1
        likes = np.round(rng.gamma(2, 5 + 3 * is_for))
        cells = {
            "party": np.where(left, "left", "right"),
            "shared": np.where(rng.logistic(size=posts) < is_for - 0.5, "yes", "no"),
            **{
                name: it.astype(int)
                for name, it in (("wave", wave), ("age", age), ("likes", likes))
            },
        }
        self.columns = {
            name: Column(name, *distinct(it.astype(str).tolist()), False)
            for name, it in cells.items()
        }
        self.truths = {
            "stance": np.eye(2)[1 - is_for],
            "choice:frame": np.eye(2)[1 * (rng.random(posts) > 0.3 + 0.4 * is_for)],
            "choice:heat": np.eye(3)[rng.binomial(2, 0.3 + 0.3 * left)],
        }
        self._odds = {
            key: np.exp(2.2 * it + 1.5 * rng.normal(size=it.shape))
            for key, it in self.truths.items()
        }
        self._odds["stance"][:, 0] *= np.exp(1.0 * left - 1.0 * (likes > 20))

    def predict(self, key: str, *_: object) -> np.ndarray:
        return cast(np.ndarray, self._odds[key] / self._odds[key].sum(axis=1, keepdims=True))

    def queue(self, rng: np.random.Generator) -> Queue:
        everyone = np.arange(len(self.truths["stance"]))
        queue = Queue.of(everyone, everyone, rng)
        names, read = list(self.columns), self.columns.__getitem__
        queue.posts = replace(queue.posts, column_names=names, read_column=read)
        return queue

    def study(self, queue: Queue, has_model: bool = True) -> Study:
        study = queue.study(cast(Learner, self))
        found = study.read_predictions([])
        blank = {key: it.of(it.posts[:0], it.best[:0]) for key, it in found.items()}
        return study if has_model else replace(study, read_predictions=lambda _: blank)


def figures(study: Study) -> Iterator[tuple[str, tuple[float, float, float]]]:
    def share(group: tuple[str, ...], key: str, value: str, **asked: Any) -> ShareEstimate:
        rows = study.shares(SharesRequest(**asked)).rows
        return next(it for it in rows if (it.group, it.question) == (group, key)).values[value]

    for name, it in {
        "A share in a subset": share((), "stance", "for", where=("party=left", "age>=40")),
        "A cell of a two-way table": share(("left", "2"), "stance", "for", by=("party", "wave")),
        "A frame among one side": share(("for",), "choice:frame", "money", by=("stance",)),
    }.items():
        if it.share is not None and it.low is not None and it.high is not None:
            yield name, (it.share, it.low, it.high)
    stance: dict[str, Any] = {"question": "stance", "value": "for"}
    with suppress(Refusal):
        on = ("party:wave", "age")
        fit = study.regress(RegressRequest(**stance, on=on, factor=("wave",), margins=True))
        mean = study.regress(RegressRequest(question="heat", value="mean", on=("party", "age")))
        likes, shared = (
            study.effect(EffectRequest(**stance, column=it, on=("party",))).effects["stance=for"]
            for it in ("likes", "shared")
        )
        assert fit.margins
        for name, effect in {
            "An interaction": fit.effects["party=right:wave=2"],
            "A marginal effect": fit.margins.effects["party=right"],
            "A predicted share": fit.margins.predicted["party=left"],
            "A scale’s mean on a column": mean.effects["party=right"],
            "An effect on a number": likes,
            "An effect on two values": shared,
        }.items():
            yield name, (effect.value, effect.low, effect.high)


def measure(is_aimed: bool, draws: int, seed: int) -> dict[str, list[float]]:
    """Each figure's coverage, width and number of intervals. The width is against that of the
    labels alone, in every fifth study.
    """
    rng = np.random.default_rng([seed, is_aimed])
    everyone = World(EVERYONE, rng)
    (queue := everyone.queue(rng)).is_labelled[:] = True
    truth = dict(figures(everyone.study(queue)))
    covered, widths = defaultdict(list), defaultdict(list)
    for draw in range(draws):
        queue = (world := World(POSTS, rng)).queue(rng)
        queue.label(FIRST)
        if is_aimed:
            seconds = rng.lognormal(2, 0.8, POSTS)
            queue.aim = next_aim(world.study(queue), Wish("stance", "party", seconds))
        queue.label(LABELS - FIRST)
        alone = dict(figures(world.study(queue, has_model=False))) if draw % 5 == 0 else {}
        for name, (_, low, high) in figures(world.study(queue)):
            covered[name].append(low <= truth[name][0] <= high)
            if name in alone:
                widths[name].append((high - low) / (alone[name][2] - alone[name][1]))
    return {
        name: [float(np.mean(own)), float(np.mean(widths[name])), len(own)]
        for name, own in covered.items()
    }
