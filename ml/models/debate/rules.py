"""Conversion rules from a stance on a topic to the post's stance (Hasan and Ng, section 4.3)."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from ml.data import Example, Prediction
from ml.questions import STANCE, traits_of

MIN_POSTS = 3
MIN_PERCENT = 90


@dataclass(frozen=True)
class Rule:
    """Of the `posts` with this opinion on a topic or target, `agreeing` took this side."""

    question: str
    opinion: str  # support or oppose
    side: str  # for or against
    agreeing: int
    posts: int

    def fires(self, prediction: Prediction) -> bool:
        return self.question in prediction and prediction[self.question].value == self.opinion


def learn_rules(examples: Iterable[Example]) -> list[Rule]:
    sides: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for example in examples:
        if side := example.consensus.get(STANCE):
            for question, opinion in example.consensus.items():
                if traits_of(question).is_opinion and opinion != "neutral":
                    sides[question, opinion][side] += 1
    return [
        Rule(question, opinion, side, counts[side], counts.total())
        for (question, opinion), counts in sorted(sides.items())
        for side in ("for", "against")
        if counts.total() >= MIN_POSTS and 100 * counts[side] >= MIN_PERCENT * counts.total()
    ]
