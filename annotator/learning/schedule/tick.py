"""Asking for the jobs that are due. Beat does so itself, since a labelling request has no time."""

import time
from collections import defaultdict
from dataclasses import dataclass, replace
from math import inf

from annotator.core.jobs.kinds import periodic
from annotator.core.jobs.models import BEAT, UNFINISHED, Status
from annotator.core.rows import query
from annotator.labelling.overlap import review_overlap
from annotator.learning.aiming import request_aim
from annotator.learning.models import Schedule
from annotator.learning.outside.borrowing import request_answers
from annotator.learning.predictions.packing import request_packing
from annotator.learning.predictions.refreshing import request_predictions
from annotator.learning.reading.encoding import request_chunks
from annotator.learning.runs.requesting import request_run, train
from annotator.learning.schedule.facts import read_facts
from annotator.learning.schedule.rules import Due, Plan, plan
from annotator.projects.models import Project

# Seconds between two looks at a project: while something stirs, and at rest.
BUSY_SECONDS = 3
IDLE_SECONDS = 60

# All that an idle server asks, ten times a second. The ORM would take longer to build it.
# Accounts count too, since someone from a file joins the team by getting one.
_SIGNS = """
SELECT id, q.version, revision, retrain_every, model_preset,
    (SELECT COUNT(*) + COUNT(user_id) FROM projects_annotator
        WHERE project_id = p.id AND NOT is_removed),
    EXISTS (SELECT 1 FROM jobs_job WHERE status IN (?)),
    EXISTS (SELECT 1 FROM jobs_job j WHERE status = ? AND j.project_id = p.id AND kind = ?)
FROM projects_project p JOIN labelling_queue q ON q.project_id = p.id
WHERE is_open AND NOT is_deleted
"""


@dataclass
class Watch:
    """When to look at a project next. To lose this costs one look, so it is not stored."""

    signs: object = None
    stirred_at: float = -inf
    looked_at: float = -inf
    reviewed: object = None  # the signs when its overlap was last reviewed
    run_version: float = inf  # the first version of the labels at which a run or an aim can be due

    def wants_look(self, now: float, signs: object, *, has_jobs: bool, may_run: bool) -> bool:
        if has_jobs or signs != self.signs:
            self.signs, self.stirred_at = signs, now
        pause = BUSY_SECONDS if self.stirred_at >= self.looked_at else IDLE_SECONDS
        return may_run or now - self.looked_at >= pause


_watches = defaultdict[int, Watch](Watch)


@periodic(0.1, (BEAT,))
def tick() -> None:
    now = time.monotonic()
    found = query(_SIGNS, [it.value for it in UNFINISHED], Status.RUNNING.value, train.name)
    for pk, version, *settings, has_jobs, is_run_going in found:
        watch = _watches[pk]
        may_run = version >= watch.run_version and not is_run_going
        if watch.wants_look(now, (version, settings), has_jobs=has_jobs, may_run=may_run):
            # Should the look fail, the next one comes soon, but not at once.
            watch.looked_at, watch.run_version, watch.signs = now, inf, None
            for project in Project.objects.filter(pk=pk).select_related("queue"):
                if watch.reviewed != (version, settings):  # it reads every answer
                    review_overlap(project)
                if (posts := request_due_jobs(project).posts_to_wait) is not None:
                    watch.run_version = version + posts  # a version finishes one post at most
            watch.signs = watch.reviewed = (version, settings)


def request_due_jobs(project: Project) -> Plan:
    """It writes nothing unless the project has changed since the last call."""
    facts = read_facts(project)
    due = plan(facts)
    marks = due.marks
    for job in due.jobs:
        match job:
            case Due.AIM:
                request_aim(project)
            case Due.RUN:
                request_run(project)
            case Due.SAME_RUN:
                for forced in project.runs.filter(is_live=True).values_list("forced", flat=True):
                    request_run(project, forced=forced)
            case Due.PREDICT:
                request_predictions(project)
            case Due.PACK:
                request_packing(project)
            case Due.ASK_BORROWED:
                request_answers(project)
            case Due.READ:
                marks = replace(marks, needs_reading=request_chunks(project))
    # Last, so that a crash repeats a request and never loses one.
    before = vars(facts.marks)
    if moved := {name: value for name, value in vars(marks).items() if value != before[name]}:
        Schedule.note(project, **moved)
    return due
