"""The encoding panel, which the score dashboard includes and which then polls for itself."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role
from annotator.training.encoding import pause_encoding, resume_encoding
from annotator.training.templatetags.encoding import panel_context


@requires(Role.ADMIN)
@require_safe
def panel(request: HttpRequest, member: Annotator) -> HttpResponse:
    return render(request, "training/encoding.html", panel_context(member.project))


@requires(Role.ADMIN)
@require_POST
def pause(request: HttpRequest, member: Annotator) -> HttpResponse:
    pause_encoding(member.project, member)
    return redirect("training:scores", member.project.slug)


@requires(Role.ADMIN)
@require_POST
def resume(request: HttpRequest, member: Annotator) -> HttpResponse:
    resume_encoding(member.project, member)
    return redirect("training:scores", member.project.slug)
