"""Handing out posts, with holds that expire."""

from collections.abc import Collection

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.rows import query, save, select
from annotator.labelling.circumstances import note_hand_out
from annotator.labelling.models import Assignment, Lane, Queue, Reason
from annotator.labelling.questions import post_questions
from annotator.labelling.queue import locked_queue, save_state, start_post
from annotator.labelling.selection import candidates, may_prefetch, record_draw
from annotator.labelling.state import PostState, load_states, queue_rows, select_rows
from annotator.labelling.suggestions import attach_suggestion
from annotator.projects.models import PARTICIPANT, Annotator, Project
from ml.records import DRAWN
from ml.refusal import Refusal

Status = Assignment.Status


def next_posts(
    annotator: Annotator, count: int = 1, *, ahead: int = 0, known: Collection[int] = ()
) -> list[PostState]:
    """Hand an annotator up to `count` posts, first those that they hold already.

    Asking twice gives the same posts. `ahead` more are added while work is plentiful. Holds on the
    posts in `known`, which the caller has, are renewed and not returned.
    """
    with locked_queue(annotator.project) as queue:
        return hand_out(queue, annotator, count, ahead, known)


def hand_out(
    queue: Queue, annotator: Annotator, count: int, ahead: int, known: Collection[int]
) -> list[PostState]:
    """`next_posts`, for a caller that has locked the queue."""
    if not queue.is_open:
        return []
    if may_prefetch(queue):
        count += ahead
    held = [pk for pk in _renew_holds(annotator) if pk not in known]
    again = [find_state(annotator.project, pk) for pk in held[:count]]
    states = [state for state in again if _hold(queue, state, annotator)]
    while len(states) < count and (row := next(candidates(queue, annotator), None)):
        [state] = load_states(annotator.project, [row], freeze=[row.post_id])
        if _hold(queue, state, annotator):
            states.append(state)
    return states


def already_left(annotator: Annotator, post_ids: Collection[int]) -> list[int]:
    """Those that the annotator has finished or skipped, as in another tab, or had last round."""
    found = query(
        "SELECT post_id FROM labelling_assignment "
        "WHERE post_id IN (?) AND +annotator_id = ? AND (status IN (?) OR round < ?)",
        *(post_ids, annotator.pk, (Status.DONE, Status.SKIPPED), annotator.project.round),
    )
    return [post_id for (post_id,) in found]


def follow_questions(annotator: Annotator, post_ids: Collection[int]) -> list[PostState]:
    """The annotator's own posts among these, to be shown again after the scheme has changed.

    A key that was handed out stands from now on for the question that has it today.
    """
    with locked_queue(annotator.project):
        own = annotator.assignments.filter(post__in=post_ids).values("post")
        rows = list(queue_rows(annotator.project).filter(post__in=own))
        states = load_states(annotator.project, rows, freeze=post_ids)
        for state in states:
            asked = state.assignment(annotator.pk).asked
            asked |= {each.key: each.ids for each in state.questions if each.key in asked}
            state.assignment(annotator.pk).version = state.project.version
            save(state.assignment(annotator.pk), "asked", "version")
        return states


def find_state(project: Project, post_id: int) -> PostState:
    rows = select_rows("WHERE corpus_post.id = ?", post_id)
    if not rows or rows[0].project_id != project.pk:
        raise Refusal(f"There is no post {post_id} to label in this project.")
    return load_states(project, rows)[0]


def own_post(annotator: Annotator, post_id: int) -> PostState:
    state = find_state(annotator.project, post_id)
    if annotator.pk not in state.assignments:
        raise Refusal(f"Post {post_id} was not handed to you.")
    return state


def freeze_topics(state: PostState) -> None:
    """Fix a post's key topics, and give each a row, before anyone answers them."""
    topics = state.row.post.topics
    unsaved = any(None in question.ids for question in state.questions)
    if state.project.has_topics and (topics.frozen is None or unsaved):
        [state.questions] = post_questions(
            state.project, [state.row.post], state.answers, freeze=[state.row.post_id]
        )


def leave_post(annotator: Annotator, post_id: int, status: Status) -> None:
    """Give up a hold: `SKIPPED` for good, `OPEN` to be served the post again."""
    with locked_queue(annotator.project):
        state = own_post(annotator, post_id)
        assignment = state.assignments[annotator.pk]
        if assignment.status in (Status.HELD, Status.OPEN):
            assignment.status = status
            if status == Status.SKIPPED:
                assignment.left_at = assignment.left_at or timezone.now()
            assignment.save(update_fields=["status", "left_at"])
            save_state(state)


def release_holds(annotator: Annotator) -> None:
    held = annotator.assignments.filter(status=Status.HELD)
    for post_id in held.values_list("post", flat=True):
        leave_post(annotator, post_id, Status.OPEN)


def earlier_post(annotator: Annotator, before: int | None = None) -> PostState | None:
    """The post that the annotator finished or skipped last, or the one before a given post."""
    left = annotator.assignments.exclude(left_at=None)
    if before is not None:
        left = left.filter(left_at__lt=left.filter(post=before).values("left_at"))
    last = left.order_by("left_at").last()
    return find_state(annotator.project, last.post_id) if last else None


def revisit_skipped(annotator: Annotator) -> None:
    with locked_queue(annotator.project):
        _reopen_skipped(annotator.project, annotator.assignments.all())


def offer_again(project: Project, post_ids: Collection[int]) -> None:
    """Serve these drawn posts first, also to those who skipped them."""
    with locked_queue(project):
        _reopen_skipped(project, project.assignments.filter(post__in=post_ids))
        for row in project.queue_rows.filter(post__in=post_ids).exclude(lane=Lane.STARTED):
            start_post(row, row.reason if row.reason in DRAWN else Reason.RANDOM)


def _reopen_skipped(project: Project, assignments: QuerySet[Assignment]) -> None:
    skipped = assignments.filter(status=Status.SKIPPED)
    project.queue_rows.filter(post__in=skipped.values("post")).update(was_skipped=True)
    skipped.update(status=Status.OPEN, left_at=None)


def _renew_holds(annotator: Annotator) -> list[int]:
    """End the project's expired holds, and extend the annotator's live ones, oldest first."""
    now = timezone.now()
    found = select(
        Assignment,
        # With the status as a parameter, PostgreSQL would plan this anew each time.
        "WHERE project_id = ? AND status = 'held' AND (annotator_id = ? OR expires_at <= ?) "
        "ORDER BY held_at",
        *(annotator.project_id, annotator.pk, now),
    )
    live = {hold.post_id: end for hold in found if (end := hold.expires_at) and end > now}
    if expired := {hold.post_id for hold in found if not hold.expires_at or hold.expires_at <= now}:
        _holds(annotator.project).filter(expires_at__lte=now).update(status=Status.OPEN)
        rows = list(queue_rows(annotator.project).filter(post__in=expired))
        for state in load_states(annotator.project, rows):
            save_state(state)
    if any(end < now + 0.9 * settings.HOLD_TIME for end in live.values()):
        own = _holds(annotator.project).filter(annotator=annotator)
        own.update(expires_at=now + settings.HOLD_TIME)
    return list(live)


def _holds(project: Project) -> QuerySet[Assignment]:
    return project.assignments.filter(status=Status.HELD)


def _hold(queue: Queue, state: PostState, annotator: Annotator) -> bool:
    """Hold a post for its open questions. If it has none, see that it is not offered again."""
    if state.open_to(annotator.pk):
        freeze_topics(state)
    asked = state.open_to(annotator.pk)
    if asked or not state.is_fresh:
        assignment = state.assignment(annotator.pk)
        if asked:
            now = timezone.now()
            if assignment.status != Status.HELD:
                assignment.held_at, assignment.asked = now, {}
            assignment.status, assignment.expires_at = Status.HELD, now + settings.HOLD_TIME
            assignment.asked |= {question.key: question.ids for question in asked}
            note_hand_out(state, assignment)
            if annotator.role != PARTICIPANT:  # a check post has none, which would give it away
                attach_suggestion(state, assignment, asked)
        else:
            assignment.status = Status.DONE
        save(assignment)
    if asked and state.is_fresh:
        state.count_slots()  # now, so that the row is written once
        record_draw(queue, state.row)
    save_state(state)
    return bool(asked)
