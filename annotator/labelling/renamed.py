"""Answers that were given on a screen from before a choice or its values were renamed."""

from collections.abc import Mapping

from annotator.labelling.history import REWRITE
from annotator.labelling.models import Assignment
from annotator.labelling.state import PostState
from annotator.projects.models import Project, Question


def under_present_names(
    state: PostState, assignment: Assignment, answers: Mapping[str, str]
) -> dict[str, str]:
    choices = {
        it.ids[0]: it.question for it in state.questions if it.question.traits.has_own_values
    }
    shown = {
        key: choices[ids[0]] for key, ids in assignment.asked.items() if ids and ids[0] in choices
    }
    return dict(
        (shown[key].key, present_value(state.project, shown[key], value))
        if key in shown
        else (key, value)
        for key, value in answers.items()
    )


def present_value(project: Project, choice: Question, value: str) -> str:
    if value not in project.describe(choice).values:
        renames = project.actions.filter(kind=REWRITE, details__question=choice.pk).order_by("id")
        for details in renames.values_list("details", flat=True):
            value = details["values"].get(value, value)
    return value
