from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.core.pages.paging import page_of, search_words
from annotator.projects.access import done, requires
from annotator.projects.forms import cleaned, refusals_on
from annotator.projects.log import search_log
from annotator.projects.models import Annotator, Role
from annotator.setup.choices import set_stance_gate
from annotator.setup.configuration import change_settings, set_guidelines
from annotator.setup.deletion import count_contents, delete_project
from annotator.setup.focus import set_focus
from annotator.setup.forms import GuidelinesForm, MinPostsForm, SettingsForm
from annotator.setup.views.versions import asks_meaning, editing_codebook
from ml.readers.presets import default_preset
from ml.refusal import Refusal


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
@asks_meaning
def settings(request: HttpRequest, member: Annotator) -> HttpResponse:
    with editing_codebook(request, member) as data:
        form = SettingsForm(member.project, data)
        if form.is_valid():
            with refusals_on(form), transaction.atomic():
                set_focus(member, form.wanted_focus())
                change_settings(member, **form.settings())
                set_stance_gate(member, form.cleaned_data["only_if"])
                return done(request, "setup:settings", "The settings are saved.")
            member.project.refresh_from_db()  # the refusal took back what was changed
    return render(request, "setup/settings.html", {"form": form})


@requires(Role.ADMIN)
@require_POST
def min_posts(request: HttpRequest, member: Annotator) -> HttpResponse:
    change_settings(member, **cleaned(MinPostsForm(request.POST)))
    message = f"The fewest posts for a topic is now {member.project.min_posts:,}."
    return done(request, "setup:overview", message)


@requires(Role.ADMIN)
@require_POST
def language(request: HttpRequest, member: Annotator) -> HttpResponse:
    change_settings(member, language=request.POST.get("language", ""))
    message = f"The project's language is now {member.project.language_name}."
    return done(request, "setup:overview", message)


@requires(Role.ADMIN)
@require_POST
def default_models(request: HttpRequest, member: Annotator) -> HttpResponse:
    change_settings(member, model_preset=default_preset(), reads_in_eight_bits=True)
    message = "The posts will be read again. The current model answers until the new one is ready."
    return done(request, "learning:scores", message)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
@asks_meaning
def guidelines(request: HttpRequest, member: Annotator) -> HttpResponse:
    with editing_codebook(request, member) as data:
        form = GuidelinesForm(data, initial={"guidelines": member.project.guidelines})
        if form.is_valid() and "preview" not in data:
            set_guidelines(member, form.cleaned_data["guidelines"])
            return done(request, "setup:guidelines", "The guidelines are saved.")
    text = form.cleaned_data["guidelines"] if form.is_valid() else member.project.guidelines
    return render(request, "setup/guidelines.html", {"form": form, "text": text})


@requires(Role.ADMIN)
@require_GET
def log(request: HttpRequest, member: Annotator) -> HttpResponse:
    words = search_words(request)
    page = page_of(request, search_log(member.project, words), 50)
    return render(request, "setup/log.html", {"page": page, "words": words})


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def delete(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    if request.method == "POST":
        try:
            delete_project(member, request.POST.get("name", ""))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, f"“{project.title}” is deleted.")
            return redirect("projects:list")
    return render(request, "setup/delete.html", {"contents": count_contents(project)})
