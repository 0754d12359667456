"""The training labels that the model, out of fold, doubts most."""

from dataclasses import dataclass

from django.db.models import F

from annotator.labelling.consensus import Unit, read_units
from annotator.learning.models import HeldOutAnswer, Run

MOST_DOUBTS = 200


@dataclass(frozen=True)
class Doubt:
    unit: Unit
    answer: HeldOutAnswer  # from a model that did not learn from this post
    belief: float  # its probability for the label


def find_doubts(run: Run) -> list[Doubt]:
    """The least believed first. A label that was adjudicated, or has changed, is left out."""
    rows = run.held_out.filter(is_test=False).exclude(consensus="").exclude(value=F("consensus"))
    beliefs = {
        it: float(it.probabilities[run.values(it.question).index(it.consensus)])
        for it in rows.select_related("question").order_by("id")
    }
    doubted = (it for it, belief in beliefs.items() if belief < it.probabilities.max())
    answers = sorted(doubted, key=beliefs.__getitem__)[:MOST_DOUBTS]
    units = read_units(run.project, {answer.post_id for answer in answers})
    open_units = {(it.post_id, it.question.pk): it for it in units if not it.adjudicated}
    return [
        Doubt(unit, answer, beliefs[answer])
        for answer in answers
        if (unit := open_units.get((answer.post_id, answer.question_id)))
        and unit.consensus == answer.consensus
    ]
