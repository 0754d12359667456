"""Noting why someone is asked and what they can see. `ml.verdicts` says what follows from it."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from annotator.corpus.context import shown_cells
from annotator.corpus.models import Post
from annotator.labelling.models import Annotation, Assignment, Origin, Purpose
from annotator.labelling.queue import locked_queue
from annotator.labelling.state import PostState
from annotator.projects.models import Annotator
from ml.records import DRAWN

# A change mends a slip if it comes within this time of the first answer, and this many other posts.
SLIP_TIME, SLIP_POSTS = timedelta(minutes=5), 2


def note_hand_out(state: PostState, assignment: Assignment) -> None:
    """Keep the settings that a post is handed out under. They may change before it is answered."""
    assignment.overlap = state.project.annotators_per_post
    assignment.overlap_share = state.overlap_share
    assignment.shown_columns = _columns(state, assignment)
    assignment.round, assignment.version = state.project.round, state.project.version
    assignment.is_pilot = state.pilot is not None
    # The team has met over a pilot's answers, and some are examples in the guidelines.
    assignment.saw_answers |= not assignment.is_pilot and any(it.is_pilot for it in state.stored)


def note_seen(reviewer: Annotator, post: Post, *, saw_model: bool = False) -> None:
    """A reviewer has read the others' answers, and any that they give from now on say so."""
    seen = {"saw_answers": True} | ({"suggested": True} if saw_model else {})
    Assignment.objects.update_or_create(
        project=reviewer.project, post=post, annotator=reviewer, defaults=seen
    )


def note_reading(reviewer: Annotator, post: Post) -> None:
    """For a page that shows a post's answers, to someone who may yet be asked for their own."""
    others = post.annotations.filter(role=Origin.ANNOTATOR).exclude(annotator=reviewer)
    if others.exists() and not post.assignments.filter(annotator=reviewer, saw_answers=True):
        with locked_queue(reviewer.project):
            note_seen(reviewer, post)


def of_answers(state: PostState, annotator_id: int, values: dict[int, str]) -> dict[str, Any]:
    """The fields of the annotation that these values, by question id, are about to become."""
    assignment = state.assignment(annotator_id)
    if assignment.overlap is None:
        note_hand_out(state, assignment)
    kept = ("suggestion", "suggested", "advised", "saw_answers", "overlap", "overlap_share")
    fields = {name: getattr(assignment, name) for name in kept}
    fields |= {"chance": state.row.chance, "shown_columns": _columns(state, assignment)}
    # A post that was fetched before a revision was answered by the words that came with it.
    is_fetched = assignment.status == Assignment.Status.HELD or assignment.left_at is None
    version = assignment.version if is_fetched else state.project.version
    fields |= {"round": assignment.round, "version": version}
    own = [
        it for it in state.answers if (it.annotator_id, it.role) == (annotator_id, Origin.ANNOTATOR)
    ]
    revised = [it.annotation_id for it in own if it.question_id in values]
    if not revised and state.pilot is None and (purpose := _recoding(state, values)):
        return fields | {"purpose": purpose}
    if not own:
        return fields | {"purpose": _purpose(state, annotator_id)}
    first = Annotation.objects.get(pk=min(revised, default=own[0].annotation_id))
    return fields | {"purpose": first.purpose, "is_late": bool(revised) and _is_late(first)}


def _columns(state: PostState, assignment: Assignment) -> list[str]:
    shown = shown_cells(state.project, state.row.post)
    return list(dict.fromkeys([*assignment.shown_columns, *shown]))


def _recoding(state: PostState, values: dict[int, str]) -> Purpose | None:
    outdated = {it.question_id for it in state.stored if it.is_outdated and not it.is_pilot}
    if not (again := outdated & values.keys()):
        return None
    before = {it.annotator_id for it in state.answers if it.question_id in again} & state.labellers
    return Purpose.TIE_BREAK if len(before) >= state.overlap else Purpose.RECODING


def _purpose(state: PostState, annotator_id: int) -> Purpose:
    if state.pilot is not None:
        return Purpose.PILOT
    if state.is_tie_break(annotator_id):
        return Purpose.TIE_BREAK
    if any(it.role == Origin.ANNOTATOR for it in state.answers):
        return Purpose.SECOND_OPINION
    return Purpose.LOT if state.row.reason in DRAWN else Purpose.CHOSEN


def _is_late(first: Annotation) -> bool:
    """Whether changing an annotation now is more than mending a slip."""
    if first.source_id or timezone.now() - first.created_at > SLIP_TIME:
        return True
    since = Annotation.objects.filter(annotator=first.annotator_id, pk__gt=first.pk)
    return since.exclude(post=first.post_id).values("post").distinct().count() > SLIP_POSTS
