"""The study's answer as it stands, for the overview."""

from dataclasses import dataclass

from annotator.projects.models import Project
from annotator.results.column_uses import column_uses
from annotator.results.planning import USUAL_MARGIN, plan_questions
from annotator.results.sections.planning import plan_sentence
from annotator.results.sections.results import ShareTable, no_links, share_tables
from annotator.results.shares import ProjectData, common_questions


@dataclass(frozen=True)
class CurrentAnswer:
    shares: ShareTable
    precision: str  # the margin, what the model is worth, and what is left to label
    is_precise: bool
    column: str  # the likeliest to split the posts by, if any


def current_answer(project: Project) -> CurrentAnswer | None:
    """To the project's first question. None until a label or a prediction bears on it."""
    questions = common_questions(project)[:1]
    data = ProjectData(project, questions)
    if not (tables := share_tables(data, no_links).tables):
        return None
    plan = next(iter(plan_questions(data, questions, USUAL_MARGIN)), None)
    return CurrentAnswer(
        tables[0],
        plan_sentence(plan, USUAL_MARGIN) if plan else "",
        plan is not None and plan.more_posts == 0,
        next(iter(column_uses(project).splits), ""),
    )
