"""Erase what an undone import had brought. Every step is safe to take twice."""

from collections import Counter
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet

from annotator.core.batches import batches
from annotator.core.bulk import delete
from annotator.core.jobs.running import Progress
from annotator.core.rows import query
from annotator.corpus.models import Frequency, Import, Post, PostTopics
from annotator.files.imports.storing.cells import remove_cells
from annotator.files.imports.storing.writing import clear_annotations
from annotator.labelling.models import (
    Annotation,
    Assignment,
    Flag,
    Lane,
    Origin,
    Queue,
    QueueRow,
    Reason,
    Star,
)
from annotator.labelling.queue import locked_queue
from annotator.labelling.selection import reset_priorities
from annotator.labelling.tasks import has_undone_rows, prepare_posts
from annotator.learning.models import PackedAnswers, PredictedAnswer, PredictedPost
from annotator.projects.models import Project
from annotator.setup.deletion import POST_CHUNK, erase_posts

DEQUEUED_AT_ONCE = 5_000


def worked_on(source: Import, among: list[int] | None = None) -> set[int]:
    """Its posts with a note or a star, or with an answer given in the app or in another file."""
    project = source.project
    others = Annotation.objects.visible(project, among).filter(~Q(source=source))
    marks = [
        model.objects.filter(Q(project=project) if among is None else Q(post__in=among))
        for model in (Flag, Star)
    ]
    return {
        pk for rows in (others, *marks) for pk in _of(source, rows).values_list("post", flat=True)
    }


def _of(source: Import, rows: QuerySet[Any]) -> QuerySet[Any]:
    """The rows about its posts. The sum keeps SQLite from going through each of those posts."""
    return rows.alias(origin=F("post__source") + 0).filter(origin=source.pk)


def assignments_of(source: Import) -> QuerySet[Assignment]:
    return _of(source, source.project.assignments.all())


def keep_worked_on(source: Import, among: list[int] | None = None) -> None:
    """A post is visible through its import, so these get their own. Hold the queue's lock."""
    if ids := worked_on(source, among):
        kept = source.project.imports.create(
            kind=Import.Kind.KEPT,
            status=Import.Status.READY,
            file_name=f"Kept from {source.file_name}"[:255],
            columns=source.columns,
            mapping=source.mapping,
            post_count=len(ids),
            message=f"Import {source.pk} was undone. These posts stayed, for the work on them.",
        )
        Post.objects.filter(pk__in=ids).update(source=kept)


def dequeue(source: Import, queue: Queue) -> None:
    """Nobody is handed its posts any more, and no page sums up their predictions.

    If they are too many to take out under the lock, the queue closes until the job has done so.
    """
    assignments_of(source).delete()
    PackedAnswers.objects.filter(question__project=source.project).delete()
    if source.posts.all()[DEQUEUED_AT_ONCE:].exists():
        queue.is_open = False
    else:
        QueueRow.objects.filter(post__source=source).delete()


def _finish_dequeuing(project: Project, progress: Progress) -> None:
    if not has_undone_rows(project):
        return
    for source in project.imports.filter(status=Import.Status.UNDONE):
        with locked_queue(project):
            keep_worked_on(source)
        ids = list(source.posts.order_by("id").values_list("id", flat=True))
        for batch in batches(ids, DEQUEUED_AT_ONCE):
            progress.report("Undoing an import")
            with locked_queue(project):
                query("DELETE FROM labelling_queuerow WHERE post_id IN (?)", batch)
    if Post.objects.visible(project).exists():
        prepare_posts(project)  # which opens the queue while the posts themselves are erased


def erase_undone(project: Project, progress: Progress) -> None:
    _finish_dequeuing(project, progress)
    undone = project.imports.filter(status=Import.Status.UNDONE)
    for source in undone:
        clear_annotations(source, progress)
        remove_cells(source, progress)
        ids = list(source.posts.values_list("id", flat=True))
        for number, batch in enumerate(batches(ids, POST_CHUNK)):
            progress.report("Undoing an import", number * POST_CHUNK, len(ids))
            with locked_queue(project):
                keep_worked_on(source, batch)  # a worker may have queued one at the last moment
                posts = list(source.posts.filter(pk__in=batch))
                _uncount_phrases(project, posts)
                erase_posts(posts)
    if undone:
        _requeue(project)


@transaction.atomic
def _uncount_phrases(project: Project, posts: list[Post]) -> None:
    Project.objects.select_for_update(no_key=True).get(pk=project.pk)  # as when they are counted
    counted = PostTopics.objects.filter(post__in=posts, is_stale=False)
    candidates = counted.values_list("candidates", flat=True)
    counts = Counter(phrase for found in candidates for phrase in [Frequency.ANY, *found])
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE corpus_frequency SET posts = posts - %s WHERE project_id = %s AND phrase = %s",
            [(count, project.pk, phrase) for phrase, count in counts.items()],
        )
    project.frequencies.filter(posts=0).delete()


def _requeue(project: Project) -> None:
    """Posts that only an undone file had started, and their copies, are queued as new ones are."""
    with locked_queue(project) as queue:
        labelled = Annotation.objects.visible(project).exclude(role=Origin.IMPORTED)
        started = project.queue_rows.filter(lane=Lane.STARTED)
        handed_out = project.assignments.exclude(held_at=None, left_at=None)
        unlabelled = started.filter(reason=Reason.FILE).exclude(post__in=handed_out.values("post"))
        unlabelled = unlabelled.exclude(post__in=labelled.values("post"))
        PostTopics.objects.filter(post__in=unlabelled.values("post")).update(frozen=None)
        unlabelled.delete()
        copies = project.queue_rows.filter(lane=Lane.DUPLICATE)
        copies.exclude(group__in=started.values("group")).delete()
        if not Post.objects.visible(project).exists():
            queue.is_open = False
            queue.started_test = queue.started_training = 0
            queue.fresh_test = queue.fresh_training = 0


def drop_orphaned_predictions(project: Project, progress: Progress) -> None:
    """Without a live run, nothing is predicted or suggested."""
    if project.runs.filter(is_live=True).exists():
        return
    delete(PredictedAnswer.objects.filter(question__project=project), progress)
    delete(PredictedPost.objects.filter(run__project=project), progress)
    if project.runs.exists():
        suggested = project.queue_rows.exclude(suggestion=None).values_list("post", flat=True)
        for batch in batches(list(suggested), DEQUEUED_AT_ONCE):
            QueueRow.objects.filter(post__in=batch).update(suggestion=None)
        reset_priorities(project)
