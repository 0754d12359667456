from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from annotator.learning.predictions.staleness import live_run
from annotator.projects.access import requires
from annotator.projects.creating import free_slug
from annotator.projects.forms import Line, refusals_on
from annotator.projects.models import Annotator, Role
from annotator.setup.next_study import create_like, model_notice
from ml.scheme_file import NAME_LENGTH


class NextStudyForm(forms.Form):
    title = Line(label="Title of the new project", max_length=NAME_LENGTH)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def next_study(request: HttpRequest, member: Annotator) -> HttpResponse:
    other, form = member.project, NextStudyForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            title = form.cleaned_data["title"]
            project = create_like(free_slug(title), other, member.user, title)
            messages.success(request, model_notice(project, other))
            return redirect("files:files", project.slug)
    return render(request, "setup/next_study.html", {"form": form, "run": live_run(other)})
