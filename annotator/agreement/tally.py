"""One reading of a project's answers, compact enough to cache, that all figures here start from."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from annotator.agreement.caching import until_labels_change
from annotator.labelling.consensus import Unit, read_units
from annotator.labelling.models import DRAWN
from annotator.projects.models import Project
from annotator.projects.questions import load_scheme
from ml.questions import KINDS, TOPIC
from ml.ratings import Ratings

MISSING = -1


@dataclass(frozen=True)
class KindAnswers:
    """People's standing answers to one kind of question. The arrays have a row for each of them."""

    values: tuple[str, ...]
    standing: Ratings
    independent: np.ndarray  # the value from before any suggestion or note, or MISSING
    adjudicated: np.ndarray  # the value that was decided, or MISSING
    drawn: np.ndarray

    def independent_ratings(self, among: np.ndarray | bool = True) -> Ratings:
        ratings = replace(self.standing, value=self.independent)
        return ratings.take(among & (self.independent != MISSING))


class Disagreement(NamedTuple):
    """A question of a post on which people differ."""

    post_id: int
    question_id: int
    people: int
    dissent: float
    has_majority: bool
    is_settled: bool


@dataclass(frozen=True)
class Tally:
    """`answers` has every kind that the scheme asks, excluded annotators' work included."""

    answers: dict[str, KindAnswers]
    names: dict[int, str]  # of the answered questions
    excluded: list[int]
    disagreements: list[Disagreement]


@until_labels_change
def load_tally(project: Project) -> Tally:
    scheme = load_scheme(project)
    units = read_units(project, with_imported=False, with_excluded=True)
    excluded = list(project.annotators.filter(is_excluded=True).values_list("id", flat=True))
    counted = read_units(project, with_imported=False) if excluded else units
    return Tally(
        answers={
            kind: _arrange([u for u in units if u.question.kind == kind], scheme.values(kind))
            for kind in KINDS
            if (scheme.has_topics if kind == TOPIC else scheme.questions(kind))
        },
        names={unit.question.id: unit.question.name for unit in units},
        excluded=excluded,
        disagreements=[_disagreement(unit) for unit in counted if unit.is_disputed],
    )


def _arrange(units: list[Unit], values: tuple[str, ...]) -> KindAnswers:
    def numbered(given: list) -> np.ndarray:
        numbers = {value: number for number, value in enumerate(values)}
        return np.array([numbers.get(value, MISSING) for value in given], int)

    sizes = np.array([len(unit.answers) for unit in units], int)
    value = numbered([value for unit in units for value in unit.answers.values()])
    independent = numbered([unit.independent.get(who) for unit in units for who in unit.answers])
    standing = Ratings(
        np.array([unit.post_id for unit in units], int).repeat(sizes),
        np.array([unit.question.id for unit in units], int).repeat(sizes),
        np.array([who for unit in units for who in unit.answers], int),
        value,
        len(values),
    )
    adjudicated = numbered([unit.adjudicated for unit in units]).repeat(sizes)
    drawn = np.array([unit.reason in DRAWN for unit in units], bool).repeat(sizes)
    known = value != MISSING  # a side may have left the scheme since it was given
    return KindAnswers(
        values, standing.take(known), independent[known], adjudicated[known], drawn[known]
    )


def _disagreement(unit: Unit) -> Disagreement:
    has_majority = unit.majority is not None and not unit.conflicts
    people, is_settled = len(unit.answers) + len(unit.conflicts), unit.adjudicated is not None
    return Disagreement(
        unit.post_id, unit.question.id, people, unit.dissent, has_majority, is_settled
    )
