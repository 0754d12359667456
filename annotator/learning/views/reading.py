"""The encoding panel, which the Scores page includes and which then polls for itself."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from annotator.learning.reading.encoding import pause_encoding, read_every_post, resume_encoding
from annotator.learning.templatetags.encoding import panel_context
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role


@requires(Role.ADMIN)
@require_safe
def panel(request: HttpRequest, member: Annotator) -> HttpResponse:
    return render(request, "learning/encoding.html", panel_context(member.project))


@requires(Role.ADMIN)
@require_POST
def pause(request: HttpRequest, member: Annotator) -> HttpResponse:
    pause_encoding(member.project, member)
    return redirect("learning:scores", member.project.slug)


@requires(Role.ADMIN)
@require_POST
def resume(request: HttpRequest, member: Annotator) -> HttpResponse:
    resume_encoding(member.project, member)
    return redirect("learning:scores", member.project.slug)


@requires(Role.ADMIN)
@require_POST
def every_post(request: HttpRequest, member: Annotator) -> HttpResponse:
    read_every_post(member, wanted="stop" not in request.POST)
    return redirect("learning:scores", member.project.slug)
