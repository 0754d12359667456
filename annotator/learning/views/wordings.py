"""Trying a draft of a question's sentences."""

import json
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_http_methods, require_safe

from annotator.core.pages.merging import SEEN
from annotator.core.requests import build
from annotator.learning import wordings
from annotator.learning.wordings import TriedWordings, WordingRequest
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Project, Role
from ml.questions import CHOICE, STANCE, kind_of, name_of
from ml.refusal import Refusal


@requires(Role.ADMIN)
@require_http_methods(["GET", "HEAD", "POST"])
def try_wording(request: HttpRequest, member: Annotator) -> HttpResponse:
    project, sent = member.project, request.POST
    name = sent.get("question") or request.GET.get("question")
    asked: dict[str, Any] = {"question": name or wordings.worded_questions(project)[0].key}
    if request.method != "POST":
        return _render(request, project, asked)
    for which in ("first", "second"):
        own = (it for it in sent if it.startswith(f"{which}:"))
        asked[which] = {it.removeprefix(f"{which}:"): sent[it] for it in own}
    asked["second"] = {value: it for value, it in asked["second"].items() if str(it).strip()}
    try:
        job = wordings.request_wordings(project, build(WordingRequest, asked))
    except Refusal as refusal:
        return _render(request, project, asked, 400, error=str(refusal))
    return redirect("learning:tried_wording", project.slug, job.pk)


@requires(Role.ADMIN)
@require_safe
def tried_wording(request: HttpRequest, member: Annotator, wording_id: int) -> HttpResponse:
    project = member.project
    job = get_object_or_404(project.jobs, kind=wordings.try_wordings.name, pk=wording_id)
    shown = _shown(project, TriedWordings(**job.result)) if job.result else {}
    return _render(request, project, job.arguments, job=job, **shown)


def _shown(project: Project, tried: TriedWordings) -> dict[str, Any]:
    values = [value for it in tried.wordings for value in it.values]
    posts = project.posts.in_bulk({it.post for own in values for it in own.most + own.least})

    def ends(own: wordings.TriedValue) -> list[tuple[str, list[Any]]]:
        return [
            (title, [(it, posts[it.post]) for it in ranked if it.post in posts])
            for title, ranked in (("Most like it", own.most), ("Least like it", own.least))
        ]

    return {
        "tried": tried,
        "verdict": wordings.verdict(tried),
        "wordings": [(it, _keeping(project, tried.question, it)) for it in tried.wordings],
        "values": {
            value: [(own, ends(own)) for own in values if own.value == value]
            for value in dict.fromkeys(it.value for it in values)
        },
    }


def _keeping(project: Project, key: str, wording: wordings.Wording) -> dict[str, Any]:
    """What to send to the form that edits the question. It leaves alone what it has not `SEEN`."""
    question, tried = (
        wordings.find_worded(project, key),
        {it.value: it.sentence for it in wording.values},
    )
    if key == STANCE:
        address = reverse("setup:settings", args=[project.slug])
        fields = {f"side_{it}": (project.sides.get(it, ""), new) for it, new in tried.items()}
    else:
        row = project.questions.get(kind=kind_of(question.key), name=name_of(question.key))
        if row.kind == CHOICE:
            address = reverse("setup:choice", args=[project.slug, row.pk])
            stored = question.sentences
            fields = {f"sentence:{it}": (stored[it], tried[it]) for it in stored if it in tried}
        else:
            address = reverse("setup:questions", args=[project.slug])
            fields = {f"description-{row.pk}": (row.description, tried[wordings.YES])}
    changed = {name: new for name, (old, new) in fields.items() if old != new}
    seen = json.dumps({name: fields[name][0] for name in changed})
    return {
        "address": address,
        "fields": changed and changed | {SEEN: seen},
        "query": urlencode(changed),
    }


def _render(
    request: HttpRequest, project: Project, asked: dict[str, Any], status: int = 200, **more: Any
) -> HttpResponse:
    question = wordings.find_worded(project, asked["question"])
    first, second = asked.get("first") or {}, asked.get("second") or {}
    context = {
        "questions": wordings.worded_questions(project),
        "question": question,
        "rows": [
            (value, first.get(value, sentence), second.get(value, ""))
            for value, sentence in question.sentences.items()
        ],
    }
    return render(request, "learning/try_wording.html", context | more, status=status)
