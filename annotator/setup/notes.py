"""Reviewers' replies to the notes that annotators leave on posts."""

from collections.abc import Iterable

from django.db.models import QuerySet
from django.utils import timezone

from annotator.labelling.models import Assignment, Flag
from annotator.labelling.queue import locked_queue
from annotator.projects.models import Annotator


def visible_flags(member: Annotator) -> QuerySet[Flag]:
    return member.project.flags.all() if member.is_reviewer else member.flags.all()


def unseen_replies(member: Annotator) -> QuerySet[Flag]:
    return member.flags.filter(seen_at=None).exclude(reply="")


def reply_to(reviewer: Annotator, flag: Flag, reply: str) -> None:
    flag.reply, flag.reviewer, flag.replied_at, flag.seen_at = reply, reviewer, timezone.now(), None
    flag.save(update_fields=["reply", "reviewer", "replied_at", "seen_at"])


def mark_seen(member: Annotator, flags: Iterable[Flag]) -> None:
    """From now on, the member's answers on the posts of these replies are not independent."""
    replied = [flag for flag in flags if flag.reply]
    posts = {flag.post_id for flag in replied if flag.reviewer_id != member.pk}
    if not replied:
        return
    with locked_queue(member.project):
        Assignment.objects.bulk_create(
            (Assignment(project=member.project, post_id=pk, annotator=member) for pk in posts),
            ignore_conflicts=True,
        )
        member.assignments.filter(post__in=posts).update(advised=True)
        shown = unseen_replies(member).filter(pk__in=[flag.pk for flag in replied])
        shown.update(seen_at=timezone.now())
