"""Loading what the queue and the imports recorded of a project's sample."""

from base64 import b64decode, b64encode
from functools import partial

import numpy as np
from django.db.models import Exists, OuterRef

from annotator.core.arrays import ids_of, to_array
from annotator.core.batches import batches
from annotator.corpus.models import Import, Post
from annotator.labelling.models import AimPart, Annotation, Answer, Assignment, Lane, Origin, Reason
from annotator.labelling.queue import locked_queue
from annotator.labelling.selection import drop_aim, set_priorities
from annotator.projects.models import Project, Selection
from ml.posts import Posts
from ml.questions import TOPIC
from ml.records import DRAWN, PILOT, record
from ml.sample import Aim, Sample, TopicWork

_FAVOURED = record(post="i8", stratum="i8")
AIMED_TEXT = record(lot="<f8", floor="<f4", size="<f4")
TEXTS_A_PART = 20_000
HEAD = 2_000  # texts that are ranked by an aim; far more than are labelled before the next


def load_sample(project: Project, posts: Posts) -> Sample:
    rows = project.queue_rows
    favoured = to_array(rows.filter(stratum__gt=0).values_list("post", "stratum"), _FAVOURED)
    files = project.imports.filter(status=Import.Status.READY, is_random=True)
    started = rows.filter(lane=Lane.STARTED)
    skipped = project.assignments.filter(status=Assignment.Status.SKIPPED)
    return Sample(
        posts,
        handed_out=posts.holds(ids_of(started.filter(reason__in=DRAWN))),
        skipped=posts.holds(np.append(ids_of(skipped), ids_of(started.filter(was_skipped=True)))),
        favoured=posts.spread(favoured["post"], favoured["stratum"], 0),
        random_files={file.pk: posts.holds(_listed_in(file)) for file in files},
        read_topic_work=partial(_read_topic_work, project, posts),
        aim=_load_aim(project, posts),
    )


def store_aim(project: Project, posts: Posts, aim: Aim, handed_out: np.ndarray) -> None:
    """Record the chances, and have the queue follow them."""
    # A floor is at the lot of the first text that was not drawn, and must not be rounded past it.
    floors = np.where(aim.floors < 1, aim.floors * (1 - 1e-6), 1)
    texts = np.rec.fromarrays([aim.lots, floors, aim.sizes], AIMED_TEXT)
    parts = [
        AimPart(
            project=project, content=b64encode(texts[at : at + TEXTS_A_PART].tobytes()).decode()
        )
        for at in range(0, len(texts), TEXTS_A_PART)
    ]
    is_waiting = ~posts.any_copy(handed_out) & ~posts.is_test[posts.originals]
    waiting = np.flatnonzero(is_waiting & (texts["size"] > 0))
    head = waiting[np.argsort(texts["lot"][waiting] / texts["size"][waiting])[:HEAD]]
    ranks = {pk: at / HEAD for at, pk in enumerate(posts.ids[posts.originals[head]].tolist())}
    with locked_queue(project):
        # Read under the lock, since an admin may have let the model choose in the meantime.
        if Project.objects.filter(pk=project.pk, selection=Selection.RANDOM).exists():
            project.aim_parts.all().delete()
            AimPart.objects.bulk_create(parts)
            drop_aim(project)
            set_priorities(project, ranks, Reason.AIMED)


def _load_aim(project: Project, posts: Posts) -> Aim | None:
    parts = project.aim_parts.order_by("id")

    def read() -> Aim | None:
        content = b"".join(map(b64decode, parts.values_list("content", flat=True)))
        texts = np.frombuffer(content, AIMED_TEXT)
        return (
            Aim(*(texts[it].astype(float) for it in ("lot", "floor", "size"))) if content else None
        )

    last = parts.values_list("id", flat=True).last()
    return posts.memo(("aim", last), read) if last else None


def _listed_in(file: Import) -> np.ndarray:
    blanks = (
        Post.objects.filter(project=file.project_id, key__in=it) for it in batches(file.blanks)
    )
    return np.concatenate([ids_of(file.annotations.all()), *(ids_of(it, "id") for it in blanks)])


def _read_topic_work(project: Project, posts: Posts) -> TopicWork:
    on_topic = Answer.objects.filter(annotation=OuterRef("pk"), question__kind=TOPIC)
    counted = Annotation.objects.visible(project).filter(annotator__is_excluded=False)
    counted = counted.exclude(purpose=PILOT)
    labelled = counted.exclude(role=Origin.ADJUDICATOR).filter(Exists(on_topic))
    queue = project.queue_rows
    done = ids_of(queue.filter(lane__in=Lane.values, missing=0))
    bare = ids_of(queue.filter(lane=Lane.STARTED, missing__gt=0, post__topics__frozen=[]))
    return TopicWork(
        answered=posts.holds(ids_of(labelled)),
        from_file=posts.holds(ids_of(labelled.filter(reason=Reason.FILE))),
        is_done=posts.holds(np.concatenate([done, bare])),
    )
