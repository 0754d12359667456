"""The resampled splits and the learning curves of the multilabel models, as jobs on request."""

from dataclasses import asdict, dataclass
from datetime import datetime
from functools import partial

from django.db import transaction
from django.utils import timezone
from pydantic import TypeAdapter

from annotator.core.jobs.kinds import always, job_kind
from annotator.core.jobs.models import BULK, Job
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import enqueue
from annotator.learning.models import StoredAnalysis
from annotator.learning.predictions.staleness import live_run
from annotator.projects.models import Project
from ml.models.base import CannotTrain
from ml.models.multilabel.analyses import COMPARED, Comparison, learning_curves, resampled_splits
from ml.questions import TAG, TARGET, TOPIC
from ml.readers.outputs import EncoderUnavailable
from ml.refusal import Refusal
from ml.runs.report import ModelChoice

SPLITS = "splits"
CURVES = "curves"
ANALYSES = {SPLITS: resampled_splits, CURVES: learning_curves}
SUBJECTS = {TAG: "tags", TARGET: "targets", TOPIC: "key topics as tags"}

_COMPARISON = TypeAdapter(Comparison)


@dataclass(frozen=True)
class Analysis:
    job: Job | None  # the newest, which may be unfinished or have failed
    comparison: Comparison | None  # from the last one that succeeded
    finished_at: datetime | None


def request_analysis(project: Project, analysis: str, group: str) -> Job:
    """Asking again while it is under way gives the same job."""
    if analysis not in ANALYSES or group not in SUBJECTS:
        raise Refusal(f"Choose {' or '.join(ANALYSES)}, for one of: {', '.join(SUBJECTS)}.")
    _live_choice(project, group)
    job = _newest_job(project, analysis, group)
    if job and not job.is_finished:
        return job
    return enqueue(analyse, project, key=_key(analysis, group), analysis=analysis, subject=group)


def latest_analysis(project: Project, analysis: str, group: str) -> Analysis:
    job = _newest_job(project, analysis, group)
    if stored := project.analyses.filter(name=analysis, kind=group).first():
        return Analysis(job, _COMPARISON.validate_python(stored.comparison), stored.finished_at)
    return Analysis(job, None, None)


@job_kind("analyse", BULK, is_long=always)
def analyse(progress: Progress, analysis: str, subject: str) -> None:
    from annotator.learning.context import project_context
    from annotator.learning.runs.examples import load_examples
    from ml.models.multilabel.topic_tags import tag_study
    from ml.runs.trials import Experiment

    project = progress.project
    tuned = {it.name: it.settings for it in _live_choice(project, subject).candidates}
    progress.report("Reading the labels")
    context = project_context(project)
    study = Experiment(context, load_examples(project).training, stage=progress.report)
    try:
        comparison = ANALYSES[analysis](
            tag_study(study) if subject == TOPIC else study,
            TAG if subject == TOPIC else subject,
            {name: tuned.get(name, {}) for name in COMPARED},
            partial(progress.report, "Fitting the models"),
        )
    except (CannotTrain, EncoderUnavailable) as cause:
        raise Refusal(str(cause)) from None
    result = {"comparison": asdict(comparison), "finished_at": timezone.now()}
    with transaction.atomic():
        progress.confirm()
        StoredAnalysis.objects.update_or_create(
            project=project, name=analysis, kind=subject, defaults=result
        )


def _live_choice(project: Project, group: str) -> ModelChoice:
    if (run := live_run(project)) and (report := run.report.multilabel(group)):
        return report.choice
    raise Refusal(f"There is no model for {SUBJECTS[group]} yet. Label some posts and retrain.")


def _newest_job(project: Project, analysis: str, group: str) -> Job | None:
    return project.jobs.filter(key=_key(analysis, group)).order_by("id").last()


def _key(analysis: str, group: str) -> str:
    return f"{analyse.name} {analysis} {group}"
