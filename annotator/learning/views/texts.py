"""Trying the live run on texts that are not in the corpus."""

import re
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_safe

from annotator.labelling.cards import Piece, split_text
from annotator.labelling.questions import PostQuestion
from annotator.learning.predictions.staleness import live_run
from annotator.learning.predictions.texts import MOST_TEXTS, predict_texts, request_texts
from annotator.learning.sections.scores import in_shown_order
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Question, Role
from ml.data import is_outweighed
from ml.questions import group_of, kind_of, name_of
from ml.refusal import Refusal


@dataclass(frozen=True)
class Tried:
    pieces: list[Piece]
    answers: list[dict[str, Any]]  # as the job gives them


@requires(Role.ADMIN)
@require_http_methods(["GET", "HEAD", "POST"])
def try_text(request: HttpRequest, member: Annotator) -> HttpResponse:
    if request.method != "POST":
        return _render(request, member, {})
    typed = request.POST.get("texts", "").replace("\r\n", "\n")
    texts = [text.strip() for text in re.split(r"\n\s*\n", typed) if text.strip()]
    try:
        job = request_texts(member.project, texts)
    except Refusal as refusal:
        return _render(request, member, {"typed": typed, "error": str(refusal)}, status=400)
    return redirect("learning:tried_text", member.project.slug, job.pk)


@requires(Role.ADMIN)
@require_safe
def tried_text(request: HttpRequest, member: Annotator, job_id: int) -> HttpResponse:
    job = get_object_or_404(member.project.jobs, kind=predict_texts.name, pk=job_id)
    tried = [_tried(it["text"], it["answers"]) for it in (job.result or {}).get("texts", [])]
    typed = "\n\n".join(job.arguments["texts"])
    return _render(request, member, {"job": job, "tried": tried, "typed": typed})


def _tried(text: str, answers: list[dict[str, Any]]) -> Tried:
    asked = [
        PostQuestion(Question(kind=kind_of(key), name=name_of(key)), [], answer["spans"])
        for answer in answers
        for key in [answer["question"]]
    ]
    groups = in_shown_order(group_of(answer["question"]) for answer in answers)
    ordered = sorted(answers, key=lambda answer: groups.index(group_of(answer["question"])))
    for it in ordered:
        odds = it["probability"], it["probabilities"].values(), it["before_ilp"]
        it["is_outweighed"] = is_outweighed(*odds)
    return Tried(split_text(text, asked), ordered)


def _render(
    request: HttpRequest, member: Annotator, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    context |= {"run": live_run(member.project), "most": MOST_TEXTS}
    return render(request, "learning/try_text.html", context, status=status)
