"""When to stop: how wide each answer is, and what a narrower one would take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from annotator.labelling.models import Origin
from annotator.labelling.suggestions import WITHHELD_ONE_IN
from annotator.projects.models import Project, Question, Selection
from annotator.results.evidence import Evidence
from annotator.results.scope import DEFAULT_SCOPE, Scope
from annotator.results.shares import ProjectData, common_questions, ranked_topics
from ml.estimates.planning import forecast
from ml.refusal import Refusal

USUAL_MARGIN = 0.05
TIMED = 500  # the latest annotations
MOST_TOPICS = 10


@dataclass(frozen=True)
class Plan:
    """For a question's least certain value."""

    question: Question
    n: int  # labelled posts in the sample
    margin: float | None  # now
    worth: int | None  # the labels that would give that margin without the model
    more_posts: int | None  # None if all the posts would not do
    minutes: int | None  # of work, over all annotators
    least_margin: float | None = None  # with all the posts labelled, if they would not do

    def document(self) -> dict[str, object]:
        names = ("more_posts", "minutes", "margin", "n", "worth")
        return {name: getattr(self, name) for name in names}


def plan(
    project: Project, margin: float = USUAL_MARGIN, scope: Scope = DEFAULT_SCOPE
) -> list[Plan]:
    """`margin` is half the width of a 95% interval."""
    if not 0 < margin < 0.5:
        raise Refusal(
            "The margin must be a fraction between 0 and 0.5, such as 0.03 for ±3 points."
        )
    questions = common_questions(project) or ranked_topics(project)[:MOST_TOPICS]
    return plan_questions(ProjectData(project, questions, scope=scope), questions, margin)


def plan_questions(data: ProjectData, questions: Sequence[Question], margin: float) -> list[Plan]:
    # How many posts have a topic is not known until a run has predicted them all.
    known = (it for it in map(data.evidence, questions) if it.has_every_post)
    seconds = _seconds_a_post(data.project)
    return [_plan(data, evidence, margin, seconds) for evidence in known]


def sample_yield(project: Project) -> float:
    """How much of the labelling joins the random sample."""
    if project.selection != Selection.RANDOM:
        return project.test_share
    training = 1 / WITHHELD_ONE_IN if project.show_suggestions else 1
    return project.test_share + (1 - project.test_share) * training


def _plan(data: ProjectData, evidence: Evidence, margin: float, seconds: float | None) -> Plan:
    n = evidence.labelled
    if not evidence.with_unreached.weights.any():
        return Plan(evidence.question, n, None, None, None, None)
    found = forecast(evidence.with_unreached, margin)
    if more := found.more:
        useful = sample_yield(data.project) * len(evidence.rows) / len(data.corpus)
        unlabelled = len(data.corpus) - int(evidence.design.is_labelled.sum())
        more = min(math.ceil(more / useful), unlabelled) if useful else unlabelled
    return Plan(
        evidence.question,
        n,
        found.margin,
        None if found.model_gain is None else round(n * found.model_gain),
        more,
        None if more is None or seconds is None else math.ceil(more * seconds / 60),
        found.least,
    )


def _seconds_a_post(project: Project) -> float | None:
    timed = project.annotations.filter(role=Origin.ANNOTATOR, seconds__gt=0).order_by("-id")
    seconds = [it or 0 for it in timed.values_list("seconds", flat=True)[:TIMED]]
    return median(seconds) * project.mean_overlap if seconds else None
