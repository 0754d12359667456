"""How much more to label, and which posts to draw more often."""

from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from annotator.labelling.favours import current_favour
from annotator.projects.access import done, requires
from annotator.projects.forms import refusals_on
from annotator.projects.models import Annotator, Role
from annotator.results import oversampling, unanswered
from annotator.results.forms.estimates import OversamplingForm, PlanForm
from annotator.results.sections.planning import hour_sentence, main_plan_sentence, plan_sentence
from annotator.results.study import load_pace, load_study
from annotator.results.views.results import explaining
from ml.analyses.plans import groups_in_focus
from ml.requests import Scope


@requires(Role.ADMIN)
@require_safe
def show(request: HttpRequest, member: Annotator) -> HttpResponse:
    return _page(request, member, OversamplingForm(member, QueryDict()))


@requires(Role.ADMIN)
@require_safe
def summary(request: HttpRequest, member: Annotator) -> HttpResponse:
    """A paragraph that the overview fetches once it is shown."""
    sentence = main_plan_sentence(load_study(member.project), Scope())
    return render(request, "results/plan_summary.html", {"sentence": sentence})


@requires(Role.ADMIN)
@require_POST
def oversample(request: HttpRequest, member: Annotator) -> HttpResponse:
    form = OversamplingForm(member, request.POST)
    if form.is_valid():
        with refusals_on(form):
            summary = oversampling.oversample(member.project, member, form.request())
            return done(request, "results:plan", f"{summary}.")
    return _page(request, member, form)


@requires(Role.ADMIN)
@require_POST
def ask_again(request: HttpRequest, member: Annotator) -> HttpResponse:
    return done(request, "results:results", f"{unanswered.ask_again(member)}.")


def _page(request: HttpRequest, member: Annotator, favouring: OversamplingForm) -> HttpResponse:
    project, form = member.project, PlanForm.read(member, request.GET)
    with explaining(project, form) as context:
        context |= {"favouring": favouring, "favoured": current_favour(project)}
        context["sample_yield"] = load_pace(project).sample_yield
        if form.is_valid():
            asked = form.request()
            study = load_study(project)
            focus = study.codebook.focus
            if focus and groups_in_focus(study, project.focus_by, study.evidence(focus.key)):
                asked = asked.model_copy(update={"by": project.focus_by})
            if plans := study.plan(asked).plans:
                main = next((it for it in plans if it.question == focus), plans[0])
                context |= {"plans": plans, "sentence": plan_sentence(main, asked.margin, asked)}
                context["hour"] = hour_sentence(main)
    return render(request, "results/plan.html", context)
