"""The study's answer as it stands, for the overview."""

from dataclasses import dataclass

from annotator.corpus.loading import column_uses
from annotator.projects.models import Project
from annotator.results.sections.planning import main_plan, plan_sentence
from annotator.results.sections.shares import share_tables
from annotator.results.sections.tables import ShareTable
from annotator.results.study import load_study
from ml.estimates.shares import ShareEstimate
from ml.questions import Description, gate_words
from ml.requests import USUAL_MARGIN, Scope


@dataclass(frozen=True)
class CurrentAnswer:
    shares: ShareTable
    sample: str  # why its n is less than the labelled posts, if it is
    precision: str  # the margin, what the model is worth, and what is left to label
    is_precise: bool
    column: str  # the likeliest to split the posts by, if any


def current_answer(project: Project, labelled: int) -> CurrentAnswer | None:
    """To the question that the study is for. None until a label or a prediction bears on it."""
    study = load_study(project)
    focus = study.codebook.focus
    if not (focus and (tables := share_tables(study, Scope(), only=[focus]).tables)):
        return None
    plan = main_plan(study, Scope())
    return CurrentAnswer(
        tables[0],
        _sample_sentence(focus, tables[0].rows[0].first, labelled),
        plan_sentence(plan, USUAL_MARGIN, Scope()) if plan else "",
        plan is not None and plan.more_posts == 0,
        min(column_uses(project).splits, key=project.focus_by.__ne__, default=""),
    )


def _sample_sentence(focus: Description, share: ShareEstimate, labelled: int) -> str:
    if share.low is None or not 0 < share.n < labelled:
        return ""
    passing = f", and only where {gate_words(focus.gate)}" if focus.gate else ""
    return (
        f"This uses {share.n:,} of the {labelled:,} labelled posts, because only answers in the "
        f"random sample count{passing}."
    )
