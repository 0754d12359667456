"""Keeping the queue's rows true as posts, labels and the scheme change."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from django.db import connection
from django.db.models import Count, OuterRef, Subquery

from annotator.corpus.models import Post
from annotator.labelling.models import (
    Annotation,
    Assignment,
    Lane,
    Origin,
    Queue,
    QueueRow,
    Reason,
)
from annotator.labelling.state import PostState, load_states, queue_rows
from annotator.projects.models import Project
from annotator.rows import query, save, select
from annotator.turns import atomic_in_turn

# Posts that no model has ranked wait behind those that one has, in the random order.
UNRANKED = 1000.0
FRESH = (Lane.TEST, Lane.TRAINING)


@contextmanager
def locked_queue(project: Project) -> Iterator[Queue]:
    """A short transaction in which nobody else hands out or answers this project's posts.

    PostgreSQL locks the row. SQLite has one writer at a time, from the transaction's start.
    """
    with atomic_in_turn():
        lock = "FOR NO KEY UPDATE" if connection.features.has_select_for_update else ""
        while not (found := select(Queue, f"WHERE project_id = ? {lock}", project.pk)):
            Queue.objects.get_or_create(project=project)
        [queue] = found
        before = dict(vars(queue))
        yield queue
        if changed := [name for name, value in vars(queue).items() if value != before[name]]:
            save(queue, *changed)


def admit_posts(project: Project, posts: Collection[Post]) -> None:
    """Give newly parsed posts their rows."""
    rows = [
        QueueRow(
            post=post,
            project=project,
            group=post.group,
            lane=Lane.TEST if post.is_test else Lane.TRAINING,
            priority=UNRANKED + post.draw,
            reason=Reason.TEST if post.is_test else Reason.RANDOM,
        )
        for post in posts
    ]
    with locked_queue(project) as queue:
        known = set(QueueRow.objects.filter(post__in=posts).values_list("post", flat=True))
        rows = [row for row in rows if row.post_id not in known]
        started = project.queue_rows.filter(lane=Lane.STARTED, group__in=[r.group for r in rows])
        labelled = set(started.values_list("group", flat=True))
        for state in load_states(project, rows):
            state.count_slots()
            if state.row.group in labelled:
                state.row.lane = Lane.DUPLICATE
            queue.fresh_test += state.row.lane == Lane.TEST and state.row.slots > 0
            queue.fresh_training += state.row.lane == Lane.TRAINING and state.row.slots > 0
        QueueRow.objects.bulk_create(rows)


def refresh_posts(project: Project, post_ids: Collection[int]) -> None:
    """Work out again what a batch of posts needs, after their labels or questions changed."""
    with locked_queue(project):
        by_people = Annotation.objects.visible(project).exclude(role=Origin.IMPORTED)
        labelled = set(by_people.filter(post__in=post_ids).values_list("post", flat=True))
        rows = list(queue_rows(project).filter(post__in=post_ids))
        for state in load_states(project, rows, freeze=labelled):
            if state.row.post_id in labelled and state.row.lane != Lane.STARTED:
                start_post(state.row, Reason.FILE)
            save_state(state)


def start_post(row: QueueRow, reason: str, chance: float | None = None) -> None:
    """Record why a post is labelled, and send its duplicates to the back of the queue."""
    row.lane, row.reason, row.chance = Lane.STARTED, reason, chance
    save(row, "lane", "reason", "chance")
    query(
        'UPDATE labelling_queuerow SET lane = ? WHERE project_id = ? AND "group" = ? AND lane != ?',
        *(Lane.DUPLICATE, row.project_id, row.group, Lane.STARTED),
    )


def save_state(state: PostState) -> None:
    before = (state.row.missing, state.row.slots)
    state.count_slots()
    if (state.row.missing, state.row.slots) != before:
        save(state.row, "missing", "slots")
    for assignment in state.reopened():
        assignment.status = Assignment.Status.OPEN
        save(assignment, "status")


def count_fresh(project: Project) -> None:
    with locked_queue(project) as queue:
        rows = project.queue_rows.filter(lane__in=FRESH, missing__gt=0)
        counts = dict(rows.values_list("lane").annotate(Count("pk")))
        queue.fresh_test = counts.get(Lane.TEST, 0)
        queue.fresh_training = counts.get(Lane.TRAINING, 0)


def set_priorities(project: Project, priorities: Mapping[int, float], reason: str) -> None:
    """Rank a batch of posts, lowest first, below `UNRANKED`. Test posts keep their order."""
    with locked_queue(project), connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE labelling_queuerow SET priority = %s, reason = %s "
            "WHERE post_id = %s AND lane = %s",
            [(float(rank), str(reason), pk, int(Lane.TRAINING)) for pk, rank in priorities.items()],
        )


def reset_priorities(project: Project) -> None:
    """Put the posts that nobody has started back in the random order."""
    draw = Subquery(Post.objects.filter(pk=OuterRef("post")).values("draw"))
    with locked_queue(project):
        ranked = project.queue_rows.filter(lane=Lane.TRAINING).exclude(reason=Reason.RANDOM)
        ranked.update(priority=draw + UNRANKED, reason=Reason.RANDOM)


def set_suggestions(project: Project, suggestions: Mapping[int, Mapping[str, str]]) -> None:
    """Store a batch of the model's values by question key. A test post never gets any."""
    with locked_queue(project), connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE labelling_queuerow SET suggestion = %s WHERE post_id = %s "
            "AND NOT (SELECT is_test FROM corpus_post WHERE id = post_id)",
            [(json.dumps(values), pk) for pk, values in suggestions.items()],
        )


def queue_head(project: Project, count: int) -> list[int]:
    """The ids of the training posts that will be served next."""
    rows = project.queue_rows.filter(lane=Lane.TRAINING, slots__gt=0).order_by("priority", "post")
    return list(rows.values_list("post", flat=True)[:count])
