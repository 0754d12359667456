"""When to stop: how wide each answer is, and what a narrower one would take."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ml.analyses.evidence import Evidence
from ml.analyses.shares import in_groups
from ml.columns.groups import EMPTY, NO_DATE, Grouping, group_posts
from ml.estimates.planning import Outlook
from ml.estimates.shares import MIN_GROUP_SAMPLE
from ml.questions import Description
from ml.refusal import Refusal

if TYPE_CHECKING:
    from ml.requests import PlanRequest
    from ml.study import Study

MOST_TOPICS = 10
MOST_COMPARED = 6  # groups


@dataclass(frozen=True)
class Pace:
    sample_yield: float  # how much of the labelling joins the random sample
    seconds: float | None  # a post, over all its annotators


@dataclass(frozen=True)
class DifferencePlan:
    groups: list[str]
    margin: float | None
    margin_in_an_hour: float | None


@dataclass(frozen=True)
class Plan:
    """For a question's least certain value."""

    question: Description
    n: int  # labelled posts in the sample
    margin: float | None  # now
    worth: int | None  # the labels that would give that margin without the model or its aim
    more_posts: int | None  # None if all the posts would not do
    minutes: int | None  # of work, over all annotators
    least_margin: float | None = None  # with all the posts labelled, if they would not do
    skipped: int = 0  # posts, if answering them would narrow the margin by a tenth or more
    margin_in_an_hour: float | None = None  # of work, over all annotators
    minutes_saved: int | None = None  # that the labels up to `worth` would have taken
    difference: DifferencePlan | None = None

    def document(self) -> dict[str, object]:
        names = "more_posts minutes margin n worth margin_in_an_hour minutes_saved"
        difference = self.difference and vars(self.difference)
        return {name: getattr(self, name) for name in names.split()} | {"difference": difference}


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
        margin, [_plan(study, it, margin, pace, request.by) for it in evidence if it.has_every_post]
    )


def groups_in_focus(study: "Study", column: str, evidence: Evidence) -> Grouping | None:
    """A scheme can name a column before any file has it."""
    with suppress(Refusal):
        return _usual_groups(study, column, evidence) if column else None
    return None


def _usual_groups(study: "Study", column: str, evidence: Evidence) -> Grouping:
    return group_posts(study.posts.column(column), backed=evidence.labelled // MIN_GROUP_SAMPLE)


def _plan(study: "Study", evidence: Evidence, margin: float, pace: Pace, by: str) -> Plan:
    posts, seconds = len(evidence.design.chances), pace.seconds
    n = evidence.labelled
    if not evidence.observations.weights.any():
        return Plan(evidence.question, n, None, None, None, None)
    outlook = _outlook(study, evidence)
    found, useful = outlook.forecast(margin), pace.sample_yield * len(evidence.rows) / posts
    unlabelled = posts - int(evidence.design.is_labelled.sum())
    if more := found.more:
        more = min(math.ceil(more / useful), unlabelled) if useful else unlabelled
    worth = None if found.model_gain is None else round(n * found.model_gain)
    level = outlook.level_after(useful * 3600 / seconds) if seconds and unlabelled else None
    return Plan(
        evidence.question,
        n,
        found.margin,
        worth,
        more,
        None if more is None or seconds is None else math.ceil(more * seconds / 60),
        found.least,
        evidence.unanswered if 10 * found.skipped >= (found.margin or 1) else 0,
        min(outlook.margin_at(level), found.margin or 1) if level else None,
        round(max(worth - n, 0) * seconds / 60) if worth and seconds else None,
        _difference(study, evidence, by, level) if by else None,
    )


def _outlook(study: "Study", evidence: Evidence) -> Outlook:
    sizes = study.sizes
    return Outlook(evidence.observations, None if sizes is None else sizes[evidence.rows])


def _difference(
    study: "Study", evidence: Evidence, column: str, level: int | None
) -> DifferencePlan | None:
    """Between the two least certain of the column's largest groups."""
    grouping = _usual_groups(study, column, evidence)
    sizes = np.bincount(grouping.of_post[evidence.rows], evidence.observations.weights)
    places = [
        it
        for it in np.argsort(-sizes)[:MOST_COMPARED].tolist()
        if sizes[it] and grouping.groups[it].name not in (EMPTY, NO_DATE)
    ]
    groups = zip(places, in_groups(evidence, grouping, places), strict=True)
    outlooks = {grouping.groups[place].name: _outlook(study, it) for place, it in groups}
    if len(pair := sorted(outlooks, key=lambda it: -(outlooks[it].margin or 1))[:2]) < 2:
        return None
    margins = [outlooks[it].margin for it in pair]
    now = None if None in margins else math.hypot(*filter(None, margins))
    later = math.hypot(*(outlooks[it].margin_at(level) for it in pair)) if level else None
    return DifferencePlan(pair, now, later and min(later, now or 1))
