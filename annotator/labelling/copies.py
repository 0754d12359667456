"""A text's chance of being drawn grows with its copies, so a much-copied one is always labelled."""

from django.db.models import Case, Count, F, Max, Min, Q, When

from annotator.core.batches import batches
from annotator.labelling.queue import locked_queue
from annotator.labelling.selection import FRESH, UNRANKED
from annotator.projects.models import Project


def count_copies(project: Project) -> None:
    """Move each waiting text to its lot over its number of copies, after posts came or went."""
    texts = project.queue_rows.values("group").annotate(
        count=Count("pk"), least=Min("copies"), most=Max("copies")
    )
    by_count: dict[int, list[str]] = {}
    for group, count in texts.filter(~Q(least=F("count"), most=F("count"))).values_list(
        "group", "count"
    ):
        by_count.setdefault(count, []).append(group)
    for count, groups in by_count.items():
        place = (F("priority") - UNRANKED) * F("copies") / count
        # As a filter, the lanes would have SQLite go through every waiting post for each batch.
        moved = When(lane__in=FRESH, priority__gte=UNRANKED, then=UNRANKED + place)
        priority = Case(moved, default=F("priority"))
        for batch in batches(groups):
            rows = project.queue_rows.filter(group__in=batch)
            with locked_queue(project):
                rows.update(priority=priority, copies=count)
