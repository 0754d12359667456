"""Differences between groups of posts, and between the sides on each topic."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import combinations

from annotator.projects.models import Project, Question
from annotator.results.columns import EMPTY, NO_BANDS, NO_DATE, Grouping
from annotator.results.evidence import Evidence
from annotator.results.scope import DEFAULT_SCOPE, Scope
from annotator.results.shares import Cut, ProjectData, backed_places, in_groups, ranked_topics
from ml.columns.dates import PERIODS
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
from ml.questions import OPINIONS, SIDES
from ml.refusal import Refusal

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
        return {"difference": it.value, "low": it.low, "high": it.high, "p": it.p} | {
            "p_adjusted": self.adjusted,
            "groups": list(self.groups),
            "shares": list(self.shares),
            "n": list(self.sizes),
        }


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


def compare(
    project: Project,
    question: Question,
    value: str,
    cut: Cut,
    names: Sequence[str] = (),
    scope: Scope = DEFAULT_SCOPE,
    correction: str = HOLM,
) -> list[GroupComparison]:
    """Each pair of the named groups, or else of the first groups with enough labels."""
    data = ProjectData(project, [question], scope=scope)
    evidence = data.evidence(question)
    grouping, places = find_groups(data, evidence, cut, names)
    return compare_groups(evidence, value, grouping, places, correction)


def compare_groups(
    evidence: Evidence, value: str, grouping: Grouping, places: Sequence[int], correction: str
) -> list[GroupComparison]:
    with refusing_undefined(evidence):
        if not places:
            backed = backed_places(evidence, grouping)
            places = [it for it in backed if grouping.groups[it].name not in (EMPTY, NO_DATE)]
            if len(places := places[:MOST_COMPARED]) < 2:
                raise Undefined(
                    f"A comparison needs two groups with {MIN_GROUP_SAMPLE} labelled posts each "
                    "in the random sample. Label more posts."
                )
        if not 2 <= len(set(places)) == len(places) <= MOST_COMPARED:
            raise Refusal(f"Name from 2 to {MOST_COMPARED} different groups.")
        names = [grouping.groups[place].name for place in places]
        groups = list(in_groups(evidence, grouping, places))
        for name, group in zip(names, groups, strict=True):
            require_sample(group.observations, f"The group “{name}”")
    effects = pairwise_differences([it.observations for it in groups], evidence.values.index(value))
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
    data: ProjectData, evidence: Evidence, cut: Cut, names: Sequence[str]
) -> tuple[Grouping, list[int]]:
    """The names tell how to cut the column, if the cut does not: “Jan 2025” is a month."""
    usual = data.grouping(cut, evidence)
    others = [
        replace(cut, period=it) for it in reversed(PERIODS) if usual.period and not cut.period
    ]
    others += [replace(cut, bands=NO_BANDS)] * (not cut.bands)
    for other in (None, *others):
        grouping = data.grouping(other, evidence) if other else usual
        if len(places := [at for it in names if (at := grouping.find(it)) is not None]) == len(
            names
        ):
            return grouping, places
    unknown = next(name for name in names if usual.find(name) is None)
    known = ", ".join(group.name for group in usual.groups[:MOST_COMPARED])
    raise Refusal(f"The column “{cut.column}” has no group “{unknown}”. It has: {known}.")


def dividing_topics(
    project: Project, scope: Scope = DEFAULT_SCOPE, correction: str = HOLM
) -> list[GroupComparison]:
    """Support for each topic among the posts that are for, less that among those against.

    The widest gap comes first. A topic needs enough labels on both sides.
    """
    if not (project.sides and project.has_topics):
        raise Refusal("This needs a project that asks for both a stance and key topics.")
    topics, sides, found = ranked_topics(project)[:MOST_TOPICS], (SIDES[0], SIDES[1]), []
    data = ProjectData(project, topics, by_side=True, scope=scope)
    for topic in topics:
        by_side = data.by_side(data.evidence(topic))
        pro, contra = (by_side[side] for side in sides)
        if min(sample_size(it.observations) for it in (pro, contra)) >= MIN_GROUP_SAMPLE:
            shares = pro.shares()[OPINIONS[0]].share, contra.shares()[OPINIONS[0]].share
            effect = difference(pro.observations, contra.observations, 0)
            found.append(
                GroupComparison(
                    sides, shares, (pro.labelled, contra.labelled), effect, topic=topic.name
                )
            )
    if not found:
        raise Refusal(
            f"No topic has {MIN_GROUP_SAMPLE} labelled posts on each side in the random sample "
            "yet. Label more posts."
        )
    return sorted(_adjusted(found, correction), key=lambda it: -abs(it.effect.value))


def _adjusted(found: Sequence[GroupComparison], correction: str) -> list[GroupComparison]:
    p_values = adjust([it.effect.p for it in found], correction)
    return [replace(it, adjusted=p) for it, p in zip(found, p_values, strict=True)]
