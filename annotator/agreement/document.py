"""Agreement as JSON. These names are public."""

from typing import Any

from annotator.agreement.questions import measure_questions, shared_questions
from annotator.agreement.summary import SCALE_MEASURES, GroupAgreement, Subset, project_agreement
from annotator.projects.models import Project
from ml.agreement.summary import AgreementSummary
from ml.figure import Figure
from ml.questions import kind_of, question_key


def annotator_names(project: Project) -> dict[int, str]:
    return dict(project.annotators.values_list("id", "name"))


def agreement_document(project: Project) -> dict[str, Any]:
    names = annotator_names(project)
    return {
        group: _group(project, found, names) for group, found in project_agreement(project).items()
    }


def _group(project: Project, found: GroupAgreement, names: dict[int, str]) -> dict[str, Any]:
    headline, *apart = found.subsets
    questions = measure_questions(project, found.group, shared_questions(project, found.group))
    return _subset(headline) | {
        "values": list(found.values),
        "ordered": found.is_ordered,
        "apart": {subset.name: _subset(subset) for subset in apart},
        "questions": {
            question_key(kind_of(found.group), question.name): _agreement(question.figures)
            for question in questions
        },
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
