"""Loading what the queue and the imports recorded of a project's sample."""

from functools import partial

import numpy as np
from django.db.models import Exists, OuterRef

from annotator.core.arrays import ids_of, to_array
from annotator.core.batches import batches
from annotator.corpus.models import Import, Post
from annotator.labelling.models import Annotation, Answer, Assignment, Lane, Origin, Reason
from annotator.projects.models import Project
from ml.posts import Posts
from ml.questions import TOPIC
from ml.records import DRAWN, record
from ml.sample import Sample, TopicWork

_FAVOURED = record(post="i8", stratum="i8")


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
    )


def _listed_in(file: Import) -> np.ndarray:
    blanks = (
        Post.objects.filter(project=file.project_id, key__in=it) for it in batches(file.blanks)
    )
    return np.concatenate([ids_of(file.annotations.all()), *(ids_of(it, "id") for it in blanks)])


def _read_topic_work(project: Project, posts: Posts) -> TopicWork:
    on_topic = Answer.objects.filter(annotation=OuterRef("pk"), question__kind=TOPIC)
    counted = Annotation.objects.visible(project).filter(annotator__is_excluded=False)
    labelled = counted.exclude(role=Origin.ADJUDICATOR).filter(Exists(on_topic))
    queue = project.queue_rows
    done = ids_of(queue.filter(lane__in=Lane.values, missing=0))
    bare = ids_of(queue.filter(lane=Lane.STARTED, missing__gt=0, post__topics__frozen=[]))
    return TopicWork(
        answered=posts.holds(ids_of(labelled)),
        from_file=posts.holds(ids_of(labelled.filter(reason=Reason.FILE))),
        is_done=posts.holds(np.concatenate([done, bare])),
    )
