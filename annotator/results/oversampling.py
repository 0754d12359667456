"""Aiming the lot at the answer: a small group, or the doubtful posts, are drawn more often."""

import numpy as np
from pydantic import Field

from annotator.core.requests import StrictRequest, Text
from annotator.labelling.favours import (
    ACTION,
    MOST_FAVOURS,
    count_favours,
    current_favour,
    mark_favoured,
)
from annotator.learning.aiming import aim_queue
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project, Selection
from annotator.results.study import load_study
from ml.analyses.comparisons import find_groups
from ml.refusal import Refusal
from ml.requests import Cutting

USUAL_FACTOR, LARGEST_FACTOR = 4.0, 20.0


class OversampleRequest(StrictRequest, Cutting):
    by: Text = Field(
        default="", description="A column; without one, the posts that the model doubts."
    )
    group: Text = ""
    factor: float = Field(
        default=USUAL_FACTOR, ge=1, le=LARGEST_FACTOR, description="Times the chance; 1 ends it."
    )


def oversample(project: Project, admin: Annotator | None, request: OversampleRequest) -> str:
    """Give a group, or without one the doubtful posts, `factor` times the chance of the others.

    It replaces any earlier choice, and a factor of 1 ends that. Returns what was done, in words.
    """
    ids, summary = np.empty(0, int), "Gave every post the same chance"
    if (factor := request.factor) > 1:
        ids, name = _favoured(project, request)
        summary = f"Gave {name} {factor:g} times the chance of the others"
    favour, is_on = current_favour(project), factor > 1
    if not (favour and favour.summary == summary and request.by):
        if (number := count_favours(project)) >= MOST_FAVOURS and is_on:
            raise Refusal(
                f"Each choice makes the sample's strata smaller, so {number} are the most."
            )
        log_action(project, admin, ACTION, summary, is_on=is_on, factor=factor)
    if is_on:
        mark_favoured(project, ids.tolist())  # again, for the posts that have come since
    aim_queue(project)
    return summary


def _favoured(project: Project, request: OversampleRequest) -> tuple[np.ndarray, str]:
    if project.selection != Selection.RANDOM:
        raise Refusal("Posts are drawn by lot only when the project's aim is to estimate.")
    study = load_study(project)
    if not (keys := study.reported()):
        raise Refusal("Label some posts first.")
    evidence = study.evidence(keys[0])
    column, group = request.by, request.group
    if column:
        grouping, [place] = find_groups(study, evidence, column, request, [group])
        name = f"the posts whose {column} is “{grouping.groups[place].name}”"
        return study.posts.ids[grouping.of_post == place], name
    if group:
        raise Refusal(f"Say which column the group “{group}” is in.")
    if not evidence.may_assist:
        raise Refusal("The model's doubts are known once a run has predicted every post.")
    sureness = evidence.probabilities.max(axis=1)
    doubtful = evidence.rows[sureness < np.nanmedian(sureness)]
    return study.posts.ids[doubtful], "the half of the posts that the model doubts most"
