from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from annotator.agreement.effort import project_pace
from annotator.agreement.exclusion import set_excluded
from annotator.agreement.quality import annotator_quality
from annotator.agreement.views.options import group_context, sorted_page
from annotator.core.requests import takes
from annotator.labelling.history import load_answers
from annotator.projects.access import done, requires
from annotator.projects.models import IMPORTED, Annotator, Role
from ml.agreement.questions import lowest_first

ORDERS = {
    "most posts": lambda row: -row.effort.posts,
    "lowest agreement": lambda row: lowest_first(row.with_others),
    "least reliable": lambda row: lowest_first(row.reliability),
    "most rushed": lambda row: -row.effort.rushed / max(row.effort.timed, 1),
    "excluded first": lambda row: not row.annotator.is_excluded,
    "name": None,
}


@requires(Role.REVIEWER)
@require_safe
@takes("kind", "order", "page")
def annotators(request: HttpRequest, member: Annotator) -> HttpResponse:
    context = group_context(request, load_answers(member.project))
    rows = annotator_quality(member.project, context["group"]) if context["group"] else []
    context |= sorted_page(request, rows, ORDERS) | {"pace": project_pace(member.project)}
    return render(request, "agreement/annotators.html", context)


@requires(Role.ADMIN)
@require_POST
def exclusion(request: HttpRequest, member: Annotator, annotator_id: int) -> HttpResponse:
    person = get_object_or_404(member.project.annotators.exclude(name=IMPORTED), pk=annotator_id)
    is_excluded = "exclude" in request.POST
    set_excluded(member, person, is_excluded)
    change = "is left out of" if is_excluded else "counts again in"
    message = f"The work of {person.name} {change} the consensus, and the next run's training."
    return done(request, "agreement:annotators", message, request.GET)
