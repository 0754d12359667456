from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods

from annotator.projects.access import done, requires
from annotator.projects.forms import refusals_on
from annotator.projects.models import Annotator, Role
from annotator.setup.choice_forms import ChoiceForm
from annotator.setup.choices import add_choice, edit_choice
from annotator.setup.views.versions import asks_meaning, editing_codebook
from ml.questions import CHOICE


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
@asks_meaning
def choice(request: HttpRequest, member: Annotator, choice_id: int | None = None) -> HttpResponse:
    project, found = member.project, None
    with editing_codebook(request, member) as data:
        if choice_id is not None:
            found = get_object_or_404(project.questions, kind=CHOICE, pk=choice_id)
        form = ChoiceForm(project, found, data)
        if form.is_valid():
            with refusals_on(form):
                name = form.cleaned_data["name"]
                if found:
                    edit_choice(member, found, form.description(), form.renamed(), form.rescored())
                else:
                    add_choice(member, form.description())
                return done(request, "setup:questions", f"The choice “{name}” is saved.")
    return render(request, "setup/choice.html", {"form": form, "is_new": found is None})
