"""The list of rounds, and the page that a team meets over."""

from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.agreement.rounds import (
    Disagreement,
    RoundResult,
    round_result,
    round_results,
    settled_answers,
)
from annotator.core.pages.merging import check_unchanged
from annotator.core.pages.paging import page_of
from annotator.core.requests import takes
from annotator.corpus.models import Post
from annotator.labelling.adjudication import settle
from annotator.labelling.queue import locked_queue
from annotator.labelling.rounds import all_rounds, describe_start, note_pilot_seen, start_round
from annotator.projects.access import done, requires
from annotator.projects.forms import cleaned, refusals_on
from annotator.projects.models import Annotator, Project, Question, Role
from annotator.setup.quoting import add_example, find_example, is_example
from annotator.setup.round_forms import RoundForm, VerdictForm
from annotator.setup.steps import pilot_steps


@dataclass(frozen=True)
class Case:
    post: Post
    question: Question
    givers: list[tuple[str, list[str]]]
    settled: str
    is_example: bool
    is_quoted: bool  # in the guidelines, though perhaps with another answer


@requires(Role.REVIEWER)
@require_GET
def rounds(request: HttpRequest, member: Annotator) -> HttpResponse:
    return render(request, "setup/rounds.html", {"results": round_results(member.project)})


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def new_round(request: HttpRequest, member: Annotator, is_pilot: bool) -> HttpResponse:
    project = member.project
    form = RoundForm(project, is_pilot, request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            started = start_round(project, member, form.request())
            return done(request, "setup:overview", f"{describe_start(started)}.")
    return render(request, "setup/new_round.html", {"form": form, "is_pilot": is_pilot})


@requires(Role.REVIEWER)
@require_GET
@takes("page")
def round_page(request: HttpRequest, member: Annotator, number: int) -> HttpResponse:
    project = member.project
    found = next((it for it in all_rounds(project) if it.number == number), None)
    if found is None:
        raise Http404
    result = round_result(project, found)
    is_running = found.is_pilot and result.is_current
    context: dict[str, Any] = {"result": result, "is_running": is_running}
    if is_running and (result.is_under_way or _is_labelling(member, result)):
        return render(request, "setup/round_under_way.html", context)
    if is_running:
        note_pilot_seen(member)
        context["steps"] = list(pilot_steps(member, result, is_on_page=True))
    if found.is_pilot:
        page = page_of(request, result.disagreements())
        context |= {"page": page, "cases": _cases(project, list(page))}
    return render(request, "setup/round.html", context)


@requires(Role.REVIEWER)
@require_POST
def settle_case(request: HttpRequest, member: Annotator, number: int, post_id: int) -> HttpResponse:
    with locked_queue(member.project):
        post, question, data = _case(request, member, post_id)
        settle(member, post, question.key, data["value"])
    return _back(member, number, post, question, data["page"])


@requires(Role.ADMIN)
@require_POST
def example(request: HttpRequest, member: Annotator, number: int, post_id: int) -> HttpResponse:
    with locked_queue(member.project):
        post, question, data = _case(request, member, post_id)
        add_example(member, post, question, data["reason"])
    return _back(member, number, post, question, data["page"])


def _is_labelling(member: Annotator, pilot: RoundResult) -> bool:
    return any(it.annotator_id == member.pk and it not in pilot.finishers for it in pilot.work)


def _cases(project: Project, shown: list[Disagreement]) -> list[Case]:
    posts = project.posts.in_bulk([it.post_id for it in shown])
    questions = project.questions.in_bulk([it.question_id for it in shown])
    settled, cases = settled_answers(project, posts), []
    for it in shown:
        post, question = posts[it.post_id], questions[it.question_id]
        value = settled.get((post.pk, question.pk), "")
        is_right = is_example(project.guidelines, post, question, value)
        is_quoted = bool(find_example(project.guidelines, post, question))
        cases.append(Case(post, question, list(it.givers.items()), value, is_right, is_quoted))
    return cases


def _case(
    request: HttpRequest, member: Annotator, post_id: int
) -> tuple[Post, Question, dict[str, Any]]:
    post = get_object_or_404(Post.objects.visible(member.project), pk=post_id)
    data = cleaned(VerdictForm(request.POST))
    question = get_object_or_404(member.project.questions, pk=data["question"])
    settled = settled_answers(member.project, [post.pk]).get((post.pk, question.pk), "")
    check_unchanged(request.POST, f"the answer on the post {post.key}", data["value"], settled)
    return post, question, data


def _back(
    member: Annotator, number: int, post: Post, question: Question, page: int
) -> HttpResponse:
    args, case = [member.project.slug, number], f"case-{post.pk}-{question.pk}"
    return redirect(reverse("setup:round", args=args, query={"page": page or 1}, fragment=case))
