"""The codebook's versions, the question that comes before a new one, and recoding."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_GET, require_POST

from annotator.core.requests import build
from annotator.labelling.queue import locked_queue
from annotator.labelling.recoding import awaiting_recoding
from annotator.labelling.versions import list_versions
from annotator.projects.access import done, requires
from annotator.projects.models import Annotator, Role
from annotator.projects.schemes import scheme_text
from annotator.setup import revising
from annotator.setup.round_forms import MEANING, TOUCHED, read_meaning, touched_values
from annotator.setup.views.editing import editing
from ml.refusal import Refusal

Page = Callable[..., HttpResponse]
ALREADY_SAVED = (
    "This change had been saved before, so what you now said of its meaning did nothing. "
    "Under Versions, you can see what was set aside and recode more."
)


@contextmanager
def editing_codebook(request: HttpRequest, admin: Annotator) -> Iterator[Any]:
    """`editing`, in a view that `asks_meaning`."""
    with editing(request, admin.project) as data:
        if data is None:
            yield None
            return
        with revising.revising(admin, read_meaning(data)) as recodings:
            yield data
    if recodings:
        messages.success(request, revising.describe_recodings(recodings))


def asks_meaning(view: Page) -> Page:
    """Where a change may alter answers' meaning, ask, in a form that sends the change again."""

    @wraps(view)
    def asking(request: HttpRequest, member: Annotator, **arguments: Any) -> HttpResponse:
        try:
            before = scheme_text(member.project) if MEANING in request.POST else None
            response = view(request, member, **arguments)
        except Refusal as refusal:
            list(messages.get_messages(request))  # the view may have said that it saved
            member.project.refresh_from_db()
            if not isinstance(refusal, revising.MeaningUnknown):
                raise
            own = (MEANING, "csrfmiddlewaretoken")
            context = {
                "messages": (),
                "unknown": refusal,
                "was_asked": MEANING in request.POST,
                "sent": [
                    (name, value)
                    for name, values in request.POST.lists()
                    for value in values
                    if name not in own and not name.startswith(TOUCHED)
                ],
            }
            return render(request, "setup/meaning.html", context)
        # As when someone goes back to the question, and answers it differently.
        if before and "Location" in response and before == scheme_text(member.project):
            messages.warning(request, ALREADY_SAVED)
        return response

    return asking


@requires(Role.ADMIN)
@require_GET
def versions(request: HttpRequest, member: Annotator) -> HttpResponse:
    context = {
        "versions": list_versions(member.project)[::-1],
        "questions": revising.answered_questions(member.project),
        "waiting": awaiting_recoding(member.project),
    }
    return render(request, "setup/versions.html", context)


@requires(Role.ADMIN)
@require_GET
def scheme_file(request: HttpRequest, member: Annotator) -> HttpResponse:
    disposition = content_disposition_header(True, f"{member.project.slug}.toml")
    headers = {"Content-Disposition": disposition}
    return HttpResponse(scheme_text(member.project), "application/toml", headers=headers)


@requires(Role.ADMIN)
@require_POST
def recode(request: HttpRequest, member: Annotator) -> HttpResponse:
    if not (touched := touched_values(request.POST)):
        raise Refusal("Tick the values whose posts are to be recoded.")
    asked = [
        build(revising.RecodeRequest, {"question": k, "values": v}) for k, v in touched.items()
    ]
    with locked_queue(member.project):
        recodings = [revising.recode(member.project, member, it) for it in asked]
    return done(request, "setup:versions", revising.describe_recodings(recodings))
