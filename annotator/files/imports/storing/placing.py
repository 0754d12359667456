"""Keep each thread on one side of the test split, as an import brings posts or their parents."""

from collections.abc import Iterable
from itertools import filterfalse

from django.db import transaction
from django.db.models import Q

from annotator.core.batches import batches
from annotator.core.bulk import update
from annotator.core.jobs.running import Progress
from annotator.core.pages.wording import counted
from annotator.corpus import split
from annotator.corpus.models import Import, Post
from annotator.corpus.threads import Placement, ThreadPost, place_posts
from annotator.labelling.models import Annotation, Assignment, Lane, QueueRow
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


def place_earlier_posts(source: Import, progress: Progress) -> list[Move]:
    """In short transactions, while people go on labelling. Returns the moves for `finish_placing`.

    Those take a test post that is in use to the training posts, which a failed import must not do.
    """
    while True:
        moves = _moves(source)
        if all(_apply(source, it, progress) for it in batches(filterfalse(_loses_test, moves))):
            return list(filter(_loses_test, moves))


def _loses_test(move: Move) -> bool:
    post, to = move
    return post.is_used and post.placement.is_test and not to.is_test


def _apply(source: Import, moves: list[Move], progress: Progress) -> bool:
    """False if somebody has since been handed a post that was to move, which changes the plan."""
    progress.report("Finding threads")
    shifted = [post.id for post, to in moves if _changes_place(post, to) and not post.is_used]
    with locked_queue(source.project):
        progress.confirm()
        if _used(source, shifted):
            return False
        _move(moves)
    return True


def _changes_place(post: ThreadPost, to: Placement) -> bool:
    return post.placement._replace(thread=to.thread) != to


def _move(moves: list[Move]) -> None:
    """Posts that wait are queued again, as new posts are."""
    _save(moves)
    changed = [post.id for post, to in moves if _changes_place(post, to)]
    QueueRow.objects.filter(post__in=changed).exclude(lane=Lane.STARTED).delete()


def _used(source: Import, among: list[int] | None = None) -> set[int]:
    earlier = Annotation.objects.visible(source.project, among).filter(~Q(source=source))
    own = Q(project=source.project) if among is None else Q(post__in=among)
    return {
        *earlier.values_list("post", flat=True),
        *Assignment.objects.filter(own).values_list("post", flat=True),
    }


def finish_placing(source: Import, moves: list[Move]) -> str:
    """Call as the import becomes visible. Returns what its user should know."""
    with locked_queue(source.project):
        _move(moves)
    if not moves:
        return ""
    lost = counted(len(moves), "test post")
    return (
        f"Moved {lost} that somebody had worked on to the training posts. "
        "This file links them to training posts, and a thread stays on one side."
    )


def _moves(source: Import) -> list[Move]:
    project = source.project
    if not any(
        project.posts.filter(**{f"{it}__gt": ""}).exists() for it in ("parent_key", "subject")
    ):
        return []
    used = _used(source)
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
    rows = ((post.id, *to, split.draw(to.group)) for post, to in moves)
    update(Post, (*Placement._fields, "draw"), rows)
