"""How much more to label, and which posts to draw more often."""

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from annotator.projects.access import done, requires
from annotator.projects.forms import refusals_on
from annotator.projects.models import Annotator, Role
from annotator.results import oversampling
from annotator.results.forms import OversamplingForm, PlanForm
from annotator.results.planning import plan, sample_yield
from annotator.results.sections.planning import main_plan_sentence, plan_sentence
from annotator.results.shares import ProjectData, common_questions
from annotator.results.views.results import explaining


@requires(Role.ADMIN)
@require_safe
def show(request: HttpRequest, member: Annotator) -> HttpResponse:
    return _page(request, member, OversamplingForm(member, QueryDict()))


@requires(Role.ADMIN)
@require_safe
def summary(request: HttpRequest, member: Annotator) -> HttpResponse:
    """A paragraph that the overview fetches once it is shown."""
    data = ProjectData(member.project, common_questions(member.project)[:1])
    return render(request, "results/plan_summary.html", {"sentence": main_plan_sentence(data)})


@requires(Role.ADMIN)
@require_POST
def oversample(request: HttpRequest, member: Annotator) -> HttpResponse:
    form = OversamplingForm(member, request.POST)
    if form.is_valid():
        with refusals_on(form):
            chosen = form.cleaned_data
            cut = form.cut() if chosen["column"] else None
            factor = chosen["factor"] or oversampling.USUAL_FACTOR
            summary = oversampling.oversample(member.project, member, cut, chosen["group"], factor)
            return done(request, "results:plan", f"{summary}.")
    return _page(request, member, form)


def _page(request: HttpRequest, member: Annotator, favouring: OversamplingForm) -> HttpResponse:
    project, form = member.project, PlanForm(member, request.GET)
    with explaining(project, form) as context:
        context |= {"favouring": favouring, "favoured": oversampling.current_oversampling(project)}
        context["sample_yield"] = sample_yield(project)
        if form.is_valid() and (plans := plan(project, form.cleaned_data["margin"], form.scope())):
            context |= {
                "plans": plans,
                "sentence": plan_sentence(plans[0], form.cleaned_data["margin"]),
            }
    return render(request, "results/plan.html", context)
