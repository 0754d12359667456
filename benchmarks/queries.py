"""Whether plain SQL pays: `manage.py shell -c "from benchmarks.queries import main; main()"`.

It times three of a labelling step's queries both ways, by turns, on a post that has been labelled.
"""

import statistics
import time
from collections.abc import Callable

from django.db import transaction

from annotator.core.rows import save, select
from annotator.labelling.models import Assignment
from annotator.labelling.state import queue_rows, select_rows

ROUNDS = 200


def _cpu_microseconds(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return 1e6 * (time.process_time() - start)


@transaction.atomic
def main() -> None:
    hold = Assignment.objects.select_related("project").latest("id")
    pairs: dict[str, tuple[Callable[[], object], Callable[[], object]]] = {
        "a post with its row and topics": (
            lambda: list(queue_rows(hold.project).filter(post=hold.post_id)),
            lambda: select_rows("WHERE corpus_post.id = ?", hold.post_id),
        ),
        "a post's assignments": (
            lambda: list(Assignment.objects.filter(post__in=[hold.post_id])),
            lambda: select(Assignment, "WHERE post_id IN (?)", [hold.post_id]),
        ),
        "an update": (lambda: hold.save(update_fields=["status"]), lambda: save(hold, "status")),
    }
    for name, pair in pairs.items():
        rounds = [list(map(_cpu_microseconds, pair)) for _ in range(ROUNDS)]
        orm, plain = map(statistics.median, zip(*rounds, strict=True))
        print(f"{name}: {orm:.0f} µs by the ORM, {plain:.0f} µs by plain SQL")
