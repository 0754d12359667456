"""Differences between groups of posts, and between the sides on each topic."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, combinations
from typing import TYPE_CHECKING

from ml.analyses.evidence import Evidence
from ml.analyses.shares import backed_places, cut, in_groups
from ml.analyses.subsets import named_question
from ml.columns.dates import PERIODS
from ml.columns.groups import EMPTY, NO_BANDS, NO_DATE, Grouping, group_posts
from ml.estimates.differences import (
    BENJAMINI_HOCHBERG,
    HOLM,
    NO_CORRECTION,
    Effect,
    adjust,
    difference,
    pairwise_differences,
)
from ml.estimates.shares import MIN_GROUP_SAMPLE, Undefined, require_sample, sample_size
from ml.questions import OPINIONS, SIDES, STANCE, TOPIC, Description, name_of
from ml.refusal import Refusal

if TYPE_CHECKING:
    from ml.requests import CompareRequest, Cutting, DividingRequest
    from ml.study import Study

CORRECTIONS = {
    HOLM: "Holm’s method",
    BENJAMINI_HOCHBERG: "Benjamini and Hochberg’s method",
    NO_CORRECTION: "No correction",
}
MOST_COMPARED = 20  # groups
MOST_TOPICS = 30  # the commonest


@dataclass(frozen=True)
class GroupComparison:
    """The share in the first group less that in the second."""

    groups: tuple[str, str]
    shares: tuple[float | None, float | None]
    sizes: tuple[int, int]  # labelled posts
    effect: Effect
    adjusted: float = 1.0  # its p-value, corrected for the others that were made with it
    topic: str = ""

    def document(self) -> dict[str, object]:
        it = self.effect
        return {"difference": it.value, **it.interval_and_p()} | {
            "p_adjusted": None if it.is_count else self.adjusted,
            "groups": list(self.groups),
            "shares": list(self.shares),
            "n": list(self.sizes),
        }


@dataclass(frozen=True)
class Comparisons:
    question: Description
    value: str
    pairs: list[GroupComparison]

    def document(self) -> list[dict[str, object]] | dict[str, object]:
        """By topic, if they are of topics."""
        if self.pairs[0].topic:
            return {it.topic: it.document() for it in self.pairs}
        return [it.document() for it in self.pairs]


@contextmanager
def refusing_undefined(evidence: Evidence) -> Iterator[None]:
    if not evidence.has_sample:
        raise Refusal(
            "No labelled post is in a random sample yet. Label posts as the queue hands them "
            "out, or import a file of labels as a random sample."
        )
    try:
        yield
    except Undefined as reason:
        raise Refusal(str(reason)) from None


def compare(study: "Study", request: "CompareRequest") -> Comparisons:
    """Each pair of the named groups, or else of the first groups with enough labels."""
    evidence, value = study.find_outcome(request)
    with refusing_undefined(evidence):
        groups = _groups(study, evidence, request)
        if not request.groups and len(groups) < 2:
            raise Undefined(
                f"A comparison needs two groups with {MIN_GROUP_SAMPLE} labelled posts each "
                "in the random sample. Label more posts."
            )
        if not 2 <= len(groups) <= MOST_COMPARED or len(groups) < len(request.groups):
            raise Refusal(f"Name from 2 to {MOST_COMPARED} different groups.")
        for name, group in groups.items():
            require_sample(group.observations, f"The group “{name}”")
    return Comparisons(evidence.question, value, _compare_groups(groups, value, request.correction))


def _groups(study: "Study", evidence: Evidence, request: "CompareRequest") -> dict[str, Evidence]:
    """By their names. They may be the answers to another question."""
    names = request.groups[: MOST_COMPARED + 1]
    if other := named_question(study, request.by):
        if other.key == evidence.question.key:
            raise Refusal("A question cannot be split by its own answers.")
        values = [other.find_value(it) for it in names] or other.values
        groups = {it: study.among(evidence, other.key, [it]) for it in values}
        return {
            name: it
            for name, it in groups.items()
            if names or sample_size(it.observations) >= MIN_GROUP_SAMPLE
        }
    grouping, places = find_groups(study, evidence, request.by, request, names)
    if not places:
        backed = backed_places(evidence, grouping)
        places = [it for it in backed if grouping.groups[it].name not in (EMPTY, NO_DATE)]
        places = places[:MOST_COMPARED]
    found = zip(places, in_groups(evidence, grouping, places), strict=True)
    return {grouping.groups[place].name: it for place, it in found}


def _compare_groups(
    by_name: Mapping[str, Evidence], value: str, correction: str
) -> list[GroupComparison]:
    names, groups = list(by_name), list(by_name.values())
    effects = pairwise_differences(
        [it.observations for it in groups], groups[0].values.index(value)
    )
    figures = [
        (name, it.shares()[value].share, it.labelled)
        for name, it in zip(names, groups, strict=True)
    ]
    found = [
        GroupComparison(*zip(*pair, strict=True), effect)  # type: ignore[call-arg,arg-type]
        for pair, effect in zip(combinations(figures, 2), effects, strict=True)
    ]
    return _adjusted(found, correction)


def find_groups(
    study: "Study", evidence: Evidence, column: str, how: "Cutting", names: Sequence[str]
) -> tuple[Grouping, list[int]]:
    """The names tell how to cut the column, if `how` does not: “Jan 2025” is a month."""
    usual = cut(study, column, how, evidence)
    others = [(it, how.bands) for it in reversed(PERIODS) if usual.period and not how.period]
    others += [(how.period, NO_BANDS)] * (not how.bands)
    cells = study.posts.column(column)
    for grouping in chain([usual], (group_posts(cells, it, how.dates, to) for it, to in others)):
        if len(places := [at for it in names if (at := grouping.find(it)) is not None]) == len(
            names
        ):
            return grouping, places
    unknown = next(name for name in names if usual.find(name) is None)
    known = ", ".join(group.name for group in usual.groups[:MOST_COMPARED])
    raise Refusal(f"The column “{column}” has no group “{unknown}”. It has: {known}.")


def dividing_topics(study: "Study", request: "DividingRequest") -> Comparisons:
    """Support for each topic among the posts that are for, less that among those against.

    The widest gap comes first. A topic needs enough labels on both sides.
    """
    if not (study.codebook.asks(STANCE) and study.codebook.has_topics):
        raise Refusal("This needs a project that asks for both a stance and key topics.")
    sides, found = (SIDES[0], SIDES[1]), []
    study.predictions(STANCE, *study.topics[:MOST_TOPICS])
    for topic in study.topics[:MOST_TOPICS]:
        evidence = study.evidence(topic, request)
        pro, contra = (study.among(evidence, STANCE, [side]) for side in sides)
        if min(sample_size(it.observations) for it in (pro, contra)) >= MIN_GROUP_SAMPLE:
            shares = pro.shares()[OPINIONS[0]].share, contra.shares()[OPINIONS[0]].share
            effect = difference(pro.observations, contra.observations, 0)
            found.append(
                GroupComparison(
                    sides, shares, (pro.labelled, contra.labelled), effect, topic=name_of(topic)
                )
            )
    if not found:
        raise Refusal(
            f"No topic has {MIN_GROUP_SAMPLE} labelled posts on each side in the random sample "
            "yet. Label more posts."
        )
    pairs = sorted(_adjusted(found, request.correction), key=lambda it: -abs(it.effect.value))
    return Comparisons(study.codebook.describe(TOPIC), OPINIONS[0], pairs)


def _adjusted(found: Sequence[GroupComparison], correction: str) -> list[GroupComparison]:
    p_values = adjust([it.effect.p for it in found], correction)
    return [replace(it, adjusted=p) for it, p in zip(found, p_values, strict=True)]
