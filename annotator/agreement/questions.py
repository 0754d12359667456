"""Agreement on each topic, target or tag.

A large project has thousands, so a page ranks them all by value and resamples only those it shows.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotator.agreement.answers import load_answers
from annotator.agreement.caching import until_labels_change
from annotator.projects.models import Project
from ml.agreement.figures import MIN_POSTS
from ml.agreement.summary import AgreementSummary, Overlap
from ml.figure import Figure

UNRANKED = (2, 0.0)


@dataclass(frozen=True)
class QuestionAgreement:
    id: int
    name: str
    figures: AgreementSummary


@until_labels_change
def shared_questions(project: Project, group: str) -> list[int]:
    """The ids of the questions that two people answered on one post, in falling order of n."""
    given = load_answers(project)
    units = given.answers[group].independent_ratings().units
    ids, sizes = np.unique(units.question[units.raters > 1], return_counts=True)
    n = dict(zip(ids.tolist(), sizes.tolist(), strict=True))
    return sorted(n, key=lambda pk: (-n[pk], given.names[pk]))


def measure_questions(project: Project, group: str, ids: Sequence[int]) -> list[QuestionAgreement]:
    """The figures of those of these questions that have any, in the order given."""
    given = load_answers(project)
    found = Overlap(given.answers[group].independent_ratings(), ids).by_question()
    return [QuestionAgreement(pk, given.names[pk], found[pk]) for pk in ids if pk in found]


@until_labels_change
def lowest_ranks(project: Project, group: str, measure: str) -> dict[int, tuple[int, float]]:
    """A sort key for each shared question, by one measure."""
    overlap = Overlap(load_answers(project).answers[group].independent_ratings(), intervals=False)
    return {pk: lowest_first(getattr(it, measure)) for pk, it in overlap.by_question().items()}


def lowest_first(figure: Figure) -> tuple[int, float]:
    """A figure from a few answers is often very low by chance, so those come after the others."""
    return UNRANKED if figure.value is None else (figure.n < MIN_POSTS, figure.value)
