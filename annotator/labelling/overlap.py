"""Keeping `overlap_share` where `ml.overlap` wants it, in the projects that leave it to us."""

import numpy as np

from annotator.core.jobs.sending import enqueue
from annotator.labelling.history import load_answers
from annotator.labelling.queue import locked_queue
from annotator.labelling.tasks import refresh_rows
from annotator.projects.models import Project
from ml.agreement.answers import by_group
from ml.overlap import LATER_SHARE, is_agreement_known


def review_overlap(project: Project) -> None:
    """Posts that have one answer are finished or opened again to match."""
    if not project.is_overlap_auto or (share := _needed(project)) == project.overlap_share:
        return
    with locked_queue(project):
        Project.objects.filter(pk=project.pk, is_overlap_auto=True).update(overlap_share=share)
        enqueue(refresh_rows, project, key="refresh_labelled")


def _needed(project: Project) -> float:
    if project.team_size < 2 or project.annotators_per_post < 2:
        return 0
    answers = load_answers(project)
    focus = answers.codebook.focus
    group = focus.group if focus else next(iter(answers.codebook.groups), "")
    if not (own := by_group(answers).get(group)):
        return 1
    said = own.independent
    if focus:
        said = said.take(said.question == answers.ids.get(focus.key, 0))
    units = np.unique_inverse(said.post << 32 | said.question)[1]
    counts = np.zeros((len(units), len(own.values)), int)
    np.add.at(counts, (units, said.value), 1)
    return LATER_SHARE if is_agreement_known(counts, project.overlap_share == LATER_SHARE) else 1
