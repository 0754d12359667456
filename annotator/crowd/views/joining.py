"""A participant's pages, from the study link to their code."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.decorators.http import require_http_methods

from annotator.core.errors import Conflict
from annotator.crowd.admission import NoRoom, enter, find_participant, find_study, read_visitor
from annotator.crowd.models import CrowdStudy, ParticipantStage, Use
from annotator.crowd.worklist import open_worklist
from annotator.labelling.cards import codebook_version
from ml.refusal import Refusal

COOKIE = "stanceloop_participant"
COOKIE_LIFE = timedelta(days=60)
NOT_RECOGNISED = "This browser is not in the study."
REOPEN = "Open the study again from the site where you accepted it."


@never_cache
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, study_token: str) -> HttpResponse:
    study = find_study(study_token)
    if study is None:
        return _turn_away(request, "This study link was withdrawn, or is not complete.", 404)
    # It is set with the consent form, so that both halves of a double click carry it.
    cookie = request.COOKIES.get(COOKIE) or secrets.token_urlsafe(32)
    try:
        response = _admit(request, study, cookie)
    except NoRoom as refusal:
        return _end(request, study, "no_room", study.decline_code, str(refusal))
    except Refusal as refusal:
        return _turn_away(request, str(refusal), 409 if isinstance(refusal, Conflict) else 400)
    response.set_cookie(
        COOKIE,
        cookie,
        COOKIE_LIFE,
        path=settings.SESSION_COOKIE_PATH,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _admit(request: HttpRequest, study: CrowdStudy, cookie: str) -> HttpResponse:
    visitor, answer = read_visitor(study, request.GET.dict(), cookie), request.POST.get("consent")
    if enter(study, visitor, consents=answer == "yes"):
        return redirect("crowd:path", study.project.slug)
    if answer == "no":
        return _end(request, study, "declined", study.decline_code)
    return render(request, "crowd/consent.html", {"project": study.project, "study": study})


@never_cache
@ensure_csrf_cookie
@require_http_methods(["GET", "POST"])
def path(request: HttpRequest, slug: str) -> HttpResponse:
    """One address shows whatever step the participant is at."""
    participant = find_participant(slug, request.COOKIES.get(COOKIE, ""))
    if participant is None:
        return _turn_away(request, f"{NOT_RECOGNISED} {REOPEN}", 403)
    project, study = participant.project, participant.study
    if request.method == "POST":
        with open_worklist(participant) as worklist:
            worklist.begin()
        return redirect("crowd:path", slug)
    if not participant.may_work:
        outcome = participant.stage if participant.code else "closed"
        return _end(request, study, outcome, participant.code)
    context = {"project": project, "study": study, "member": participant.annotator}
    if participant.stage == ParticipantStage.GUIDELINES:
        uses = list(project.check_posts.filter(is_outdated=False).values_list("use", flat=True))
        counts = {"practice": uses.count(Use.PRACTICE), "checks": uses.count(Use.CHECK)}
        return render(request, "crowd/guidelines.html", context | counts)
    return render(request, "crowd/label.html", context | {"codebook": codebook_version(project)})


def _end(
    request: HttpRequest, study: CrowdStudy, outcome: str, code: str, refusal: str = ""
) -> HttpResponse:
    context = {"project": study.project, "outcome": outcome, "code": code, "refusal": refusal}
    context["way_back"] = study.way_back(code)
    return render(request, "crowd/end.html", context, status=409 if refusal else 200)


def _turn_away(request: HttpRequest, message: str, status: int) -> HttpResponse:
    return render(request, "crowd/turned_away.html", {"message": message}, status=status)
