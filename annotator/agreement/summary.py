"""A project's agreement, as the page, the command, the API and the report all give it."""

from dataclasses import dataclass

import numpy as np

from annotator.agreement.answers import GroupAnswers, load_answers
from annotator.agreement.caching import until_labels_change
from annotator.core.pages.wording import counted
from annotator.projects.models import Project
from ml.agreement.masi import alpha_over_sets
from ml.agreement.ratings import Ratings
from ml.agreement.summary import AgreementSummary, Overlap, PairAgreement, strength
from ml.figure import Figure
from ml.questions import name_of

MEASURES = {
    "observed": "Observed",
    "cohen": "Cohen's κ",
    "fleiss": "Fleiss' κ",
    "alpha": "Krippendorff's α",
}
SCALE_MEASURES = MEASURES | {"alpha": "Ordinal α", "weighted_kappa": "Weighted κ"}
SUBSETS = {
    "independent": "Independent answers",
    "drawn": "Only posts drawn at random",
    "without_excluded": "Without excluded annotators",
    "assisted": "After a suggestion or a note",
}


@dataclass(frozen=True)
class Subset:
    """The figures over some of the answers. `masi` is alpha over sets, for tags alone."""

    name: str
    figures: AgreementSummary
    masi: Figure | None

    @property
    def title(self) -> str:
        return SUBSETS[self.name]


@dataclass(frozen=True)
class GroupAgreement:
    """`subsets` starts with the headline, on which `pairs` rest as well.

    Pairs come in falling order of n, and name their annotators by id.
    """

    group: str
    values: tuple[str, ...]
    subsets: list[Subset]
    pairs: list[PairAgreement]

    @property
    def noun(self) -> str:
        return group_noun(self.group)

    @property
    def is_ordered(self) -> bool:
        return self.overall.weighted_kappa is not None

    @property
    def measures(self) -> dict[str, str]:
        """The title of each figure that these questions have."""
        return SCALE_MEASURES if self.is_ordered else MEASURES

    @property
    def overall(self) -> AgreementSummary:
        return self.subsets[0].figures

    @property
    def has_figures(self) -> bool:
        return any(subset.figures.n for subset in self.subsets)

    @property
    def measure(self) -> str:
        """The figure to lead with. The mean kappa of many small pairs leans towards zero."""
        return "cohen" if len(self.pairs) == 1 and not self.is_ordered else "alpha"

    @property
    def sentence(self) -> str:
        figure: Figure = getattr(self.overall, self.measure)
        answers = counted(figure.n, f"{self.noun} question")
        if not figure.n:
            return f"No shared posts: no {self.noun} question has two independent answers yet."
        if figure.value is None:
            return f"100% observed agreement on {answers}. Kappa is undefined. {figure.reason}."
        symbol = "ordinal α" if self.is_ordered else MEASURES[self.measure][-1]
        opening = f"{strength(figure.value).capitalize()} agreement on {answers}"
        interval = "" if figure.low is None else f" ({figure.low:.2f} to {figure.high:.2f})"
        return f"{opening}: {symbol} = {figure.value:.2f}{interval}."


def group_noun(group: str) -> str:
    """What stands before “question” in a sentence: topic, or a choice's name in quotation marks."""
    return f"“{name_of(group)}”" if name_of(group) else group


def project_agreement(project: Project) -> dict[str, GroupAgreement]:
    """The figures of every group of questions that the project asks."""
    return {group: group_agreement(project, group) for group in load_answers(project).answers}


@until_labels_change
def group_agreement(project: Project, group: str) -> GroupAgreement:
    def subset(name: str, overlap: Overlap) -> Subset:
        masi = alpha_over_sets(overlap.ratings) if answers.are_sets else None
        return Subset(name, overlap.overall, masi)

    given = load_answers(project)
    answers = given.answers[group]
    overlap = Overlap(answers.independent_ratings())
    apart = {
        "drawn": answers.independent_ratings(answers.drawn),
        "assisted": _assisted(answers),
    }
    if (is_excluded := np.isin(answers.standing.annotator, given.excluded)).any():
        apart["without_excluded"] = answers.independent_ratings(~is_excluded)
    subsets = [subset("independent", overlap)] + [
        subset(name, Overlap(apart[name]))
        for name in SUBSETS
        if name in apart and (len(apart[name]) or name == "without_excluded")
    ]
    pairs = sorted(overlap.by_pair(), key=lambda pair: -pair.cohen.n)
    return GroupAgreement(group, answers.values, subsets, pairs)


def _assisted(answers: GroupAnswers) -> Ratings:
    """The standing answers of the units where one of them followed a suggestion or a note."""
    unit = answers.standing.unit
    return answers.standing.take(np.isin(unit, unit[answers.independent != answers.standing.value]))
