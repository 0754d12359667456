from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from annotator.pages.paging import page_of
from annotator.projects.access import requires
from annotator.projects.forms import cleaned
from annotator.projects.models import Annotator, Role
from annotator.study.forms import REPLY_LENGTH, ReplyForm
from annotator.study.notes import mark_seen, reply_to, unseen_replies, visible_flags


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
        "member": member,
        "project": member.project,
        "state": state,
        "counts": counts,
        "page": page,
        "reply_length": REPLY_LENGTH,
    }
    return render(request, "study/notes.html", context)


@requires(Role.REVIEWER)
@require_POST
def reply(request: HttpRequest, member: Annotator, flag_id: int) -> HttpResponse:
    flag = get_object_or_404(member.project.flags, pk=flag_id)
    reply_to(member, flag, cleaned(ReplyForm(request.POST))["reply"])
    messages.success(request, f"{flag.annotator.name} will see your reply under Notes.")
    return redirect(reverse("study:notes", args=[member.project.slug], query=request.GET))
