"""Doing one run and storing it. Only workers and commands import this."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from django.db.models import Count, Max
from django.utils import timezone

from annotator.core.batches import batches
from annotator.core.jobs.running import Progress
from annotator.corpus.topics import parsed_count
from annotator.labelling.models import Annotation
from annotator.labelling.queue import locked_queue
from annotator.learning.context import model_settings, project_context
from annotator.learning.models import HeldOutAnswer, Run, Schedule, StoredSystem
from annotator.learning.predictions.answers import answer_cells, insert_answers, save_new_topics
from annotator.learning.predictions.reordering import reorder_next_posts
from annotator.learning.predictions.staleness import live_run
from annotator.learning.runs.examples import Examples, load_examples, load_posts, unlabelled_ids
from annotator.learning.runs.outdated import excluded_ids
from annotator.projects.models import Project
from annotator.projects.questions import load_questions
from ml.data import Example, ParsedPost, Prediction
from ml.models.base import CannotTrain
from ml.readers.outputs import EncoderUnavailable
from ml.refusal import Refusal
from ml.runs import pipeline
from ml.runs.model_selection import Chooser
from ml.runs.report import Report
from ml.runs.trials import Experiment

TOO_EARLY = (
    "No post outside the test set has a label yet. Label some posts first. Meanwhile, "
    "Set up → Try a wording shows how the model reads your codebook."
)


def fit_run(progress: Progress, chooser: Chooser, requested_by: str) -> Run:
    """Store a whole run that is not live yet, or refuse with what is missing."""
    project, started = progress.project, timezone.now()
    if not parsed_count(project):
        raise Refusal("There is nothing to train on yet: import posts, and label some.")
    if not project.has_codebook:
        raise Refusal("There is nothing to learn yet. Write the codebook first.")
    progress.report("Reading the labels")
    project.runs.filter(finished_at=None).delete()  # what an interrupted run left
    seen = Annotation.objects.visible(project).aggregate(
        last_annotation=Max("id", default=0), annotations=Count("id")
    )
    excluded = excluded_ids(project)
    # Before the run, during which a question may be renamed or deleted.
    of_scheme = {each.key: each for each in load_questions(project).values() if not each.phrase}
    examples = load_examples(project)
    study = _study(project, examples, progress)
    previous = _comparable_run(project)
    try:
        if previous:
            reorder_next_posts(previous, study, chooser)
        outcome = pipeline.run(study, chooser, previous.report if previous else None)
    except (CannotTrain, EncoderUnavailable) as missing:
        if isinstance(missing, CannotTrain) and not (study.training or chooser.wait_for_encoders):
            raise Refusal(TOO_EARLY) from None
        raise Refusal(str(missing)) from None
    finally:
        Schedule.note(project, wants_encoding=chooser.wants_encoding)
    if examples.omitted:
        outcome.report.notes.append(
            f"A run takes a sample of so many labels: {examples.omitted:,} posts were left out."
        )
    progress.report("Storing the run")
    save_new_topics(project, examples.questions.values())
    run = project.runs.create(
        requested_by=requested_by,
        forced=chooser.forced,
        seed=project.seed,
        settings=model_settings(project),
        **seen,
        excluded_ids=excluded,
        test_share=project.test_share,
        training_posts=len(examples.training),
        test_posts=len(examples.test),
        answers=sum(len(given) for example in examples.training for given in example.answers),
        scores=_scores(outcome.report),
        started_at=started,
        scheme_json=study.context.codebook.to_json(),
        question_ids={key: it.pk for key, it in (of_scheme | examples.questions).items()},
        report_json=asdict(outcome.report),
    )
    StoredSystem.objects.create(run=run, content=outcome.system.to_bytes())
    _store_held_out(run, examples.training, outcome.out_of_fold, is_test=False)
    _store_held_out(run, examples.test, outcome.test, is_test=True)
    return run


def _study(project: Project, examples: Examples, progress: Progress) -> Experiment:
    def unlabelled() -> list[ParsedPost]:
        training = {example.post.id for example in examples.training}
        return load_posts(project, unlabelled_ids(project, training))

    context = project_context(project)
    return Experiment(context, examples.training, examples.test, unlabelled, progress.report)


def _comparable_run(project: Project) -> Run | None:
    """The live one, if any. But a choice of model says nothing about other encoders."""
    run = live_run(project)
    return run if run and run.settings == model_settings(project) else None


def _scores(report: Report) -> dict[str, Mapping[str, object]]:
    return {
        group: {"model": it.model, "metric": it.metric, "basis": it.basis}
        | {"unread_posts": it.unread_posts}
        | asdict(it.score)
        for group, it in report.groups.items()
    }


def _store_held_out(
    run: Run, examples: Sequence[Example], predictions: Sequence[Prediction], *, is_test: bool
) -> None:
    rows = (
        [
            *(run.pk, example.post.id, run.question_ids[key], is_test),
            example.consensus.get(key, ""),
            *answer_cells(answer, run.codebook.values(key)),
        ]
        for example, prediction in zip(examples, predictions, strict=True)
        for key, answer in prediction.items()
        if key in run.question_ids
    )
    columns = ["run_id", "post_id", "question_id", "is_test", "consensus"]
    for batch in batches(rows):
        with locked_queue(run.project):
            insert_answers(HeldOutAnswer, columns, batch)
