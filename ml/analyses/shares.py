"""Each value's share, in the whole corpus or in each group of a column."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ml.analyses.evidence import Evidence
from ml.columns.groups import Grouping, group_posts
from ml.estimates.shares import MIN_GROUP_SAMPLE, Basis, ShareEstimate
from ml.refusal import Refusal

if TYPE_CHECKING:
    from ml.requests import Cutting, SharesRequest
    from ml.study import Study

MOST_GROUPS = 1000


@dataclass(frozen=True)
class QuestionShares:
    """One question among some posts."""

    group: tuple[str, ...]  # which posts: a name for each column, or none for the whole corpus
    question: str
    values: dict[str, ShareEstimate]
    mean: ShareEstimate | None  # of an ordered choice
    unanswered: int
    left_out: int

    @classmethod
    def of(
        cls, evidence: Evidence, group: tuple[str, ...] = (), *, may_guess: bool = True
    ) -> "QuestionShares":
        """A group gets no guess, since a model's errors can hide the gap between two."""
        is_part = bool(group) or evidence.question.traits.is_per_post
        values = evidence.shares(is_part=is_part, may_guess=may_guess and not group)
        key, mean = evidence.question.key, evidence.mean()
        return cls(group, key, values, mean, evidence.unanswered, evidence.left_out)

    def document(self) -> dict[str, dict[str, Any]]:
        """What holds for the whole question stands with each value, so only values are keys."""
        common: dict[str, object] = {"unanswered": self.unanswered, "left_out": self.left_out}
        if mean := self.mean:
            common["mean"] = {"mean": mean.share, "low": mean.low, "high": mean.high}
        return {
            value: _figures(it)
            | {
                "posts_estimated": it.are_posts_estimated,
                "basis": it.basis.name.lower(),
                "reason": None if it.share is not None else why_undefined(it),
                "unspoken": it.unspoken,
                "part": it.part and _figures(it.part),
            }
            | common
            for value, it in self.values.items()
        }


@dataclass(frozen=True)
class Shares:
    rows: list[QuestionShares]

    def document(self) -> dict[str, Any]:
        """By group if there are any, then by question, then by value."""
        document: dict[str, Any] = {}
        for row in self.rows:
            place = document
            for name in row.group:
                place = place.setdefault(name, {})
            place[row.question] = row.document()
        return document


def shares(study: "Study", request: "SharesRequest") -> Shares:
    evidence = (study.evidence(key, request) for key in study.reported(request.topics))
    if not (request.by and (first := study.reported()[:1])):
        return Shares([QuestionShares.of(it) for it in evidence])
    grouping = cut(study, request.by, request, study.evidence(first[0]))
    if len(places := grouping.places_of(np.arange(len(study.posts)))) > MOST_GROUPS:
        raise Refusal(
            f"The column “{request.by}” has {len(places):,} groups; the most is {MOST_GROUPS:,}."
        )
    names = [(grouping.groups[place].name,) for place in places]
    by_question = [
        list(map(QuestionShares.of, in_groups(it, grouping, places), names)) for it in evidence
    ]
    return Shares([row for rows in zip(*by_question, strict=True) for row in rows])


def cut(study: "Study", column: str, how: "Cutting", evidence: Evidence) -> Grouping:
    """Unless a period is named, it is one that the evidence's sample can fill."""
    backed = evidence.labelled // MIN_GROUP_SAMPLE
    return group_posts(study.posts.column(column), how.period, how.dates, how.bands, backed)


def on_topic(study: "Study", evidence: Evidence, topic: str) -> Evidence:
    """Until a run has predicted every post, only the labelled ones are known to have a topic."""
    return evidence.where(study.is_asked(topic)[evidence.rows], study.predictions(topic).is_whole)


def backed_places(evidence: Evidence, grouping: Grouping) -> list[int]:
    """The groups with enough of the sample for an estimate."""
    counts = evidence.is_sampled & evidence.answers.any(axis=1)
    counts &= evidence.design.weights[evidence.rows] > 0
    size = len(grouping.of_post)
    pairs = np.unique(grouping.of_post[evidence.rows[counts]] * size + evidence.draws[counts])
    return np.flatnonzero(np.bincount(pairs // size) >= MIN_GROUP_SAMPLE).tolist()


def in_groups(evidence: Evidence, grouping: Grouping, places: Iterable[int]) -> Iterator[Evidence]:
    group_of = grouping.of_post[evidence.rows]
    grouped = evidence.grouped(group_of)
    return (grouped.where(group_of == place) for place in places)


def _figures(it: ShareEstimate) -> dict[str, Any]:
    return {"share": it.share, "low": it.low, "high": it.high, "n": it.n, "posts": it.posts}


def why_undefined(share: ShareEstimate) -> str:
    if not share.posts:
        return "no posts"
    if share.basis == Basis.PARTIAL:
        return share.reason
    if share.basis == Basis.THIN:
        return f"too few labels: {share.n} of the {MIN_GROUP_SAMPLE} needed"
    return "no labelled post is in a random sample"
