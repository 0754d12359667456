"""Settling a post's disputes. The annotators' answers, and so kappa, stay as they were."""

from collections.abc import Collection, Mapping

from django.db import transaction

from annotator.core.errors import Conflict
from annotator.corpus.models import Post
from annotator.labelling.circumstances import note_seen
from annotator.labelling.consensus import Unit, read_units
from annotator.labelling.models import Origin
from annotator.labelling.queue import locked_queue
from annotator.labelling.submitting import adjudicate, ask_no_more, ask_one_more
from annotator.projects.log import log_action
from annotator.projects.models import HAS_ACCESS, Annotator
from annotator.projects.questions import load_codebook
from ml.gates import GateState, refuse_if_shut, shut_by
from ml.refusal import Refusal

EXCLUDED = (
    "Your work is excluded from this project, so a decision of yours would not count and is not "
    "saved. An admin can undo that under Agreement → Annotators."
)


@transaction.atomic
def decide(
    reviewer: Annotator,
    post: Post,
    answers: Mapping[str, str],
    *,
    confirm: bool = False,
    saw_model: bool = False,
) -> int:
    """Make these values, by question key, the consensus. Returns how many were new decisions.

    An agreed answer that was left as it stood is no decision, unless `confirm` is set: it goes on
    following the annotators. Nor is an answer behind a gate that these same answers shut.
    With `saw_model`, the decisions train the model and leave the estimates as they are.
    """
    if Annotator.objects.filter(pk=reviewer.pk, is_excluded=True).exists():
        raise Refusal(EXCLUDED)
    units = {unit.question.key: unit for unit in read_units(reviewer.project, [post.pk])}
    standing = {
        key: unit.adjudicated if confirm or unit.is_disputed else unit.consensus
        for key, unit in units.items()
    }
    gates = load_codebook(reviewer.project).gates
    decisions = {
        key: value
        for key, value in answers.items()
        if value != standing.get(key) and not shut_by(key, gates, answers)
    }
    consensus = {key: unit.consensus for key, unit in units.items() if unit.consensus}
    for key in decisions:
        refuse_if_shut(key, gates, {**consensus, **answers})
    if decisions:
        adjudicate(reviewer, post.pk, decisions, saw_model=saw_model)
        if is_settled(read_units(reviewer.project, [post.pk])):
            ask_no_more(reviewer.project, post.pk)
        note_seen(reviewer, post, saw_model=saw_model)
        _record(reviewer, post, "adjudicate", f"Adjudicated the post {post.key}")
    return len(decisions)


def is_settled(units: Collection[Unit]) -> bool:
    """Whether a post has a decision, and no dispute without one."""
    units = [unit for unit in units if unit.gate == GateState.OPEN]
    is_open = any(unit.is_disputed and not unit.adjudicated for unit in units)
    return not is_open and any(unit.adjudicated for unit in units)


def count_labellers(post: Post) -> int:
    return post.annotations.filter(role=Origin.ANNOTATOR).values("annotator").distinct().count()


@transaction.atomic
def send_to_one_more(reviewer: Annotator, post: Post, labellers: int | None = None) -> bool:
    """Ask one more annotator instead of deciding. Returns whether anyone is left to ask.

    `labellers` is how many had answered when the reviewer looked.
    """
    with locked_queue(reviewer.project):
        if is_settled(read_units(reviewer.project, [post.pk])):
            raise Conflict(f"The post {post.key} has been settled, so nobody more is asked.")
        if labellers not in (None, count_labellers(post)):
            raise Conflict(f"One more annotator has answered the post {post.key} since you looked.")
        ask_one_more(reviewer.project, post.pk)
    note_seen(reviewer, post)
    _record(reviewer, post, "ask_one_more", f"Sent the post {post.key} to one more annotator")
    answered = post.annotations.filter(role=Origin.ANNOTATOR).values("annotator")
    team = reviewer.project.annotators.filter(HAS_ACCESS, is_excluded=False)
    return team.exclude(pk__in=answered).exclude(pk=reviewer.pk).exists()


@transaction.atomic
def settle(reviewer: Annotator, post: Post, key: str, value: str) -> None:
    """Decide one question as a team that meets over a round does, whatever has become of it."""
    adjudicate(reviewer, post.pk, {key: value})
    note_seen(reviewer, post)
    _record(reviewer, post, "adjudicate", f"Adjudicated the post {post.key}")


def _record(reviewer: Annotator, post: Post, kind: str, summary: str) -> None:
    log_action(reviewer.project, reviewer, kind, summary, post=post.key)
