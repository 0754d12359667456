"""A study's agreement, and its JSON. The names in that are public."""

from dataclasses import dataclass
from typing import Any

from ml.agreement.groups import SCALE_MEASURES, GroupAgreement, Subset, group_agreement
from ml.agreement.questions import measure_questions, shared_questions
from ml.agreement.summary import AgreementSummary
from ml.answers import Answers
from ml.figure import Figure


@dataclass(frozen=True)
class Agreement:
    answers: Answers

    @property
    def groups(self) -> list[GroupAgreement]:
        """The figures of every group of questions that the codebook asks."""
        return [group_agreement(self.answers, group) for group in self.answers.codebook.groups]

    def document(self) -> dict[str, Any]:
        """By group, with every question and pair."""
        return {found.group: _group(self.answers, found) for found in self.groups}


def _group(answers: Answers, found: GroupAgreement) -> dict[str, Any]:
    (headline, *apart), names = found.subsets, answers.annotators
    questions = measure_questions(answers, found.group, shared_questions(answers, found.group))
    return _subset(headline) | {
        "values": list(found.values),
        "ordered": found.is_ordered,
        "apart": {subset.name: _subset(subset) for subset in apart},
        "questions": {question.key: _agreement(question.figures) for question in questions},
        "pairs": [
            {"annotators": [names[pair.first], names[pair.second]], "n": pair.cohen.n}
            | {"observed": pair.observed, "confusion": pair.confusion}
            | _figures({"cohen": pair.cohen, "weighted_kappa": pair.weighted_kappa})
            for pair in found.pairs
        ],
    }


def _subset(subset: Subset) -> dict[str, Any]:
    return _agreement(subset.figures, masi=subset.masi)


def _agreement(agreement: AgreementSummary, **more: Figure | None) -> dict[str, Any]:
    figures = {name: getattr(agreement, name) for name in SCALE_MEASURES} | more
    return {"n": agreement.n} | _figures(figures) | {"confusion": agreement.confusion}


def _figures(candidates: dict[str, Figure | None]) -> dict[str, Any]:
    figures = {name: figure for name, figure in candidates.items() if figure}
    details = {
        name: {
            "n": figure.n,
            "low": figure.low,
            "high": figure.high,
            "reason": figure.reason or None,
        }
        for name, figure in figures.items()
    }
    return {**{name: figure.value for name, figure in figures.items()}, "details": details}
