"""Scoring the multilabel models on a project's key topics, once for each doubling of labels.

They answer no question, so no run waits for them: this job adds their scores to the live report.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import QuerySet

from annotator.core.jobs.kinds import job_kind
from annotator.core.jobs.models import BULK, Job
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import enqueue
from annotator.learning.models import Run
from annotator.learning.predictions.staleness import live_run
from annotator.projects.models import Project
from ml.models.base import CannotTrain
from ml.models.registry import MODELS, candidates, serves
from ml.questions import TAG
from ml.readers.outputs import EncoderUnavailable
from ml.readers.sentence_encoder import SentenceEncoder
from ml.runs.report import GroupReport

if TYPE_CHECKING:
    from ml.runs.trials import Experiment

QUICKLY_SCORED = 300  # training posts, which take about ten seconds
ENCODED_IN_ONE_TURN = 32  # posts; then other bulk work goes first


def topic_tag_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=score_topic_tags.name)


def request_topic_tags(project: Project, forced: str) -> None:
    """A run that was forced to use another kind of model asks for none."""
    if project.has_topics and (not forced or serves(forced, TAG)):
        enqueue(score_topic_tags, project, key=score_topic_tags.name)


def _has_many_labels(job: Job) -> bool:
    return job.project.runs.filter(is_live=True, training_posts__gt=QUICKLY_SCORED).exists()


@job_kind("score_topic_tags", BULK, is_long=_has_many_labels)
def score_topic_tags(progress: Progress) -> None:
    from annotator.learning.context import build_context
    from annotator.learning.runs.examples import load_examples
    from ml.models.multilabel.topic_tags import scores_stand, tag_report, tag_study
    from ml.runs.model_selection import Chooser
    from ml.runs.trials import Experiment

    project = progress.project
    if not (run := live_run(project)):
        return
    progress.report("Reading the labels")
    examples, context = load_examples(project), build_context(run.codebook, run.seed, run.settings)
    try:
        study = tag_study(
            Experiment(context, examples.training, examples.test, stage=progress.report)
        )
    except CannotTrain as cause:
        _store(progress, None, [f"The multilabel models have nothing to learn. {cause}"])
        return
    if (before := _last_scores(run)) and scores_stand(study, run.forced, before):
        _store(progress, before, [])
    elif not project.encoding_paused and _encode_some(study, run.forced):
        request_topic_tags(project, run.forced)
    else:
        chooser = Chooser(run.forced, wait_for_encoders=not project.encoding_paused)
        _store(progress, tag_report(study, chooser), chooser.left_out())


def _last_scores(run: Run) -> GroupReport | None:
    """A run that began before the last scores were stored has not carried them over."""
    recent = Run.objects.whole().filter(project=run.project_id, pk__lte=run.pk).order_by("-id")[:2]
    reports = (it.report.key_topic_tags for it in recent if it.settings == run.settings)
    return next(filter(None, reports), None)


def _encode_some(study: "Experiment", forced: str) -> bool:
    """Whether there were posts to encode, and an encoder for them."""
    if not any(MODELS[name].reads for name in candidates(TAG, forced)):
        return False
    encoder = SentenceEncoder(study.context.encoders)
    texts = list(dict.fromkeys(it.post.text for it in (*study.training, *study.test)))
    missing = [text for text, found in zip(texts, encoder.stored(texts), strict=True) if not found]
    study.stage(f"Encoding {len(missing):,} more posts")
    try:
        encoder.vectors(missing[:ENCODED_IN_ONE_TURN])
    except EncoderUnavailable:
        return False  # the choice of model notes the cause
    return bool(missing)


@transaction.atomic
def _store(progress: Progress, scores: GroupReport | None, notes: Sequence[str]) -> None:
    """On whichever run is live by now."""
    progress.confirm()
    for run in progress.project.runs.filter(is_live=True).select_for_update():
        notes = list(dict.fromkeys([*run.report.notes, *notes]))
        run.report_json = asdict(replace(run.report, key_topic_tags=scores, notes=notes))
        run.save(update_fields=["report_json"])
