"""The JSON that a participant's labelling page exchanges. It never holds a stored answer."""

from collections.abc import Callable
from functools import wraps

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from annotator.core.pages.markdown import render_markdown
from annotator.corpus.context import LONGEST_CHAIN, post_context
from annotator.crowd.admission import find_participant
from annotator.crowd.checks import right_answers
from annotator.crowd.models import ParticipantStage, Use
from annotator.crowd.views.joining import COOKIE, NOT_RECOGNISED
from annotator.crowd.worklist import Worklist, open_worklist
from annotator.labelling.bodies import PostRequest, PostsWanted, SaveRequest, read_body
from annotator.labelling.cards import codebook_version
from annotator.labelling.views import Reply, json_reply
from annotator.projects.access import View
from ml.questions import name_of, traits_of
from ml.refusal import Refusal


def _participant_route(act: Callable[[bytes, Worklist], Reply]) -> View:
    @require_POST
    @wraps(act)
    def guarded(request: HttpRequest, slug: str) -> HttpResponse:
        participant = find_participant(slug, request.COOKIES.get(COOKIE, ""))
        member = str(participant and participant.annotator_id)
        # The page may have been opened for someone who used this browser earlier.
        if participant is None or request.headers.get("X-Member", member) != member:
            return json_reply({"error": NOT_RECOGNISED}, 403)
        content = request.body  # before the lock, since the line may be slow
        with open_worklist(participant) as worklist:
            reply = act(content, worklist)
        return json_reply(reply)

    return guarded


def _posts(worklist: Worklist, wanted: PostsWanted) -> Reply:
    project = worklist.project
    reply: Reply = {}
    if wanted.codebook not in (None, version := codebook_version(project)):
        reply = {
            "codebook": version,
            "guidelines": render_markdown(project.guidelines),
            "changed": worklist.follow_questions(wanted.shown),
        }
    cards = worklist.hand_out(wanted.count, wanted.ahead, wanted.known)
    is_over = not worklist.participant.may_work
    if is_over or (wanted.count and not cards):
        reply["why"] = "over" if is_over else "waiting"
    in_hand = {pk for pk, handout in worklist.handouts.items() if not (handout.done_at or is_over)}
    gone = [pk for pk in wanted.shown if pk not in in_hand]
    return reply | {"cards": cards, "gone": gone, "progress": worklist.progress()}


def _feedback(worklist: Worklist, body: SaveRequest) -> str:
    handout = worklist.handouts.get(body.post)
    if not (handout and handout.use == Use.PRACTICE and handout.check_post):
        return ""
    rows = [
        (name_of(key) or "The post’s stance", body.answers.get(key), value)
        for key, value in right_answers(worklist.project, handout.check_post).items()
        if traits_of(key).is_telling(value, body.answers.get(key))
    ]
    context = {"project": worklist.project, "check": handout.check_post, "rows": rows}
    context["has_passed"] = worklist.participant.stage == ParticipantStage.LABELLING
    return render_to_string("crowd/feedback.html", context | {"is_right": handout.score == 1})


@_participant_route
def next_posts(content: bytes, worklist: Worklist) -> Reply:
    return _posts(worklist, read_body(content, PostsWanted))


@_participant_route
def save(content: bytes, worklist: Worklist) -> Reply:
    body = read_body(content, SaveRequest)
    worklist.answer(body)
    return _posts(worklist, body) | {"feedback": _feedback(worklist, body)}


@_participant_route
def chain(content: bytes, worklist: Worklist) -> Reply:
    handout = worklist.handouts.get(read_body(content, PostRequest).post)
    if not (handout and (state := worklist.state(handout))):
        raise Refusal("That post was not handed to you.")
    return {"context": post_context(worklist.project, state.row.post, LONGEST_CHAIN)}
