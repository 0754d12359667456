from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotator.agreement.charts import figures_chart, questions_chart
from annotator.agreement.disputes import open_disputes
from annotator.agreement.views.disputes import dispute_rows
from annotator.agreement.views.options import chosen_id, group_context, sorted_page
from annotator.core.requests import takes
from annotator.labelling.history import load_answers
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role
from ml.agreement.groups import GroupAgreement, group_agreement
from ml.agreement.questions import (
    UNRANKED,
    QuestionAgreement,
    lowest_first,
    lowest_ranks,
    measure_questions,
    shared_questions,
)
from ml.agreement.summary import Matrix, PairAgreement
from ml.answers import Answers

PREVIEW = 10


@dataclass(frozen=True)
class Confusion:
    """A matrix with its headings. Without names, it is over all pairs."""

    values: tuple[str, ...]
    counts: Matrix
    down: str = ""
    across: str = ""

    @property
    def rows(self) -> list[tuple[str, list[int]]]:
        return list(zip(self.values, self.counts, strict=True))


@requires(Role.REVIEWER)
@require_safe
@takes("kind")
def dashboard(request: HttpRequest, member: Annotator) -> HttpResponse:
    answers = load_answers(member.project)
    context, found = _agreement_context(request, answers)
    if found:
        pair_rows = _pair_rows(found, found.pairs[:PREVIEW], answers.annotators)
        ids = [] if context["is_single"] else shared_questions(answers, found.group)
        top_questions = measure_questions(answers, found.group, ids[:PREVIEW]) if ids else []
        disputes = open_disputes(member.project)
        context |= {
            "chart": figures_chart(found),
            "is_of_pilot": answers.has_only_pilots,
            "questions": _question_rows(found, top_questions),
            "question_count": len(ids),
            "questions_chart": questions_chart(found, top_questions),
            "pairs": pair_rows,
            "confusion": pair_rows[0][1]
            if len(pair_rows) == 1
            else Confusion(found.values, found.overall.confusion),
            "dispute_count": len(disputes),
            "disputes": dispute_rows(member.project, disputes[: PREVIEW // 2]),
        }
    return render(request, "agreement/dashboard.html", context)


@requires(Role.REVIEWER)
@require_safe
@takes("kind", "order", "page")
def questions(request: HttpRequest, member: Annotator) -> HttpResponse:
    answers = load_answers(member.project)
    context, found = _agreement_context(request, answers)
    if found:
        group = found.group
        ranks = cache(lambda: lowest_ranks(answers, group, found.measure))
        orders = {
            "most answered": None,
            "lowest agreement": lambda pk: ranks().get(pk, UNRANKED),
            "name": answers.keys.get,
        }
        context |= sorted_page(request, shared_questions(answers, group), orders)
        shown = measure_questions(answers, group, list(context["page"]))
        context["questions"] = _question_rows(found, shown)
    return render(request, "agreement/questions.html", context)


@requires(Role.REVIEWER)
@require_safe
@takes("kind", "annotator", "order", "page")
def pairs(request: HttpRequest, member: Annotator) -> HttpResponse:
    answers = load_answers(member.project)
    context, found = _agreement_context(request, answers)
    if found:
        names, who = answers.annotators, chosen_id(request, "annotator")
        rows = [p for p in found.pairs if who not in names or who in (p.first, p.second)]
        orders = {"most shared": None, "lowest agreement": lambda row: lowest_first(row.cohen)}
        context |= sorted_page(request, rows, orders)
        context |= {"pairs": _pair_rows(found, context["page"], names), "who": names.get(who or 0)}
    return render(request, "agreement/pairs.html", context)


def _agreement_context(
    request: HttpRequest, answers: Answers
) -> tuple[dict[str, Any], GroupAgreement | None]:
    context = group_context(request, answers)
    found = group_agreement(answers, context["group"]) if context["group"] else None
    return context | {"found": found, "measure": found and found.measures[found.measure]}, found


def _question_rows(
    found: GroupAgreement, shown: Iterable[QuestionAgreement]
) -> list[tuple[QuestionAgreement, Confusion]]:
    return [(each, Confusion(found.values, each.figures.confusion)) for each in shown]


def _pair_rows(
    found: GroupAgreement, shown: Iterable[PairAgreement], names: Mapping[int, str]
) -> list[tuple[PairAgreement, Confusion]]:
    return [
        (pair, Confusion(found.values, pair.confusion, names[pair.first], names[pair.second]))
        for pair in shown
    ]
