"""The closer looks at the live run: its models, what more labels would do, and its suggestions."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from annotator.core.jobs.models import UNFINISHED
from annotator.core.jobs.sending import cancel
from annotator.core.requests import takes
from annotator.learning.predictions.staleness import live_run
from annotator.learning.runs.analyses import latest_analysis, request_analysis
from annotator.learning.runs.topic_tags import topic_tag_jobs
from annotator.learning.sections.learning import coverage_section, learning_section
from annotator.learning.sections.models import calibration_section, candidates_section, model_reach
from annotator.learning.sections.multilabel import (
    analysis_sections,
    multilabel_report,
    pairs_section,
    values_chart,
)
from annotator.learning.sections.scores import basis_of, in_shown_order, title_of
from annotator.learning.sections.suggestions import suggestions_section
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Project, Role
from annotator.projects.questions import load_codebook
from ml.questions import TAG, TARGET, TOPIC

ACCURACIES = (60, 70, 75, 80, 85, 90, 95, 99)  # percent
USUAL_ACCURACY = 80


@requires(Role.ADMIN)
@require_safe
@takes("kind")
def models(request: HttpRequest, member: Annotator) -> HttpResponse:
    context = _group_context(request, member.project)
    if report := context["report"]:
        context |= {
            "candidates": candidates_section(report),
            "reach": model_reach(member.project, report),
            "calibration": calibration_section(report),
        }
    return render(request, "learning/models.html", context)


@requires(Role.ADMIN)
@require_safe
@takes("kind", "accuracy")
def learning(request: HttpRequest, member: Annotator) -> HttpResponse:
    context = _group_context(request, member.project)
    wanted = next(
        (it for it in ACCURACIES if str(it) == request.GET.get("accuracy")), USUAL_ACCURACY
    )
    if report := context["report"]:
        context |= {
            "learning": learning_section(report),
            "coverage": coverage_section(context["run"], report, wanted / 100),
            "accuracies": ACCURACIES,
            "wanted": wanted,
        }
    return render(request, "learning/learning.html", context)


@requires(Role.ADMIN)
@require_safe
@takes("kind")
def multilabel(request: HttpRequest, member: Annotator) -> HttpResponse:
    project, codebook = member.project, load_codebook(member.project)
    context = _tabs(request, [group for group in (TAG, TARGET, TOPIC) if codebook.asks(group)])
    if group := context["group"]:
        context["pairs"] = pairs_section(project, group)
        if group == TOPIC:
            context["job"] = topic_tag_jobs(project).filter(status__in=UNFINISHED).first()
        if report := multilabel_report(project, group):
            context |= {
                "run": live_run(project),
                "report": report,
                "basis": basis_of(report),
                "candidates": candidates_section(report),
                "values_chart": values_chart(report),
                "analyses": analysis_sections(project, group),
            }
    return render(request, "learning/multilabel.html", context)


@requires(Role.ADMIN)
@require_POST
def analyse(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    analysis, group = request.POST.get("analysis", ""), request.POST.get("kind", "")
    if "stop" not in request.POST:
        request_analysis(project, analysis, group)
    elif job := latest_analysis(project, analysis, group).job:
        cancel(project.jobs.filter(pk=job.pk))
    address = reverse("learning:multilabel", args=[project.slug])
    return redirect(f"{address}?kind={group}#{analysis}")


@requires(Role.ADMIN)
@require_safe
@takes()
def suggestions(request: HttpRequest, member: Annotator) -> HttpResponse:
    context = {"found": suggestions_section(member.project)}
    return render(request, "learning/suggestions.html", context)


def _group_context(request: HttpRequest, project: Project) -> dict[str, Any]:
    run = live_run(project)
    reports = run.report.groups if run else {}
    context = _tabs(request, in_shown_order(reports))
    report = reports.get(context["group"])
    return context | {"run": run, "report": report, "basis": report and basis_of(report)}


def _tabs(request: HttpRequest, groups: list[str]) -> dict[str, Any]:
    """The group that `?kind=` names, or else the first."""
    group = request.GET["kind"] if request.GET.get("kind") in groups else next(iter(groups), "")
    return {"group": group, "groups": {it: title_of(it) for it in groups}}
