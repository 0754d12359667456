"""When to stop: how wide each answer is, and what a narrower one would take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ml.analyses.evidence import Evidence
from ml.estimates.planning import forecast
from ml.questions import Description
from ml.refusal import Refusal

if TYPE_CHECKING:
    from ml.requests import PlanRequest
    from ml.study import Study

MOST_TOPICS = 10


@dataclass(frozen=True)
class Pace:
    sample_yield: float  # how much of the labelling joins the random sample
    seconds: float | None  # a post, over all its annotators


@dataclass(frozen=True)
class Plan:
    """For a question's least certain value."""

    question: Description
    n: int  # labelled posts in the sample
    margin: float | None  # now
    worth: int | None  # the labels that would give that margin without the model
    more_posts: int | None  # None if all the posts would not do
    minutes: int | None  # of work, over all annotators
    least_margin: float | None = None  # with all the posts labelled, if they would not do
    skipped: int = 0  # posts, if answering them would narrow the margin by a tenth or more

    def document(self) -> dict[str, object]:
        names = ("more_posts", "minutes", "margin", "n", "worth")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Plans:
    margin: float  # that is wanted
    plans: list[Plan]

    def document(self) -> dict[str, object]:
        return {it.question.key: it.document() for it in self.plans}


def plan(study: "Study", request: "PlanRequest", keys: Sequence[str] = ()) -> Plans:
    """For these questions, or for all that are reported."""
    if not 0 < (margin := request.margin) < 0.5:
        raise Refusal(
            "The margin must be a fraction between 0 and 0.5, such as 0.03 for ±3 points."
        )
    keys, pace = keys or study.codebook.keys or study.topics[:MOST_TOPICS], study.read_pace()
    evidence = (study.evidence(key, request) for key in keys)
    # How many posts have a topic is not known until a run has predicted them all.
    return Plans(
        margin, [_plan(it, margin, pace, study.sizes) for it in evidence if it.has_every_post]
    )


def _plan(evidence: Evidence, margin: float, pace: Pace, sizes: np.ndarray | None) -> Plan:
    posts, seconds = len(evidence.design.chances), pace.seconds
    n = evidence.labelled
    if not evidence.observations.weights.any():
        return Plan(evidence.question, n, None, None, None, None)
    found = forecast(evidence.observations, margin, None if sizes is None else sizes[evidence.rows])
    if more := found.more:
        useful = pace.sample_yield * len(evidence.rows) / posts
        unlabelled = posts - int(evidence.design.is_labelled.sum())
        more = min(math.ceil(more / useful), unlabelled) if useful else unlabelled
    return Plan(
        evidence.question,
        n,
        found.margin,
        None if found.model_gain is None else round(n * found.model_gain),
        more,
        None if more is None or seconds is None else math.ceil(more * seconds / 60),
        found.least,
        evidence.unanswered if 10 * found.skipped >= (found.margin or 1) else 0,
    )
