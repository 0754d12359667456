"""The labelling page, and the JSON that its script exchanges with the server."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET, require_POST
from pydantic_core import to_json

from annotator.core.pages.markdown import render_markdown
from annotator.corpus.context import LONGEST_CHAIN, post_context
from annotator.corpus.models import Post
from annotator.corpus.phrases import topic_warning
from annotator.corpus.topics import lacks_key_topics
from annotator.labelling import assignment
from annotator.labelling.bodies import (
    EarlierRequest,
    FlagRequest,
    NewTopic,
    PostRequest,
    PostsWanted,
    SaveRequest,
    StarRequest,
    read_body,
)
from annotator.labelling.cards import codebook_version, make_card
from annotator.labelling.flags import NOTE_LENGTH, raise_flag
from annotator.labelling.models import Assignment, Queue
from annotator.labelling.overlap import review_overlap
from annotator.labelling.progress import own_count, why_no_post
from annotator.labelling.queue import locked_queue
from annotator.labelling.stars import set_star
from annotator.labelling.submitting import accept_answers
from annotator.projects.access import View, requires
from annotator.projects.models import Annotator, Role
from ml.questions import topic_phrase

Reply = dict[str, Any]


@requires(Role.ANNOTATOR)
@require_GET
def label(request: HttpRequest, member: Annotator) -> HttpResponse:
    if not member.project.overlap_share:  # someone may have joined since the scheduler last looked
        review_overlap(member.project)
    context = {
        "codebook": codebook_version(member.project),
        "done": own_count(member),
        "lacks_key_topics": lacks_key_topics(member.project),
        "note_length": NOTE_LENGTH,
    }
    return render(request, "labelling/label.html", context)


def _page_route(act: Callable[[HttpRequest, Annotator], Reply]) -> View:
    """A route for the page's script. A browser has one sign-in for all its tabs, so the page says
    whom it was opened for, and nothing is done in anyone else's name.
    """

    @requires(Role.ANNOTATOR)
    @require_POST
    @wraps(act)
    def for_member(request: HttpRequest, member: Annotator) -> HttpResponse:
        if request.headers.get("X-Member", str(member.pk)) != str(member.pk):
            raise Http404("The page is of a deleted project with the same short name.")
        return json_reply(act(request, member))

    @wraps(for_member)
    def for_account(request: HttpRequest, slug: str) -> HttpResponseBase:
        signed_in = str(request.user.pk)
        if request.user.pk and request.headers.get("X-Account", signed_in) != signed_in:
            return json_reply({"error": "Someone else is signed in in this browser."}, 403)
        try:
            return for_member(request, slug)
        except Http404 as error:
            # Said in so many words, because a 404 from a proxy is worth trying again.
            return json_reply({"error": str(error), "is_removed": True}, 404)

    return for_account


def json_reply(body: Reply, status: int = 200) -> HttpResponse:
    return HttpResponse(to_json(body), content_type="application/json", status=status)


def _posts(queue: Queue, member: Annotator, wanted: PostsWanted) -> Reply:
    """New posts, and what has changed about the codebook and about the posts on the page."""
    states = assignment.hand_out(queue, member, wanted.count, wanted.ahead, wanted.known)
    reply: Reply = {"cards": [make_card(state, member.pk) for state in states]}
    if wanted.count and not states:
        reply["why"] = why_no_post(member)
        reply["skipped"] = member.assignments.filter(status=Assignment.Status.SKIPPED).count()
    if wanted.shown:
        reply["gone"] = assignment.already_left(member, wanted.shown)
    if wanted.codebook not in (None, version := codebook_version(member.project)):
        reply["codebook"] = version
        reply["guidelines"] = render_markdown(member.project.guidelines)
        states = assignment.follow_questions(member, wanted.shown)
        reply["changed"] = [make_card(state, member.pk) for state in states]
    return reply


def _count(queue: Queue, member: Annotator) -> Reply:
    """The queue's version tells the member's tabs which of their counts is the latest."""
    return {"count": {"done": own_count(member), "version": queue.version}}


def _starred(member: Annotator) -> Reply:
    return {"starred": list(member.stars.values_list("post", flat=True))}


@_page_route
def next_posts(request: HttpRequest, member: Annotator) -> Reply:
    body = read_body(request.body, PostsWanted)
    with locked_queue(member.project) as queue:
        return _posts(queue, member, body) | _count(queue, member) | _starred(member)


@_page_route
def save(request: HttpRequest, member: Annotator) -> Reply:
    body = read_body(request.body, SaveRequest)
    with locked_queue(member.project) as queue:
        # Counting at every step would slow down as their work grows.
        is_first = accept_answers(queue, member, body) and body.based_on == 0
        count = {"count": {"version": queue.version}} if is_first else _count(queue, member)
        return _posts(queue, member, body) | count


@_page_route
def skip(request: HttpRequest, member: Annotator) -> Reply:
    body = read_body(request.body, PostRequest)
    with locked_queue(member.project) as queue:
        assignment.leave_post(member, body.post, Assignment.Status.SKIPPED)
        return _posts(queue, member, body)


@_page_route
def flag(request: HttpRequest, member: Annotator) -> Reply:
    body = read_body(request.body, FlagRequest)
    with locked_queue(member.project) as queue:
        raise_flag(member, body.post, body.note)
        return _posts(queue, member, body)


@_page_route
def star(request: HttpRequest, member: Annotator) -> Reply:
    body = read_body(request.body, StarRequest)
    with locked_queue(member.project) as queue:
        set_star(member, body.post, body.starred)
        return _posts(queue, member, body) | _starred(member)


@_page_route
def check_topic(request: HttpRequest, member: Annotator) -> Reply:
    return {
        "warning": topic_warning(
            member.project, topic_phrase(read_body(request.body, NewTopic).words)
        )
    }


@_page_route
def chain(request: HttpRequest, member: Annotator) -> Reply:
    state = assignment.own_post(member, read_body(request.body, PostRequest).post)
    return {"context": post_context(member.project, state.row.post, LONGEST_CHAIN)}


@_page_route
def earlier(request: HttpRequest, member: Annotator) -> Reply:
    body = read_body(request.body, EarlierRequest)
    state = assignment.earlier_post(member, body.post)
    return {"card": state and make_card(state, member.pk, revising=True)}


@_page_route
def reopen(request: HttpRequest, member: Annotator) -> Reply:
    """A post of a note, or whose answers were refused, with its questions as they now stand."""
    body = read_body(request.body, PostRequest)
    assignment.own_post(member, body.post)
    [state] = assignment.follow_questions(member, [body.post])
    return {"card": make_card(state, member.pk, revising=True)}


@_page_route
def revisit(request: HttpRequest, member: Annotator) -> Reply:
    assignment.revisit_skipped(member)
    return {}


@requires(Role.ANNOTATOR)
@require_POST
def press_star(request: HttpRequest, member: Annotator, post_id: int) -> HttpResponse:
    """For the button on the other pages that show posts."""
    get_object_or_404(Post.objects.visible(member.project), pk=post_id)
    is_starred = request.GET.get("starred") == "yes"
    set_star(member, post_id, is_starred)
    context = {"post_id": post_id, "is_starred": is_starred, "key": "key" in request.GET}
    return render(request, "labelling/star.html", context)
