"""The tests that papers report: differences between groups, and regressions."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role
from annotator.results import comparisons
from annotator.results.forms import OutcomeForm
from annotator.results.regression import regress
from annotator.results.sections.effects import comparison_table, dividing_table, regression_table
from annotator.results.sections.results import SampleFacts
from annotator.results.shares import ProjectData
from annotator.results.views.results import Context, explaining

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
            chosen, cut = form.cleaned_data, context.setdefault("cut", form.cut())
            question, value = chosen["outcome"]
            data = ProjectData(project, [question], scope=form.scope())
            evidence = data.evidence(question)
            grouping = data.grouping(cut, evidence)
            names = [grouping.groups[it].name for it in grouping.places_of(evidence.rows)]
            context |= {"grouping": grouping, "groups": names[:OFFERED_GROUPS]}
            context["sample"] = SampleFacts.of(evidence)
            # The two groups may have been picked before the column was changed.
            picked = [grouping.find(chosen[name]) for name in ("first", "second")]
            places = [] if None in picked else [place or 0 for place in picked]
            found = comparisons.compare_groups(
                evidence, value, grouping, places, chosen["correction"]
            )
            table = comparison_table(found, value, cut.column, chosen["correction"])
            context["exhibits"] = [table.about(question, data.scope)]
    return context


def regression_context(request: HttpRequest, member: Annotator) -> Context:
    project, form = member.project, OutcomeForm(member, request.GET)
    with explaining(project, form) as context:
        if form.is_valid() and form.outcomes and (chosen := form.cleaned_data)["on"]:
            question, value = chosen["outcome"]
            found = regress(project, question, value, chosen["on"], form.scope(), chosen["dates"])
            context["exhibits"] = [regression_table(found, value).about(question, form.scope())]
    return context


def dividing_context(request: HttpRequest, member: Annotator) -> Context:
    project, form = member.project, OutcomeForm(member, request.GET)
    with explaining(project, form) as context:
        if form.is_valid():
            correction = form.cleaned_data["correction"]
            found = comparisons.dividing_topics(project, form.scope(), correction)
            context["exhibits"] = [dividing_table(found, correction)]
    return context
