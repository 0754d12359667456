"""Who gets which post. Every rule of the order is here, and `assignment.py` only carries it out.

A post waits in a lane, at a priority. `candidates` picks the lane, and takes its lowest priority.
How many people a post then goes to is `PostState.answers_wanted`.
"""

import random
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from django.db.models import Count, F, OuterRef, Subquery
from django.db.models.expressions import Combinable

from annotator.core.batches import batches
from annotator.core.bulk import insert, update
from annotator.corpus.models import Post
from annotator.labelling.models import Assignment, Lane, Queue, QueueRow, Reason
from annotator.labelling.questions import post_questions
from annotator.labelling.queue import locked_queue, start_post
from annotator.labelling.state import load_states, queue_rows, select_rows
from annotator.projects.models import Annotator, Project, Selection
from ml.records import DRAWN

# Posts that no model has ranked wait behind those that one has, in the random order.
UNRANKED = 1000.0
FRESH = (Lane.TEST, Lane.TRAINING)
# With fewer posts left to start, nobody fetches ahead one that another could be working on.
PREFETCH_MINIMUM = 20
# The posts that cover the key topics are picked greedily from a random pool.
COVERAGE_POOL = 1000
COVERAGE_POSTS = 50
# As many posts as a conversion rule needs.
POSTS_PER_TOPIC = 3


def admit_posts(project: Project, posts: Collection[Post]) -> None:
    """Give newly parsed posts their rows."""
    rows = [
        QueueRow(
            post=post,
            project_id=project.pk,
            group=post.group,
            lane=Lane.TEST if post.is_test else Lane.TRAINING,
            priority=UNRANKED + post.draw,
            reason=Reason.TEST if post.is_test else Reason.RANDOM,
        )
        for post in posts
    ]
    with locked_queue(project) as queue:
        queued = QueueRow.objects.filter(post__in=[post.pk for post in posts])
        known = set(queued.values_list("post", flat=True))
        rows = [row for row in rows if row.post_id not in known]
        started = project.queue_rows.filter(lane=Lane.STARTED, group__in=[r.group for r in rows])
        labelled = set(started.values_list("group", flat=True))
        for state in load_states(project, rows):
            state.count_slots()
            if state.row.group in labelled:
                state.row.lane = Lane.DUPLICATE
            queue.fresh_test += state.row.lane == Lane.TEST and state.row.slots > 0
            queue.fresh_training += state.row.lane == Lane.TRAINING and state.row.slots > 0
        names = "post_id", "group", "lane", "priority", "reason", "missing", "slots"
        cells = (
            (it.post_id, it.group, int(it.lane), it.priority, str(it.reason), it.missing, it.slots)
            for it in rows
        )
        insert(QueueRow, names, cells, project_id=project.pk)


def candidates(queue: Queue, annotator: Annotator) -> Iterator[QueueRow]:
    """The head of each lane in turn: one indexed read apiece."""
    head = (
        "WHERE corpus_post.id = (SELECT post_id FROM labelling_queuerow r "
        "WHERE project_id = ? AND lane = ? AND slots > 0 AND NOT EXISTS "
        "(SELECT 1 FROM labelling_assignment WHERE post_id = r.post_id AND annotator_id = ? "
        "AND status != ?) ORDER BY priority, post_id LIMIT 1)"
    )
    # Test posts keep to their share over time, but no annotator can count to the next one.
    started = queue.started_test + queue.started_training + 1
    is_due = random.random() < annotator.project.test_share * started - queue.started_test
    lanes = Lane.STARTED, *(FRESH if is_due else reversed(FRESH)), Lane.DUPLICATE
    for lane in [Lane.PILOT] if annotator.project.is_piloting else lanes:
        yield from select_rows(
            head, annotator.project_id, lane, annotator.pk, Assignment.Status.OPEN
        )


def record_draw(queue: Queue, row: QueueRow) -> None:
    """Count a post that is handed out for the first time, with the chance that it was."""
    left = 0
    if row.lane == Lane.TEST:
        left = queue.fresh_test
        queue.started_test, queue.fresh_test = queue.started_test + 1, left - 1
    elif row.lane == Lane.TRAINING:
        left = queue.fresh_training
        queue.started_training, queue.fresh_training = queue.started_training + 1, left - 1
    start_post(row, row.reason, 1 / left if left > 0 and row.reason in DRAWN else None)


def may_prefetch(queue: Queue) -> bool:
    return queue.fresh_test + queue.fresh_training > PREFETCH_MINIMUM


def count_fresh(project: Project) -> None:
    with locked_queue(project) as queue:
        rows = project.queue_rows.filter(lane__in=FRESH, missing__gt=0)
        counts = dict(rows.values_list("lane").annotate(Count("pk")))
        queue.fresh_test = counts.get(Lane.TEST, 0)
        queue.fresh_training = counts.get(Lane.TRAINING, 0)


def rank_by_model(project: Project, priorities: Mapping[int, float]) -> None:
    """Take a model's order for a batch of posts, if the project lets the model choose."""
    with locked_queue(project):
        # Read under the lock, since an admin may have chosen the random order in the meantime.
        if Project.objects.filter(pk=project.pk, selection=Selection.UNCERTAIN).exists():
            set_priorities(project, priorities, Reason.UNCERTAIN)


def follow_selection(project: Project) -> None:
    """Drop any ranks that the project's way of choosing posts has no use for."""
    if project.selection == Selection.RANDOM:
        reset_priorities(project)
    else:
        drop_aim(project)


def cover_key_topics(project: Project) -> None:
    """Before there is a model, serve first the posts whose uncovered topics are the commonest.

    Those would be no random sample, so a project that draws by lot goes without.
    """
    if project.selection == Selection.RANDOM or not project.has_topics:
        return
    if project.queue_rows.exclude(suggestion=None).exists():
        return
    rows = queue_rows(project).filter(lane=Lane.TRAINING, slots__gt=0)
    posts = [row.post for row in rows.order_by("priority", "post")[:COVERAGE_POOL]]
    topics = {
        post.pk: [each.key for each in questions if each.question.traits.is_per_post]
        for post, questions in zip(posts, post_questions(project, posts), strict=True)
    }
    common = Counter(key for keys in topics.values() for key in keys)
    covered: Counter[str] = Counter()

    def gain(post_id: int) -> int:
        return sum(common[key] for key in topics[post_id] if covered[key] < POSTS_PER_TOPIC)

    priorities: dict[int, float] = {}
    while topics and len(priorities) < COVERAGE_POSTS and gain(best := max(topics, key=gain)):
        priorities[best] = UNRANKED - COVERAGE_POSTS + len(priorities)
        covered.update(topics.pop(best))
    set_priorities(project, priorities, Reason.COVERAGE)


def set_priorities(project: Project, priorities: Mapping[int, float], reason: str) -> None:
    """Rank a batch of posts, lowest first, below `UNRANKED`. Test posts keep their order."""
    rows = [(pk, float(rank), str(reason)) for pk, rank in priorities.items()]
    with locked_queue(project):
        update(QueueRow, ["priority", "reason"], rows, f"lane = {Lane.TRAINING.value}")


def reset_priorities(project: Project) -> None:
    """Put the waiting posts that a model had chosen back in the random order."""
    draw = _place_by_lot()
    ranked = project.queue_rows.filter(lane=Lane.TRAINING).exclude(reason__in=DRAWN)
    for batch in batches(list(ranked.values_list("post", flat=True)), 5_000):
        with locked_queue(project):
            waiting = QueueRow.objects.filter(post__in=batch, lane=Lane.TRAINING)
            waiting.update(priority=draw + UNRANKED, reason=Reason.RANDOM)


def drop_aim(project: Project) -> None:
    """Put the posts that an aim had ranked back in the random order."""
    ranked = project.queue_rows.filter(lane=Lane.TRAINING, slots__gt=0, priority__lt=UNRANKED)
    with locked_queue(project):
        aimed = ranked.filter(reason=Reason.AIMED)
        aimed.update(priority=UNRANKED + _place_by_lot(), reason=Reason.RANDOM)


def leave_pilot(project: Project) -> None:
    """Put a pilot's posts back at their lots, as if nobody had seen them."""
    rows = project.queue_rows.filter(lane=Lane.PILOT)
    started = project.queue_rows.filter(lane=Lane.STARTED).values("group")
    rows.update(priority=UNRANKED + _place_by_lot())
    rows.filter(group__in=started).update(lane=Lane.DUPLICATE)
    rows.update(lane=Lane.TRAINING)


def serve_first(project: Project, post_ids: Collection[int]) -> None:
    """Put those of these posts that are started before the others that are, still by lot."""
    rows = project.queue_rows.filter(lane=Lane.STARTED, post__in=post_ids)
    rows.update(priority=_place_by_lot() - UNRANKED)


def _place_by_lot() -> Combinable:
    return Subquery(Post.objects.filter(pk=OuterRef("post")).values("draw")) / F("copies")


def queue_head(project: Project, count: int) -> list[int]:
    """The ids of the training posts that will be served next."""
    rows = project.queue_rows.filter(lane=Lane.TRAINING, slots__gt=0).order_by("priority", "post")
    return list(rows.values_list("post", flat=True)[:count])
