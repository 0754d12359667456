"""The tests that papers report: differences between groups, and regressions."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role
from annotator.results.forms.estimates import CompareForm, DividingForm
from annotator.results.forms.regressions import EffectForm, RegressForm
from annotator.results.sections.effects import comparison_table, dividing_table
from annotator.results.sections.regressions import regression_tables
from annotator.results.sections.tables import SampleFacts
from annotator.results.study import load_study
from annotator.results.views.results import Context, explaining
from ml.analyses.regressions import Regression
from ml.analyses.shares import cut
from ml.study import Study

OFFERED_GROUPS = 200


@requires(Role.ADMIN)
@require_safe
def compare(request: HttpRequest, member: Annotator) -> HttpResponse:
    return render(request, "results/compare.html", compare_context(request, member))


@requires(Role.ADMIN)
@require_safe
def regression(request: HttpRequest, member: Annotator) -> HttpResponse:
    return render(request, "results/regression.html", regression_context(request, member))


@requires(Role.ADMIN)
@require_safe
def effect(request: HttpRequest, member: Annotator) -> HttpResponse:
    return render(request, "results/effect.html", effect_context(request, member))


@requires(Role.ADMIN)
@require_safe
def dividing_topics(request: HttpRequest, member: Annotator) -> HttpResponse:
    return render(request, "results/dividing_topics.html", dividing_context(request, member))


def compare_context(request: HttpRequest, member: Annotator, *also: str) -> Context:
    project, form = member.project, CompareForm.read(member, request.GET, *also)
    with explaining(project, form) as context:
        if form.is_valid() and form.column_name() and form.outcomes:
            study, asked = load_study(project), form.request()
            context["cut"] = {"column": asked.by, **dict(form.cutting())}
            evidence = study.evidence(asked.question, asked)
            grouping = cut(study, asked.by, asked, evidence)
            names = [grouping.groups[it].name for it in grouping.places_of(evidence.rows)]
            context |= {"grouping": grouping, "groups": names[:OFFERED_GROUPS]}
            context["sample"] = SampleFacts.of(evidence)
            # The two groups may have been picked before the column was changed.
            if None in map(grouping.find, asked.groups):
                asked = asked.model_copy(update={"groups": ()})
            pairs = study.compare(asked).pairs
            table = comparison_table(pairs, asked.value, asked)
            context["exhibits"] = [table.about(evidence.question)]
    return context


def regression_context(request: HttpRequest, member: Annotator, *also: str) -> Context:
    return _explain(RegressForm.read(member, request.GET, *also), Study.regress)


def effect_context(request: HttpRequest, member: Annotator, *also: str) -> Context:
    return _explain(EffectForm.read(member, request.GET, *also), Study.effect)


def _explain(form: RegressForm | EffectForm, fit: Callable[[Study, Any], Regression]) -> Context:
    with explaining(form.project, form) as context:
        if form.is_valid() and form.outcomes and (asked := form.request()):
            found = context["fit"] = fit(load_study(form.project), asked)
            tables = regression_tables(found, asked)
            context["exhibits"] = [it.about(found.question) for it in tables]
    return context


def dividing_context(request: HttpRequest, member: Annotator, *also: str) -> Context:
    project, form = member.project, DividingForm.read(member, request.GET, *also)
    with explaining(project, form) as context:
        if form.is_valid():
            found = load_study(project).dividing_topics(asked := form.request())
            context["exhibits"] = [dividing_table(found.pairs, asked)]
    return context
