"""The live run's scores, in summary and in detail; retraining; and the history of runs."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotator.core.jobs.models import UNFINISHED, Job, Status
from annotator.core.pages.paging import page_of
from annotator.core.requests import takes
from annotator.learning.models import Run
from annotator.learning.outside.votes import ready_models
from annotator.learning.predictions.staleness import live_run
from annotator.learning.runs.requesting import (
    KEPT_RUNS,
    cancel_run,
    request_run,
    restore_run,
    run_jobs,
    usable_systems,
)
from annotator.learning.sections.history import history_chart, history_table, past_runs
from annotator.learning.sections.models import model_reach
from annotator.learning.sections.rules import rules_section
from annotator.learning.sections.scores import scores_section
from annotator.learning.sections.summary import summaries
from annotator.projects.access import done, requires
from annotator.projects.models import Annotator, Project, Role


@requires(Role.ADMIN)
@require_safe
@takes()
def scores(request: HttpRequest, member: Annotator) -> HttpResponse:
    context = _retraining(member.project)
    if run := live_run(member.project):
        context |= {"run": run, "summaries": summaries(run)}
        context["has_outside_models"] = bool(ready_models(member.project))
    return render(request, "learning/scores.html", context)


@requires(Role.ADMIN)
@require_safe
@takes()
def details(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    context: dict[str, Any] = {}
    if run := live_run(project):
        context |= _run_context(run) | {"history": history_chart(project)}
        context["reach"] = {
            group: model_reach(project, it) for group, it in run.report.groups.items()
        }
    return render(request, "learning/details.html", context)


@requires(Role.ADMIN)
@require_safe
@takes("page")
def history(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    page = page_of(request, past_runs(project))
    context = _retraining(project) | {
        "page": page,
        "table": history_table(list(page)),
        "chart": history_chart(project),
        "kept": KEPT_RUNS,
    }
    return render(request, "learning/runs.html", context)


@requires(Role.ADMIN)
@require_safe
@takes()
def one_run(request: HttpRequest, member: Annotator, run_id: int) -> HttpResponse:
    return render(request, "learning/run.html", _run_context(_find_run(member, run_id)))


@requires(Role.ADMIN)
@require_POST
def retrain(request: HttpRequest, member: Annotator) -> HttpResponse:
    request_run(member.project, member.name, forced=request.POST.get("model", ""))
    return redirect("learning:scores", member.project.slug)


@requires(Role.ADMIN)
@require_POST
def cancel(request: HttpRequest, member: Annotator) -> HttpResponse:
    cancel_run(member.project, member)
    return done(request, "learning:scores", "The run is cancelled.")


@requires(Role.ADMIN)
@require_POST
def restore(request: HttpRequest, member: Annotator, run_id: int) -> HttpResponse:
    restore_run(_find_run(member, run_id), member)
    return done(request, "learning:runs", f"Run {run_id} is live again, until the next run ends.")


def _find_run(member: Annotator, run_id: int) -> Run:
    return get_object_or_404(member.project.runs.exclude(finished_at=None), pk=run_id)


def _run_context(run: Run) -> dict[str, Any]:
    return {"run": run, "scores": scores_section(run), "rules": rules_section(run)}


def _retraining(project: Project) -> dict[str, Any]:
    return {"job": _shown_job(project), "systems": usable_systems(project)}


def _shown_job(project: Project) -> Job | None:
    """The run in hand, or else the last one if it failed."""
    jobs = run_jobs(project).order_by("id")
    job = jobs.filter(status__in=UNFINISHED).first() or jobs.last()
    return job if job and job.status not in (Status.DONE, Status.CANCELLED) else None
