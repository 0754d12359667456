"""Each value's share, in the whole corpus or in each group of a column."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from ml.analyses.evidence import Evidence
from ml.analyses.subsets import named_question
from ml.columns.groups import Group, Grouping, group_posts
from ml.columns.numbers import read_numbers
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
    axes: Sequence["Axis"] = ()

    def document(self) -> dict[str, Any]:
        """By group if there are any, then by question, then by value."""
        document: dict[str, Any] = {}
        for row in self.rows:
            place = document
            for name in row.group:
                place = place.setdefault(name, {})
            place[row.question] = row.document()
        return document


@dataclass(frozen=True)
class Axis:
    """One way to split the posts: by the groups of a column, or by the answers to a question."""

    name: str
    groups: list[Group]
    grouping: Grouping | None = None
    places: Sequence[int] = ()  # of `groups` in the grouping


def shares(study: "Study", request: "SharesRequest") -> Shares:
    keys = study.reported(request.topics)
    if not (request.by and keys):
        return Shares([QuestionShares.of(study.evidence(key, request)) for key in keys])
    axes = find_axes(study, request, study.evidence(keys[0], request))
    splitting = {it.name for it in axes if not it.grouping}
    by_question = [
        [
            QuestionShares.of(own, names)
            for names, own in cells(study, study.evidence(key, request), axes)
        ]
        for key in keys
        if key not in splitting
    ]
    if not by_question:
        raise Refusal("A question cannot be split by its own answers.")
    return Shares([row for rows in zip(*by_question, strict=True) for row in rows], axes)


def find_axes(
    study: "Study", how: "SharesRequest", evidence: Evidence, most: int = MOST_GROUPS
) -> list[Axis]:
    """A period or bands apply to whichever of the columns they fit."""
    axes, names = [], how.by
    for name in names:
        if question := named_question(study, name):
            values = Grouping(list(map(Group, question.values)), np.empty(0, int))
            axes.append(Axis(question.key, list(values.ordered(how.order).groups)))
            continue
        column, backed = study.posts.column(name), evidence.labelled // MIN_GROUP_SAMPLE
        period, bands = how.period, how.bands
        if len(names) > 1:
            period, backed = period if column.has_dates else "", backed // 2
            bands *= not column.has_dates and read_numbers(column.cells) is not None
        grouping = group_posts(column, period, how.dates, bands, backed).ordered(how.order)
        is_whole = not evidence.is_subset
        places = grouping.places_of(np.arange(len(study.posts)) if is_whole else evidence.rows)
        axes.append(Axis(column.name, [grouping.groups[it] for it in places], grouping, places))
    if len({it.name for it in axes}) < len(axes):
        raise Refusal("Split by two different columns.")
    known = {it.name.casefold() for axis in axes for it in axis.groups}
    for name in (it for it in how.order if it.strip().casefold() not in known):
        raise Refusal(f"The order names “{name}”, which is none of the groups.")
    if (count := math.prod(len(it.groups) for it in axes)) > most:
        what = f"column “{names[0]}” has" if len(axes) == 1 else "two columns have"
        raise Refusal(f"The {what} {count:,} groups; the most is {most:,}.")
    return axes


def cells(
    study: "Study", evidence: Evidence, axes: Sequence[Axis]
) -> list[tuple[tuple[str, ...], Evidence]]:
    """The evidence in each combination of groups, with the last axis changing fastest."""
    columns = [it for it in axes if it.grouping]
    questions = [it for it in axes if not it.grouping]
    cell_of = np.zeros(len(evidence.rows), int)
    for axis in columns:
        assert axis.grouping
        numbers = np.zeros(len(axis.grouping.groups), int)
        numbers[list(axis.places)] = range(len(axis.places))
        cell_of = cell_of * len(axis.places) + numbers[axis.grouping.of_post[evidence.rows]]
    found = {}
    for answers in product(*(it.groups for it in questions)):
        among = evidence
        for axis, answer in zip(questions, answers, strict=True):
            among = study.among(among, axis.name, [answer.name])
        grouped = among.grouped(cell_of)
        for cell, groups in enumerate(product(*(it.groups for it in columns))):
            names = dict(
                zip((it.name for it in (*questions, *columns)), (*answers, *groups), strict=True)
            )
            found[tuple(names[it.name].name for it in axes)] = grouped.where(cell_of == cell)
    return [
        (it, found[it]) for it in product(*([group.name for group in it.groups] for it in axes))
    ]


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
