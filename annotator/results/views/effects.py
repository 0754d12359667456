"""The tests that papers report: differences between groups, and regressions."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role
from annotator.results.forms import OutcomeForm
from annotator.results.sections.effects import comparison_table, dividing_table, regression_table
from annotator.results.sections.results import SampleFacts
from annotator.results.study import load_study
from annotator.results.views.results import Context, explaining
from ml.analyses.shares import cut
from ml.requests import CompareRequest, DividingRequest, RegressRequest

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
def dividing_topics(request: HttpRequest, member: Annotator) -> HttpResponse:
    return render(request, "results/dividing_topics.html", dividing_context(request, member))


def compare_context(request: HttpRequest, member: Annotator) -> Context:
    project, form = member.project, OutcomeForm(member, request.GET)
    with explaining(project, form) as context:
        if form.is_valid() and form.column_name() and form.outcomes:
            chosen, column, how = form.cleaned_data, form.column_name(), form.cutting()
            context["cut"] = {"column": column, **dict(how)}
            (question, value), study, scope = chosen["outcome"], load_study(project), form.scope()
            evidence = study.evidence(question.key, scope)
            grouping = cut(study, column, how, evidence)
            names = [grouping.groups[it].name for it in grouping.places_of(evidence.rows)]
            context |= {"grouping": grouping, "groups": names[:OFFERED_GROUPS]}
            context["sample"] = SampleFacts.of(evidence)
            # The two groups may have been picked before the column was changed.
            picked = chosen["first"], chosen["second"]
            asked = CompareRequest(
                **dict(scope),
                **dict(how),
                question=question.key,
                value=value,
                by=column,
                groups=() if None in map(grouping.find, picked) else picked,
                correction=chosen["correction"],
            )
            table = comparison_table(study.compare(asked).pairs, value, column, asked.correction)
            context["exhibits"] = [table.about(evidence.question, scope)]
    return context


def regression_context(request: HttpRequest, member: Annotator) -> Context:
    project, form = member.project, OutcomeForm(member, request.GET)
    with explaining(project, form) as context:
        if form.is_valid() and form.outcomes and (chosen := form.cleaned_data)["on"]:
            question, value = chosen["outcome"]
            asked = RegressRequest(
                **dict(form.scope()),
                question=question.key,
                value=value,
                on=chosen["on"],
                dates=chosen["dates"],
            )
            found = load_study(project).regress(asked)
            context["exhibits"] = [regression_table(found, value).about(found.question, asked)]
    return context


def dividing_context(request: HttpRequest, member: Annotator) -> Context:
    project, form = member.project, OutcomeForm(member, request.GET)
    with explaining(project, form) as context:
        if form.is_valid():
            correction = form.cleaned_data["correction"]
            asked = DividingRequest(**dict(form.scope()), correction=correction)
            found = load_study(project).dividing_topics(asked).pairs
            context["exhibits"] = [dividing_table(found, correction)]
    return context
