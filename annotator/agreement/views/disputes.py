from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib import messages
from django.db.models.functions import Left
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotator.agreement.disputes import Dispute, DisputeState, find_disputes, open_disputes
from annotator.agreement.forms import DecisionForm
from annotator.agreement.sheet import load_sheet
from annotator.agreement.turns import held_by_others, hold, take_turn
from annotator.agreement.views.options import chosen_id
from annotator.core.pages.paging import page_of
from annotator.core.requests import takes
from annotator.corpus.models import Post
from annotator.labelling.adjudication import (
    EXCLUDED,
    count_labellers,
    decide,
    is_settled,
    send_to_one_more,
)
from annotator.labelling.circumstances import note_reading
from annotator.labelling.consensus import Unit, read_units
from annotator.labelling.queue import locked_queue
from annotator.projects.access import requires
from annotator.projects.forms import refusals_on
from annotator.projects.models import Annotator, Project, Role


@dataclass(frozen=True)
class DisputedQuestion:
    """A disputed or decided question, and how many people gave each value."""

    unit: Unit
    counts: list[tuple[str, int]]


@dataclass(frozen=True)
class DisputeRow:
    post_id: int
    key: str
    excerpt: str
    splits: list[DisputedQuestion]


def dispute_rows(project: Project, shown: Sequence[Dispute]) -> list[DisputeRow]:
    ids = [dispute.post_id for dispute in shown]
    posts = project.posts.filter(pk__in=ids).values_list("id", "key", Left("text", 200))
    rows = {pk: DisputeRow(pk, key, excerpt, []) for pk, key, excerpt in posts}
    for unit in read_units(project, ids, with_imported=False):
        if unit.is_disputed or unit.adjudicated:
            given = list(unit.answers.values())
            values = [value for value in project.describe(unit.question).values if value in given]
            rows[unit.post_id].splits.append(
                DisputedQuestion(unit, [(v, given.count(v)) for v in values])
            )
    return [rows[pk] for pk in ids]


@requires(Role.REVIEWER)
@require_safe
@takes("state", "question", "page")
def disputes(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    question = project.questions.filter(pk=chosen_id(request, "question") or 0).first()
    found = find_disputes(project, question.pk if question else None)
    by_state = {state: [each for each in found if each.state == state] for state in DisputeState}
    state = next(
        (each for each in DisputeState if each == request.GET.get("state")), DisputeState.OPEN
    )
    page = page_of(request, by_state[state])
    context = {
        "question": question,
        "state": state,
        "counts": {state: len(own) for state, own in by_state.items()},
        "deadlocked": sum(dispute.deadlocks > 0 for dispute in by_state[state]),
        "page": page,
        "disputes": dispute_rows(project, list(page)),
    }
    return render(request, "agreement/disputes.html", context)


@requires(Role.REVIEWER)
@require_safe
@takes("next")
def next_dispute(request: HttpRequest, member: Annotator) -> HttpResponse:
    return _go_on(request, member)


@requires(Role.REVIEWER)
@require_http_methods(["GET", "HEAD", "POST"])
def adjudicate(request: HttpRequest, member: Annotator, post_id: int) -> HttpResponse:
    project, post = member.project, _find_post(member, post_id)
    saw_model = request.GET.get("saw") == "model"  # on the page that led here
    if request.method == "POST":
        with locked_queue(project):
            form = DecisionForm(load_sheet(project, post), request.POST)
            if form.is_valid():
                with refusals_on(form):
                    count = decide(member, post, form.answers(), saw_model=saw_model)
        if form.is_valid():
            unsaved = (
                "Someone had just decided the same" if form.was_forestalled else "Nothing changed"
            )
            saved = f"Saved {count} decision{pluralize(count)}" if count else unsaved
            messages.success(request, f"{saved} on the post {post.key}.")
            return _go_on(request, member)
    else:
        form = DecisionForm(load_sheet(project, post))
        note_reading(member, post)
        hold(member, post.pk)
    queue = [dispute.post_id for dispute in open_disputes(project)]
    place = queue.index(post.pk) + 1 if post.pk in queue else 0
    context = {
        "post": post,
        "sheet": form.sheet,
        "form": form,
        "saw_model": saw_model,
        "place": place,
        "excluded": EXCLUDED if member.is_excluded else "",
        "other_reviewer": held_by_others(member).get(post.pk),
        "is_settled": is_settled([entry.unit for entry in form.sheet.entries]),
        "labellers": count_labellers(post),
        "open_count": len(queue),
        "following": next(iter(queue[place:]), None),
    }
    return render(request, "agreement/adjudicate.html", context)


@requires(Role.REVIEWER)
@require_POST
def one_more(request: HttpRequest, member: Annotator, post_id: int) -> HttpResponse:
    post = _find_post(member, post_id)
    if send_to_one_more(member, post, chosen_id(request, "labellers")):
        messages.success(request, f"The post {post.key} goes to one more annotator.")
    else:
        waits = f"The post {post.key} waits for one more annotator, but nobody is left to ask."
        messages.warning(request, f"{waits} Add someone to the team, or decide it yourself.")
    return _go_on(request, member)


def _find_post(member: Annotator, post_id: int) -> Post:
    posts = Post.objects.visible(member.project).filter(topics__isnull=False)
    return get_object_or_404(posts.select_related("topics"), pk=post_id)


def _go_on(request: HttpRequest, member: Annotator) -> HttpResponse:
    if post_id := take_turn(member, chosen_id(request, "next")):
        return redirect("agreement:adjudicate", member.project.slug, post_id)
    if open_disputes(member.project):
        messages.info(request, "Other reviewers have the remaining disputes open.")
    return redirect("agreement:disputes", member.project.slug)
