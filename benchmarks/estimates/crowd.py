"""A crowd of whom a third click: through the checks, the pauses, the screening and the `Study`.

python -m benchmarks.estimates.crowd [--draws 1000] [--seed 100] [--short]

The figure to cover is the mean answer that the crowd's careful people would give on every post.
"""

import argparse
import random
import sys
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np

from annotator.crowd import marks
from benchmarks.tables import Table
from ml.agreement.clickers import CheckAnswer, find_clickers
from ml.answers import Answers
from ml.codebook import Codebook
from ml.posts import Posts
from ml.predictions import Predictions
from ml.questions import SIDES, STANCE, describe_stance
from ml.records import given_answers
from ml.requests import SharesRequest
from ml.sample import Sample
from ml.study import Study

POSTS, CHECKS = 3000, 12
WAVES = 3  # of people who work at the same time, after each of which the crowd is screened
RARE = 0.145
MIN_COVERAGE = 0.93


@dataclass(frozen=True)
class Situation:
    width: int = 2
    accuracies: tuple[float, float] = (1, 1)  # careful people's lie between these
    overlap: int = 2
    key: int | None = None  # the one that clickers press
    checks: int = CHECKS
    clickers: int = 7
    people: int = 21
    quota: int = 50


SITUATIONS = {
    "Two values": Situation(),
    "Careful people 85 to 95% right": Situation(accuracies=(0.85, 0.95)),
    "The same, three values": Situation(3, (0.85, 0.95)),
    "The same, one person a post": Situation(accuracies=(0.85, 0.95), overlap=1),
    "The same, no check posts": Situation(accuracies=(0.85, 0.95), checks=0),
    "The same, always the common value": Situation(accuracies=(0.85, 0.95), key=1),
    "The same, nobody clicks": Situation(accuracies=(0.85, 0.95), clickers=0),
}
# Past what the screening can do: a few answers do not show who reads.
SHORT_QUOTAS = {
    "A quota of 20": Situation(accuracies=(0.85, 0.95), clickers=18, people=54, quota=20),
    "A quota of 10": Situation(accuracies=(0.85, 0.95), clickers=35, people=105, quota=10),
}


@dataclass
class Crowd:
    situation: Situation
    rng: np.random.Generator
    said: list[tuple[int, int, int]] = field(default_factory=list)  # post, value and person
    checks: list[CheckAnswer] = field(default_factory=list)
    paused: set[int] = field(default_factory=set)
    held: set[int] = field(default_factory=set)

    def __post_init__(self) -> None:
        width, rng = self.situation.width, self.rng
        sides = dict.fromkeys(SIDES[:width], "A side.")
        self.codebook = Codebook((describe_stance(sides),))
        self.truth = np.where(rng.random(POSTS) < RARE, 0, rng.integers(1, width, POSTS))
        self.lots = np.sort(rng.random(POSTS))
        self.clickers = set(
            (1 + rng.permutation(self.situation.people)[: self.situation.clickers]).tolist()
        )
        self.accuracies = rng.uniform(*self.situation.accuracies, self.situation.people + 1)

    def work(self) -> None:
        for wave in np.array_split(1 + np.arange(self.situation.people), WAVES):
            for person in wave.tolist():
                self._fill_quota(person)
            found = find_clickers(self._answers(self.held), self.checks, range(1, person + 1))
            self.held = self.paused | found

    def _fill_quota(self, person: int) -> None:
        """The queue serves first the posts that lack an answer that counts."""
        counted = [post for post, _, other in self.said if other not in self.held]
        is_open = np.bincount(counted, minlength=POSTS) < self.situation.overlap
        queue, scores = iter(np.flatnonzero(is_open).tolist()), list[float]()
        rights = self.rng.permutation(self.situation.checks) % self.situation.width
        for done in range(self.situation.quota):
            is_failing = not marks.reaches(scores, marks.CHECK_MARK)
            is_due = marks.is_check_due(marks.CHECK_SHARE, done, len(scores), is_failing=is_failing)
            if is_due and len(scores) < len(rights):
                right = int(rights[len(scores)])
                self.checks.append(CheckAnswer(person, STANCE, self._answer(person, right), right))
                scores.append(self.checks[-1].value == right)
                if marks.is_below(scores, marks.CHECK_MARK):
                    self.paused.add(person)
                    self.held.add(person)
                    return
            else:
                post = next(queue)
                self.said.append((post, self._answer(person, int(self.truth[post])), person))

    def _answer(self, person: int, right: int) -> int:
        width, key = self.situation.width, self.situation.key
        if person in self.clickers:
            return random.randrange(width) if key is None else key
        is_right = random.random() < self.accuracies[person]
        return right if is_right else (right + random.randrange(1, width)) % width

    def _answers(self, excluded: set[int]) -> Answers:
        posts, values, people = np.array(self.said).T
        given = given_answers(posts, 1, values, people, True)
        return Answers(self.codebook, given, {1: STANCE}, {}, sorted(excluded))

    @property
    def target(self) -> float:
        careful = sorted(set(range(1, self.situation.people + 1)) - self.clickers)
        share, right = np.mean(self.truth == 0), self.accuracies[careful].mean()
        return float(share * right + (1 - share) * (1 - right) / (self.situation.width - 1))

    def estimate(self, excluded: set[int]) -> tuple[bool, float, float]:
        """Whether the rare value's interval covers, its error and its width. No model helps."""
        ids, nothing = np.arange(POSTS), np.zeros(POSTS, bool)
        posts = Posts(ids, self.lots, nothing, nothing, 0 * ids, (), _unused, None)
        handed_out = np.isin(ids, [it[0] for it in self.said])
        sample = Sample(posts, handed_out, nothing, 0 * ids, {}, _unused)
        even = Predictions.of(ids, np.full((POSTS, self.situation.width), 1 / self.situation.width))
        answers = self._answers(excluded)
        study = Study(posts, answers, lambda _: {STANCE: even}, lambda: sample, list, _unused)
        found = study.shares(SharesRequest()).rows[0].values["for"]
        assert found.share is not None and found.low is not None and found.high is not None
        return (
            found.low <= self.target <= found.high,
            found.share - self.target,
            found.high - found.low,
        )


def measure(situation: Situation, draws: int, seed: int) -> list[float]:
    """In the order of the table's columns."""
    random.seed(seed)
    rng, rows = np.random.default_rng(seed), []
    for _ in range(draws):
        crowd = Crowd(situation, rng)
        crowd.work()
        caught = len(crowd.held & crowd.clickers) / max(situation.clickers, 1)
        wronged = len(crowd.held - crowd.clickers) / (situation.people - situation.clickers)
        rows.append([*crowd.estimate(crowd.held), caught, wronged, crowd.estimate(set())[0]])
    return list(np.mean(rows, axis=0))


def coverage(draws: int, seed: int, short: bool = False) -> tuple[Table, float]:
    """With the lowest coverage."""
    situations = SHORT_QUOTAS if short else SITUATIONS
    found = {name: measure(it, draws, seed) for name, it in situations.items()}
    header = ["Situation", "Coverage", "Bias", "Width", "Clickers set aside", "Others set aside"]
    rows = [[name, *(f"{100 * it:.1f}" for it in own)] for name, own in found.items()]
    table = Table("A third of a crowd clicks (%)", [*header, "Coverage if all count"], rows)
    return table, min(own[0] for own in found.values())


def _unused(*_: object) -> NoReturn:
    raise NotImplementedError


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--short", action="store_true", help="with short quotas instead")
    results, lowest = coverage(**vars(parser.parse_args()))
    print(results)
    sys.exit(f"One cell covered only {lowest:.1%}." if lowest < MIN_COVERAGE else 0)
