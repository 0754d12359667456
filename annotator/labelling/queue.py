"""Keeping the queue's rows true as posts, labels and the scheme change."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from django.db import connection

from annotator.core.bulk import update
from annotator.core.rows import query, save, select
from annotator.core.transactions import write_transaction
from annotator.labelling.models import (
    Annotation,
    Assignment,
    Lane,
    Origin,
    Purpose,
    Queue,
    QueueRow,
    Reason,
)
from annotator.labelling.state import PostState, load_states, queue_rows
from annotator.projects.models import Project


@contextmanager
def locked_queue(project: Project) -> Iterator[Queue]:
    """A short transaction in which nobody else hands out or answers this project's posts.

    PostgreSQL locks the row. SQLite has one writer at a time, from the transaction's start.
    """
    with write_transaction():
        lock = "FOR NO KEY UPDATE" if connection.features.has_select_for_update else ""
        while not (found := select(Queue, f"WHERE project_id = ? {lock}", project.pk)):
            Queue.objects.get_or_create(project=project)
        [queue] = found
        before = dict(vars(queue))
        yield queue
        if changed := [name for name, value in vars(queue).items() if value != before[name]]:
            save(queue, *changed)


def refresh_posts(project: Project, post_ids: Collection[int]) -> None:
    """Work out again what a batch of posts needs, after their labels or questions changed."""
    with locked_queue(project):
        by_people = Annotation.objects.visible(project).exclude(role=Origin.IMPORTED)
        by_people = by_people.filter(post__in=post_ids).exclude(purpose=Purpose.PILOT)
        labelled = set(by_people.values_list("post", flat=True))
        rows = list(queue_rows(project).filter(post__in=post_ids))
        for state in load_states(project, rows, freeze=labelled):
            if state.row.post_id in labelled and state.is_fresh:
                start_post(state.row, Reason.FILE)
            save_state(state)


def start_post(row: QueueRow, reason: str, chance: float | None = None) -> None:
    """Record why a post is labelled, and send its copies to the back of the queue."""
    row.lane, row.reason, row.chance = Lane.STARTED, reason, chance
    save(row, "lane", "reason", "chance", "missing", "slots")
    query(
        'UPDATE labelling_queuerow SET lane = ? WHERE project_id = ? AND "group" = ? '
        "AND lane != ? AND lane != ?",
        *(Lane.DUPLICATE, row.project_id, row.group, Lane.STARTED, Lane.PILOT),
    )


def save_state(state: PostState) -> None:
    before = (state.row.missing, state.row.slots)
    state.count_slots()
    if (state.row.missing, state.row.slots) != before:
        save(state.row, "missing", "slots")
    for assignment in state.reopened() if state.row.missing else ():
        assignment.status = Assignment.Status.OPEN
        save(assignment, "status")


def set_suggestions(project: Project, suggestions: Mapping[int, Mapping[str, str]]) -> None:
    """Store a batch of the model's values by question key. A test post never gets any."""
    rows = [(pk, json.dumps(values)) for pk, values in suggestions.items()]
    is_training = "NOT (SELECT is_test FROM corpus_post WHERE id = post_id)"
    with locked_queue(project):
        update(QueueRow, ["suggestion"], rows, is_training)
