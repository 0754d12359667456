"""Aiming the lot at the answer: a small group, or the doubtful posts, are drawn more often."""

import numpy as np
from pydantic import Field

from annotator.core.requests import StrictRequest, Text
from annotator.labelling.selection import MOST_FAVOURS, favour_posts
from annotator.projects.log import log_action
from annotator.projects.models import Action, Annotator, Project, Selection
from annotator.results.study import load_study
from ml.analyses.comparisons import find_groups
from ml.refusal import Refusal
from ml.requests import Cutting

ACTION = "oversample"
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
    earlier = project.actions.filter(kind=ACTION)
    if summary == getattr(earlier.last(), "summary", "") and request.by:
        return summary
    if (number := earlier.filter(details__is_on=True).count()) >= MOST_FAVOURS and factor > 1:
        raise Refusal(f"Each choice makes the sample's strata smaller, so {number} are the most.")
    log_action(project, admin, ACTION, summary, is_on=factor > 1)
    favour_posts(project, ids.tolist(), factor, number)
    return summary


def current_oversampling(project: Project) -> Action | None:
    last = project.actions.filter(kind=ACTION).order_by("id").last()
    return last if last and last.details["is_on"] else None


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
