"""The outside models, with their scores."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST, require_safe

from annotator.core.requests import takes
from annotator.learning.outside.borrowing import borrowing_notice
from annotator.learning.outside.models import OutsideModel
from annotator.learning.outside.storing import remove_predictions
from annotator.learning.predictions.staleness import live_run
from annotator.learning.sections.outside import outside_section
from annotator.projects.access import done, requires
from annotator.projects.models import Annotator, Role


@requires(Role.ADMIN)
@require_safe
@takes()
def outside(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    context = {"outside": outside_section(project), "run": live_run(project)}
    return render(
        request, "learning/outside.html", context | {"borrowing": borrowing_notice(project)}
    )


@requires(Role.ADMIN)
@require_POST
def remove(request: HttpRequest, member: Annotator, outside_id: int) -> HttpResponse:
    model = get_object_or_404(OutsideModel.objects.ready(member.project), pk=outside_id)
    remove_predictions(model, member)
    return done(request, "learning:outside", f"Removed the predictions of “{model.name}”.")
