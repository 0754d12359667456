"""How soon a drifting annotator is noticed, and how often a steady one: python -m benchmarks.drift

Two people label posts with three values, and the admin looks after every 50 of their posts.
"""

import argparse
import sys
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.tables import Table
from ml.agreement.drift import Drift, find_drift
from ml.agreement.expected import read_series
from ml.answers import Answers
from ml.overlap import LATER_SHARE, is_agreement_known
from ml.predictions import Predictions
from ml.questions import STANCE
from ml.records import AIMED, REASONS, given_answers
from ml.scheme_file import check_scheme

SHARES = np.array([0.5, 0.3, 0.2])
SIDES = {"for": "For.", "against": "Against.", "none": "Neither."}
CODEBOOK = check_scheme({"title": "Drift", "stance": SIDES}).codebook()
ANN, BEN = 1, 2
SIGNALS = {"none": 0.0, "weak": 0.75, "fair": 1.33, "good": 1.95}  # right on 60%, 74% and 87%
LOOK_EVERY, WITHIN, STEADY_POSTS, CORPUS = 50, 100, 500, 4000


@dataclass(frozen=True)
class Setting:
    is_auto: bool = True
    model: str = "fair"
    accuracy: float = 0.9
    handicap: float = 0.0  # how much less accurate Ann is than Ben from the start
    fall: float = 0.0  # in Ann's accuracy
    before: int = 200  # of her posts
    aimed_from: int | None = None  # her post from which most are hard ones, with a rare value


SITUATIONS = {
    "The defaults": Setting(),
    "Every post is shared": Setting(is_auto=False),
    "A weak model": Setting(model="weak"),
    "No model": Setting(model="none"),
    "The fall comes after 400 posts": Setting(before=400),
    "The aim changes at the same time": Setting(aimed_from=200),
    "She starts 10 points below the other": Setting(handicap=0.1),
}


class Simulated:
    """One study. People err more on the posts that the model finds hard."""

    def __init__(self, setting: Setting, seed: int, length: int) -> None:
        random = np.random.default_rng(seed)
        truth = random.choice(3, CORPUS, p=SHARES)
        noise, signal = random.normal(size=(CORPUS, 3)), SIGNALS[setting.model]

        def belief(signal: float) -> np.ndarray:
            odds = SHARES * np.exp(signal * (noise + signal * np.eye(3)[truth]))
            return odds / odds.sum(axis=1, keepdims=True)

        chances = belief(signal or SIGNALS["fair"])
        doubt = 1 - chances.max(axis=1)
        errors = (1 - setting.accuracy) * (1 + doubt / doubt.mean()) / 2
        lots = random.exponential(size=CORPUS)
        lanes = iter(np.argsort(lots)), iter(np.argsort(lots / (doubt + chances[:, 2]) ** 2))
        rows: list[tuple[int, int, int, bool]] = []
        seen: set[int] = set()
        counts, hers, is_known = np.zeros((CORPUS, 3), int), 0, False
        while hers < length:
            is_aimed = hers >= (setting.aimed_from or length) and random.random() < 0.8
            post = next(it for it in lanes[int(is_aimed)] if it not in seen)
            seen.add(post)
            if setting.is_auto and not is_known and len(seen) % 10 == 0:
                is_known = is_agreement_known(counts, False)
            is_shared = not is_known or random.random() < LATER_SHARE
            for person in random.permutation([ANN, BEN])[: 1 + is_shared]:
                fall = setting.handicap + setting.fall * (hers >= setting.before)
                error = errors[post] + fall * (person == ANN)
                value = (truth[post] + (random.random() < error) * random.integers(1, 3)) % 3
                counts[post, value] += 1
                hers += person == ANN
                rows.append((post, value, person, is_aimed))
        posts, values, people, aimed = np.array(rows).T
        self.given = given_answers(posts, 1, values, people, True)
        self.given["reason"][aimed > 0] = REASONS.index(AIMED)
        known = CORPUS if signal else 0
        self.predictions = Predictions.of(np.arange(known), chances[:known])

    def answers(self, posts: int) -> Answers:
        """As they stood when Ann had labelled this many."""
        end = np.flatnonzero(self.given["annotator"] == ANN)[posts - 1] + 1
        return Answers(CODEBOOK, self.given[:end], {1: STANCE}, {ANN: "ann", BEN: "ben"})

    def look(self, posts: int) -> list[Drift]:
        series = read_series(self.answers(posts), STANCE, lambda key: self.predictions, {})
        return find_drift({STANCE: series})


def noticed(setting: Setting, seed: int) -> bool:
    """Whether a notice names Ann, alone or with Ben: soon after her fall, or ever without one."""
    first, last = (setting.before, setting.before + WITHIN) if setting.fall else (100, STEADY_POSTS)
    study = Simulated(setting, seed, last)
    looks = range(last, first, -LOOK_EVERY)
    return any(ANN in (it.person, it.partner) for posts in looks for it in study.look(posts))


def rate(setting: Setting, seeds: range) -> float:
    return float(np.mean([noticed(setting, seed) for seed in seeds]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200, help="five times this for the defaults")
    parser.add_argument("--first-seed", type=int, default=20_000)
    options, rows = parser.parse_args(), []
    for name, steady in SITUATIONS.items():
        studies = options.studies * (5 if steady == Setting() else 1)
        seeds = range(options.first_seed, options.first_seed + studies)
        rows.append(
            [name, *(f"{rate(it, seeds):.1%}" for it in (replace(steady, fall=0.2), steady))]
        )
        print(*rows[-1], file=sys.stderr)
    print(Table("Studies with a notice", ["Situation", "Falling by 20 points", "Steady"], rows))


if __name__ == "__main__":
    main()
