"""Leading each reviewer to a dispute that no other reviewer has open."""

from django.conf import settings
from django.utils import timezone

from annotator.agreement.disputes import DisputeState, find_disputes
from annotator.labelling.models import ReviewHold
from annotator.labelling.queue import locked_queue
from annotator.projects.models import Annotator


def held_by_others(reviewer: Annotator) -> dict[int, str]:
    """The other reviewers' names, by the id of the post that each has open."""
    holds = ReviewHold.objects.filter(
        reviewer__project=reviewer.project, expires_at__gt=timezone.now()
    )
    return dict(holds.exclude(reviewer=reviewer).values_list("post", "reviewer__name"))


def hold(reviewer: Annotator, post_id: int) -> None:
    """In place of their last. An excluded reviewer cannot decide, and so keeps nobody away."""
    if not reviewer.is_excluded:
        held = {"post_id": post_id, "expires_at": timezone.now() + settings.HOLD_TIME}
        ReviewHold.objects.update_or_create(reviewer=reviewer, defaults=held)


def take_turn(reviewer: Annotator, start: int | None) -> int | None:
    """Hold the first free, open dispute from this post on, so that skipped ones wait."""
    found = find_disputes(reviewer.project)
    place = next((n for n, it in enumerate(found) if it.post_id == start), 0)
    queue = [it.post_id for it in found[place:] + found[:place] if it.state == DisputeState.OPEN]
    with locked_queue(reviewer.project):
        taken = held_by_others(reviewer)
        ReviewHold.objects.filter(reviewer=reviewer).delete()
        if post_id := next((pk for pk in queue if pk not in taken), None):
            hold(reviewer, post_id)
    return post_id
