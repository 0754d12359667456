"""How each annotator works: their figures on one group of questions, beside their time."""

from dataclasses import dataclass

from annotator.agreement.effort import Effort, annotator_efforts
from annotator.labelling.history import load_answers
from annotator.projects.models import Annotator, Project
from ml.agreement.annotators import AnnotatorFigures, measure_annotators


@dataclass(frozen=True)
class Quality(AnnotatorFigures):
    annotator: Annotator
    effort: Effort


def annotator_quality(project: Project, group: str) -> list[Quality]:
    """Everyone who has labelled a post, by name."""
    efforts = annotator_efforts(project)
    people = [each for each in project.annotators.order_by("name") if each.pk in efforts]
    measured = measure_annotators(load_answers(project), group, [each.pk for each in people])
    return [
        Quality(**vars(figures), annotator=person, effort=efforts[person.pk])
        for person, figures in zip(people, measured, strict=True)
    ]
