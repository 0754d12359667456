"""Pointing the queue at the study's focus.

An aim needs no run of its own. It takes the last whole pack of predictions, and recalibrates those
on today's labels. So it follows new labels at once, however long the corpus takes to predict.
"""

import numpy as np
from django.db.models.functions import Length

from annotator.core.arrays import to_array
from annotator.core.jobs.kinds import job_kind
from annotator.core.jobs.models import QUICK
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import enqueue
from annotator.corpus.loading import scan_posts
from annotator.labelling.favours import favour_factors
from annotator.labelling.models import Origin
from annotator.labelling.sampling import store_aim
from annotator.projects.models import Project, Selection
from annotator.results.study import TIMED, load_study
from ml.aiming import Wish, next_aim, reading_times
from ml.posts import Posts
from ml.records import record

_LENGTH = record(post="i8", length="i8")
_TIMED = record(post="i8", seconds="f8")


def request_aim(project: Project) -> None:
    enqueue(renew_aim, project, key=renew_aim.name)


@job_kind("renew_aim", QUICK)
def renew_aim(progress: Progress) -> None:
    aim_queue(progress.project)


def aim_queue(project: Project) -> None:
    if project.selection != Selection.RANDOM:
        return
    study = load_study(project)
    if not len(posts := study.posts):
        return
    focus = study.codebook.focus.key if study.codebook.focus else ""
    factors = favour_factors(project, study.sample.favoured)
    aim = next_aim(study, Wish(focus, project.focus_by, post_seconds(project, posts), factors))
    if aim.sizes.any() or study.sample.aim:
        store_aim(project, posts, aim, study.sample.handed_out)


def post_seconds(project: Project, posts: Posts) -> np.ndarray:
    """How long each post would take this team."""

    def read_lengths() -> np.ndarray:
        found = to_array(scan_posts(project, posts.ids).values_list("id", Length("text")), _LENGTH)
        return posts.spread(found["post"], found["length"], 0)

    lengths = posts.memo("lengths", read_lengths)
    rows = project.annotations.filter(role=Origin.ANNOTATOR, seconds__gt=0).order_by("-id")
    timed = to_array(rows.values_list("post", "seconds")[:TIMED], _TIMED)
    timed = timed[posts.has(timed["post"])]
    return reading_times(lengths, lengths[posts.rows(timed["post"])], timed["seconds"])
