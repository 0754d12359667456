"""A round's reliability against the thresholds of Krippendorff (2004), and where it is weak."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ml.agreement.answers import by_group
from ml.agreement.groups import group_noun
from ml.agreement.questions import measure_questions, shared_questions
from ml.agreement.summary import Overlap
from ml.answers import Answers
from ml.figure import Figure

# Below the first, conclusions are not drawn; up to the second, only tentative ones.
TENTATIVE_FROM, RELIABLE_FROM = 0.667, 0.8
VERDICTS = UNRELIABLE, TENTATIVE, RELIABLE = "unreliable", "tentative", "reliable"
MOST_PARTS = 30


def verdict_on(alpha: Figure) -> str:
    """One of `VERDICTS`, by the printed figure, or the empty string if alpha is undefined."""
    if alpha.value is None:
        return ""
    printed = round(alpha.value, 2)
    return VERDICTS[(printed >= TENTATIVE_FROM) + (printed >= RELIABLE_FROM)]


@dataclass(frozen=True)
class Part:
    """A value against all others, or one question of a group."""

    name: str
    answers: int
    alpha: Figure

    @property
    def verdict(self) -> str:
        return verdict_on(self.alpha)


@dataclass(frozen=True)
class Reliability:
    """Of one group of questions. Alpha is ordinal on a scale."""

    group: str
    alpha: Figure
    is_ordered: bool
    values: list[Part]
    questions: list[Part]  # unless the group is one question

    @property
    def noun(self) -> str:
        return group_noun(self.group)

    @property
    def verdict(self) -> str:
        return verdict_on(self.alpha)

    @property
    def may_be_unreliable(self) -> bool:
        """It passes, but its interval reaches below the lower threshold."""
        low = self.alpha.low
        return self.verdict != UNRELIABLE and low is not None and round(low, 2) < TENTATIVE_FROM

    @property
    def unused(self) -> list[str]:
        """The values that nobody gave."""
        return [it.name for it in self.values if not it.answers]


def measure_reliability(answers: Answers) -> list[Reliability]:
    """Of each group that has an independent answer."""
    groups = [group for group, own in by_group(answers).items() if len(own.independent)]
    return answers.memo("reliability", lambda: [_measure(answers, it) for it in groups])


def weakest(groups: Sequence[Reliability]) -> Reliability | None:
    defined = [it for it in groups if it.alpha.value is not None]
    return min(defined, key=lambda it: it.alpha.value or 0, default=None)


def _measure(answers: Answers, group: str) -> Reliability:
    own = by_group(answers)[group]
    ratings, values = own.independent, []
    for place, value in enumerate(own.values):
        has_it = replace(ratings, value=1 * (ratings.value == place), value_count=2, points=())
        values.append(Part(value, int(has_it.value.sum()), Overlap(has_it).overall.alpha))
    ids = [] if own.is_single else shared_questions(answers, group)[:MOST_PARTS]
    questions = [
        Part(it.name, int(np.sum(ratings.question == it.id)), it.figures.alpha)
        for it in (measure_questions(answers, group, ids) if ids else [])
    ]
    alpha = Overlap(ratings).overall.alpha
    return Reliability(group, alpha, bool(ratings.points), values, questions)
