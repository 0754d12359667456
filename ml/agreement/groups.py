"""Agreement on one group of questions: its headline, the figures apart, and each pair's."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ml.agreement.answers import GroupAnswers, by_group
from ml.agreement.masi import alpha_over_sets
from ml.agreement.summary import AgreementSummary, Overlap, PairAgreement, strength
from ml.answers import Answers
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
    "aimed": "Posts that the queue was aimed at",
    "without_excluded": "Without excluded annotators",
    "assisted": "After a hint or a later change",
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
        answers = f"{figure.n:,} {self.noun} question" + "s" * (figure.n != 1)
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


def group_agreement(answers: Answers, group: str) -> GroupAgreement:
    return answers.memo(
        ("agreement", group), lambda: _measure(group, by_group(answers)[group], answers.excluded)
    )


def _measure(group: str, answers: GroupAnswers, excluded: Collection[int]) -> GroupAgreement:
    def subset(name: str, overlap: Overlap) -> Subset:
        masi = alpha_over_sets(overlap.ratings) if answers.are_sets else None
        return Subset(name, overlap.overall, masi)

    overlap = Overlap(answers.independent)
    apart = {
        "drawn": answers.independent.take(answers.drawn),
        "assisted": answers.assisted,
    }
    if (
        len(np.unique(answers.aimed.annotator)) > 1
        and Overlap(answers.aimed, intervals=False).overall.n
    ):
        apart["aimed"] = answers.aimed
    if (is_excluded := np.isin(answers.independent.annotator, list(excluded))).any():
        apart["without_excluded"] = answers.independent.take(~is_excluded)
    subsets = [subset("independent", overlap)] + [
        subset(name, Overlap(apart[name]))
        for name in SUBSETS
        if name in apart and (len(apart[name]) or name == "without_excluded")
    ]
    pairs = sorted(overlap.by_pair(), key=lambda pair: -pair.cohen.n)
    return GroupAgreement(group, answers.values, subsets, pairs)
