"""Asking for a run, cancelling it, making one live and pruning the old ones."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from pydantic import Field

from annotator.core.batches import delete_in_batches
from annotator.core.jobs.kinds import job_kind
from annotator.core.jobs.models import QUICK, Job, Status
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import cancel, enqueue
from annotator.core.requests import StrictRequest, Text
from annotator.labelling.progress import finished_count
from annotator.labelling.queue import locked_queue
from annotator.learning.models import HeldOutAnswer, PredictedPost, Run, Schedule, StoredSystem
from annotator.learning.predictions.refreshing import request_predictions
from annotator.learning.runs.topic_tags import request_topic_tags
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from annotator.projects.questions import load_codebook
from ml.models.registry import serves, systems
from ml.questions import TAG, TOPIC
from ml.refusal import Refusal

KEPT_RUNS = 10  # older ones keep their report and lose their models


class RunRequest(StrictRequest):
    model: Text = Field(default="", description="Forces a system, such as `crdd-both`.")


def run_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=train.name)


def usable_systems(project: Project) -> list[str]:
    """Those that a run may be forced to use."""
    codebook = load_codebook(project)
    groups = codebook.groups + [TAG] * codebook.asks(TOPIC)
    return [name for name in systems() if any(serves(name, group) for group in groups)]


@transaction.atomic
def request_run(
    project: Project,
    requested_by: str = "",
    *,
    forced: str = "",
    wait_for_encoders: bool = False,
    encode_all: bool = False,
) -> Job:
    """One run goes at a time and one waits; further requests merge into the waiting one.

    `requested_by` is a person's name, or empty when the app itself asks.
    """
    if forced and forced not in (usable := usable_systems(project)):
        fault = "serves no question of this project" if forced in systems() else "is not a model"
        raise Refusal(f"“{forced}” {fault}. Choose from: {', '.join(usable)}.")
    arguments = {
        "requested_by": requested_by,
        "forced": forced,
        "wait_for_encoders": wait_for_encoders,
        "encode_all": encode_all,
    }
    job = enqueue(train, project, key=train.name, **arguments)
    if forced or wait_for_encoders:
        run_jobs(project).filter(pk=job.pk, status=Status.WAITING).update(arguments=arguments)
    _count_from_now(project)
    return job


@transaction.atomic
def cancel_run(project: Project, actor: Annotator | None = None) -> None:
    """Stop the run in hand and the one that waits. The live run stays live."""
    if not cancel(run_jobs(project)):
        raise Refusal("No run is waiting or running.")
    _count_from_now(project)  # or a run that fell due meanwhile would start at once
    log_action(project, actor, "cancel_run", "Cancelled a run")


def _count_from_now(project: Project) -> None:
    asked = load_codebook(project).to_json()
    Schedule.note(project, finished_posts=finished_count(project), scheme_json=asked)


def restore_run(run: Run, actor: Annotator | None = None) -> None:
    """Put an earlier run back. It stays live until the next run ends."""
    with locked_queue(run.project):
        if not run.finished_at or not StoredSystem.objects.filter(run=run).exists():
            raise Refusal(f"Only the last {KEPT_RUNS} runs keep their models and can be put back.")
        go_live(run)
        log_action(run.project, actor, "restore_run", f"Put run {run.pk} back", run=run.pk)


def go_live(run: Run) -> None:
    with locked_queue(run.project):
        run.project.runs.filter(is_live=True).update(is_live=False)
        run.is_live, run.finished_at = True, run.finished_at or timezone.now()
        run.save(update_fields=["is_live", "finished_at"])
        request_predictions(run.project)


def prune_runs(project: Project) -> None:
    kept = Run.objects.whole().filter(project=project).order_by("-id").values_list("id", flat=True)
    with locked_queue(project):
        old = project.runs.filter(is_live=False, system__isnull=False)
        ids = list(old.exclude(pk__in=list(kept[:KEPT_RUNS])).values_list("id", flat=True))
        StoredSystem.objects.filter(run__in=ids).delete()
    unused = kept.filter(~Exists(PredictedPost.objects.filter(run=OuterRef("pk"))), system=None)
    pruned = list(unused.filter(held_out__isnull=False).distinct())
    delete_in_batches(HeldOutAnswer.objects.filter(run__in=pruned))


@job_kind("train", QUICK)
def train(
    progress: Progress, requested_by: str, forced: str, wait_for_encoders: bool, encode_all: bool
) -> dict[str, int]:
    from annotator.learning.runs.fitting import fit_run
    from ml.runs.model_selection import Chooser

    run = fit_run(progress, Chooser(forced, wait_for_encoders, encode_all), requested_by)
    with transaction.atomic():
        progress.confirm()
        go_live(run)
        request_topic_tags(progress.project, forced)
    prune_runs(progress.project)
    return {"run": run.pk}
