"""The one rule for when a post's prediction is stale, and the marks that it goes by."""

import hashlib
import json
from collections.abc import Collection, Mapping
from datetime import datetime

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from annotator.core.errors import Conflict
from annotator.corpus.models import Post
from annotator.labelling.models import Annotation, QueueRow
from annotator.learning.models import PredictedPost, Run
from annotator.projects.models import Project
from ml.refusal import Refusal


def live_run(project: Project) -> Run | None:
    return project.runs.filter(is_live=True).first()


def is_stale(project: Project, run: Run, post: str, *, is_strict: bool = True) -> Q:
    """A post's prediction is stale unless this run made or checked it since the project changed.

    Strictly, it is also stale once a better model has read the post, or an annotation may have
    added a topic to it. Both go on all the time and spoil no answer, so a download does not wait.
    `post` is the field that has the post's id.
    """
    fresh = PredictedPost.objects.filter(post=OuterRef(post), run=run, revision=project.revision)
    if not is_strict:
        return Q(~Exists(fresh))
    stale = Q(~Exists(fresh.exclude(signature="")))
    if project.has_topics:
        later = Annotation.objects.filter(
            project=project, created_at__gt=F("post__prediction__checked_at")
        )
        stale |= Q((f"{post}__in", later.values("post")))
    return stale


def stale_rows(project: Project, run: Run) -> QuerySet[QueueRow]:
    return project.queue_rows.filter(is_stale(project, run, "post"))


def _marks_of(run: Run, post_ids: Collection[int]) -> QuerySet[PredictedPost]:
    # The sum keeps SQLite from the run's index, by which it would read every post's prediction.
    return PredictedPost.objects.alias(by=F("run_id") + 0).filter(by=run.pk, post__in=post_ids)


def check_predictions(
    project: Project, run: Run, inputs: Mapping[int, object], now: datetime
) -> tuple[dict[int, str], set[int]]:
    """The signatures for these posts' new predictions, and those whose old ones are fresh again.

    `inputs` has all but the run that each post's answers depend on, as it was read after `now`.
    """
    signatures = {pk: _signature(own) for pk, own in inputs.items()}
    known = _marks_of(run, signatures).values_list("post", "signature")
    same = {pk for pk, signature in known if signature == signatures[pk]}
    _marks_of(run, same).update(revision=project.revision, checked_at=now)
    return signatures, same


def outdate(post_ids: Collection[int]) -> None:
    """A better model of the same run can now answer these posts."""
    PredictedPost.objects.filter(post__in=post_ids).update(signature="")


def current_run(project: Project) -> Run:
    """The live run, if it has predicted every post for the project as it stands."""
    if not (run := live_run(project)):
        raise Refusal("There are no predictions yet. Train a model first.")
    stale = is_stale(project, run, "pk", is_strict=False)
    if waiting := Post.objects.visible(project).filter(stale).count():
        raise Conflict(
            f"Run {run.pk} has yet to predict {waiting:,} of the posts. Try again shortly."
        )
    return run


def _signature(inputs: object) -> str:
    return hashlib.blake2b(json.dumps(inputs).encode(), digest_size=16).hexdigest()
