from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST

from annotator.core.pages.paging import page_of
from annotator.labelling.models import Flag
from annotator.projects.access import done, requires
from annotator.projects.models import Annotator, Role
from annotator.setup.forms import ReplyForm
from annotator.setup.notes import mark_seen, reply_to, unseen_replies, visible_flags
from annotator.setup.views.editing import editing


@requires(Role.ANNOTATOR)
@require_GET
def notes(request: HttpRequest, member: Annotator) -> HttpResponse:
    flags = visible_flags(member).select_related("post", "annotator", "reviewer")
    lists = {
        "waiting": flags.filter(reply="").order_by("id"),
        "answered": flags.exclude(reply="").order_by("-replied_at", "-id"),
    }
    counts = {name: rows.count() for name, rows in lists.items()}
    state = request.GET.get("state", "")
    if state not in lists:
        has_news = unseen_replies(member).exists() or (counts["answered"] and not counts["waiting"])
        state = "answered" if has_news else "waiting"
    page = page_of(request, lists[state], 20)
    mark_seen(member, page)
    context = {
        "state": state,
        "counts": counts,
        "page": page,
        "rows": [(flag, _reply_form(flag)) for flag in page],
    }
    return render(request, "setup/notes.html", context)


@requires(Role.REVIEWER)
@require_POST
def reply(request: HttpRequest, member: Annotator, flag_id: int) -> HttpResponse:
    project = member.project
    with editing(request, project) as data:
        flag = get_object_or_404(project.flags, pk=flag_id)
        form = _reply_form(flag, data)
        if form.is_valid():
            if form.has_changed():
                reply_to(member, flag, form.cleaned_data["reply"])
            message = f"{flag.annotator.name} will see your reply under Notes."
            return done(request, "setup:notes", message, request.GET)
    context = {"rows": [(flag, form)]}
    return render(request, "setup/notes.html", context, status=400)


def _reply_form(flag: Flag, data: Any = None) -> ReplyForm:
    return ReplyForm(data, initial={"reply": flag.reply}, auto_id=f"%s-{flag.pk}")
