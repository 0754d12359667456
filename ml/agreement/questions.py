"""Agreement on each topic, target or tag.

A large project has thousands, so a page ranks them all by value and resamples only those it shows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ml.agreement.answers import by_group
from ml.agreement.figures import MIN_POSTS
from ml.agreement.summary import AgreementSummary, Overlap
from ml.answers import Answers
from ml.figure import Figure
from ml.questions import name_of

UNRANKED = (2, 0.0)


@dataclass(frozen=True)
class QuestionAgreement:
    id: int
    key: str
    figures: AgreementSummary

    @property
    def name(self) -> str:
        return name_of(self.key)


def shared_questions(answers: Answers, group: str) -> list[int]:
    """The ids of the questions that two people answered on one post, in falling order of n."""

    def find() -> list[int]:
        units = by_group(answers)[group].independent.units
        ids, sizes = np.unique(units.question[units.raters > 1], return_counts=True)
        n = dict(zip(ids.tolist(), sizes.tolist(), strict=True))
        return sorted(n, key=lambda pk: (-n[pk], answers.keys[pk]))

    return answers.memo(("shared questions", group), find)


def measure_questions(answers: Answers, group: str, ids: Sequence[int]) -> list[QuestionAgreement]:
    """The figures of those of these questions that have any, in the order given."""
    found = Overlap(by_group(answers)[group].independent, ids).by_question()
    return [QuestionAgreement(pk, answers.keys[pk], found[pk]) for pk in ids if pk in found]


def lowest_ranks(answers: Answers, group: str, measure: str) -> dict[int, tuple[int, float]]:
    """A sort key for each shared question, by one measure."""

    def rank() -> dict[int, tuple[int, float]]:
        overlap = Overlap(by_group(answers)[group].independent, intervals=False)
        return {pk: lowest_first(getattr(it, measure)) for pk, it in overlap.by_question().items()}

    return answers.memo(("lowest ranks", group, measure), rank)


def lowest_first(figure: Figure) -> tuple[int, float]:
    """A figure from a few answers is often very low by chance, so those come after the others."""
    return UNRANKED if figure.value is None else (figure.n < MIN_POSTS, figure.value)
