"""The study link, its settings and its participants."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.core.pages.paging import page_of, search_words
from annotator.crowd.forms import StudyForm
from annotator.crowd.models import PAID, Use
from annotator.crowd.participants import decide_about, payments_file, work_records
from annotator.crowd.studies import configure_study, set_link, study_link, study_of
from annotator.projects.access import done, requires
from annotator.projects.forms import refusals_on
from annotator.projects.models import Annotator, Role
from annotator.setup.views.editing import editing

OUTCOMES = {
    "resume": "{} can go on, and their work counts. Only new checks can pause them.",
    "change_browser": "The next browser that opens the link with the id of {} takes over.",
    "exclude": "The work of {} is left out, and their posts are back in the queue.",
    "include": "The work of {} counts again.",
}


@requires(Role.ADMIN)
@require_GET
@never_cache
def participants(request: HttpRequest, member: Annotator) -> HttpResponse:
    project, words = member.project, search_words(request)
    study, records = study_of(project), work_records(project)
    listed = [it for it in records if words.lower() in f"{it.name} {it.participant_id}".lower()]
    listed.sort(key=lambda it: not it.awaits_review)
    context = {
        "study": study,
        "link": study_link(study, f"{request.scheme}://{request.get_host()}"),
        "has_checks": project.check_posts.filter(use=Use.CHECK).exists(),
        "count": len(records),
        "paid": sum(it.stage in PAID for it in records),
        "approved": [it.participant_id for it in records if it.approve],
        "page": page_of(request, listed, 50),
        "words": words,
    }
    return render(request, "crowd/participants.html", context)


@requires(Role.ADMIN)
@require_GET
def payments(request: HttpRequest, member: Annotator) -> HttpResponseBase:
    return payments_file(member.project).response()


@requires(Role.ADMIN)
@require_POST
def decide(request: HttpRequest, member: Annotator, participant_id: int) -> HttpResponse:
    participant = get_object_or_404(member.project.participants, annotator=participant_id)
    action = request.POST.get("action", "")
    decide_about(member, participant, action)
    message = OUTCOMES[action].format(participant.annotator.name)
    return done(request, "crowd:participants", message, request.GET)


@requires(Role.ADMIN)
@require_POST
def link(request: HttpRequest, member: Annotator) -> HttpResponse:
    study = set_link(member, "revoke" not in request.POST)
    message = "The study link is ready." if study.token else "The link is revoked."
    return done(request, "crowd:participants", message)


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def settings(request: HttpRequest, member: Annotator) -> HttpResponse:
    with editing(request, member.project) as data:
        form = StudyForm(study_of(member.project), data)
        if form.is_valid():
            with refusals_on(form):
                configure_study(member, **form.cleaned_data)
                return done(request, "crowd:participants", "The study's settings are saved.")
    return render(request, "crowd/settings.html", {"form": form})
