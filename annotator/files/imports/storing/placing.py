"""Keep each thread on one side of the test split, as an import brings posts or their parents."""

from collections.abc import Iterable

from django.db import connection, transaction
from django.db.models import Q

from annotator.core.batches import batches
from annotator.core.jobs.running import Progress
from annotator.core.pages.wording import counted
from annotator.corpus import split
from annotator.corpus.models import Import, Post
from annotator.corpus.threads import Placement, ThreadPost, place_posts
from annotator.labelling.models import Annotation, Assignment, Lane
from annotator.labelling.queue import locked_queue

Move = tuple[ThreadPost, Placement]


def place_new_posts(source: Import, progress: Progress) -> bool:
    """While they are still hidden. Returns whether earlier posts have to move too."""
    moves = _moves(source)
    for batch in batches(move for move in moves if move[0].is_new):
        progress.report("Finding threads")
        with transaction.atomic():
            progress.confirm()
            _save(batch)
    return any(not post.is_new for post, _ in moves)


def place_all_posts(source: Import) -> str:
    """Call as the import becomes visible. Returns what its user should know."""
    with locked_queue(source.project):
        moves = _moves(source)
        _save(moves)
        # Those that wait are queued again, as new posts are.
        waiting = source.project.queue_rows.exclude(lane=Lane.STARTED)
        changed = [post.id for post, to in moves if post.placement._replace(thread=to.thread) != to]
        waiting.filter(post__in=changed).delete()
    lost = sum(post.is_used and post.placement.is_test and not to.is_test for post, to in moves)
    if not lost:
        return ""
    return (
        f"Moved {counted(lost, 'test post')} that somebody had worked on to the training posts. "
        "This file links them to training posts, and a thread stays on one side."
    )


def _moves(source: Import) -> list[Move]:
    project = source.project
    if not any(
        project.posts.filter(**{f"{it}__gt": ""}).exists() for it in ("parent_key", "subject")
    ):
        return []
    earlier = Annotation.objects.visible(project).filter(~Q(source=source))
    used = {
        *earlier.values_list("post", flat=True),
        *Assignment.objects.filter(project=project).values_list("post", flat=True),
    }
    rows = (Post.objects.visible(project) | source.posts.all()).order_by("id")
    fields = ("id", "key", "parent_key", "subject", "split", "source", "group", "thread", "is_test")
    posts = [
        ThreadPost(
            pk, key, parent, subject, Placement(*placed), bool(part), own == source.pk, pk in used
        )
        for pk, key, parent, subject, part, own, *placed in rows.values_list(*fields).iterator()
    ]
    return [(post, to) for post, to in place_posts(posts) if to != post.placement]


def _save(moves: Iterable[Move]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(
            'UPDATE corpus_post SET "group" = %s, thread = %s, is_test = %s, draw = %s '
            "WHERE id = %s",
            [(*to, split.draw(to.group), post.id) for post, to in moves],
        )
