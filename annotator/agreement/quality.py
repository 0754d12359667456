"""How each annotator works, on one group of questions."""

from dataclasses import dataclass

import numpy as np

from annotator.agreement.answers import GroupAnswers, load_answers
from annotator.agreement.effort import Effort, annotator_efforts
from annotator.labelling import history
from annotator.projects.models import Annotator, Project
from ml.agreement.figures import NO_OVERLAP, sum_by
from ml.agreement.summary import Overlap
from ml.figure import Figure
from ml.records import NO_VALUE

UNWEIGHED = Figure(None, 0, reason="Unknown")


@dataclass(frozen=True)
class Quality:
    """`mix` is each value's share of `answers`. Both agreements are plain shares of answers."""

    annotator: Annotator
    effort: Effort
    answers: int
    mix: list[float]
    with_others: Figure
    with_adjudicated: Figure
    reliability: Figure


def annotator_quality(project: Project, group: str) -> list[Quality]:
    """Everyone who has labelled a post, by name."""
    answers, efforts = load_answers(project).answers[group], annotator_efforts(project)
    people = [each for each in project.annotators.order_by("name") if each.pk in efforts]
    with_others = Overlap(answers.independent_ratings(), intervals=False).by_annotator()
    counts, reliability = (
        _counts(answers),
        history.load_answers(project).raters.models[group].reliability,
    )
    found = []
    for person in people:
        decided, upheld, *given = counts.get(person.pk, [0, 0])
        total = sum(given)
        found.append(
            Quality(
                person,
                efforts[person.pk],
                total,
                [count / total for count in given],
                with_others.get(person.pk, Figure(None, 0, reason=NO_OVERLAP)),
                Figure(upheld / decided, decided)
                if decided
                else Figure(None, 0, reason="None yet"),
                reliability.get(person.pk, UNWEIGHED),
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
