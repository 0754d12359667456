"""How each annotator answers one group of questions."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ml.agreement.answers import GroupAnswers, by_group
from ml.agreement.figures import NO_OVERLAP, sum_by
from ml.agreement.summary import Overlap
from ml.answers import Answers
from ml.figure import Figure
from ml.records import NO_VALUE


@dataclass(frozen=True)
class AnnotatorFigures:
    """`mix` is each value's share of `answers`. Both agreements are plain shares of answers."""

    answers: int
    mix: list[float]
    with_others: Figure
    with_adjudicated: Figure
    reliability: Figure


def measure_annotators(answers: Answers, group: str, ids: Iterable[int]) -> list[AnnotatorFigures]:
    own = by_group(answers)[group]
    with_others = Overlap(own.independent, intervals=False).by_annotator()
    counts, reliability = _counts(own), answers.raters.models[group].reliability
    found = []
    for pk in ids:
        decided, upheld, *given = counts.get(pk, [0, 0])
        total = sum(given)
        found.append(
            AnnotatorFigures(
                total,
                [count / total for count in given],
                with_others.get(pk, Figure(None, 0, reason=NO_OVERLAP)),
                Figure(upheld / decided, decided)
                if decided
                else Figure(None, 0, reason="None yet"),
                reliability.get(pk, Figure(None, 0, reason="Unknown")),
            )
        )
    return found


def _counts(answers: GroupAnswers) -> dict[int, list[int]]:
    """Each annotator's answers that were adjudicated, those that were upheld, then each value's."""
    value, decided = answers.standing.value, answers.adjudicated
    one_hot = np.eye(len(answers.values))[value]
    features = np.column_stack([decided != NO_VALUE, decided == value, one_hot])
    people, row = np.unique(answers.standing.annotator, return_inverse=True)
    sums = sum_by(row, features, len(people)).astype(int)
    return dict(zip(people.tolist(), sums.tolist(), strict=True))
