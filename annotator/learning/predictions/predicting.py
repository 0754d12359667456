"""Predicting a batch of posts with a run's models. Only workers and commands import this."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from django.utils import timezone

from annotator.core.bulk import insert
from annotator.labelling.queue import locked_queue, set_suggestions
from annotator.labelling.selection import rank_by_model
from annotator.learning.context import build_context
from annotator.learning.models import (
    HeldOutAnswer,
    PredictedAnswer,
    PredictedPost,
    Run,
    Schedule,
    StoredSystem,
)
from annotator.learning.outside.live import stack_predictions
from annotator.learning.outside.votes import ready_models
from annotator.learning.predictions.answers import answer_cells, insert_answers, save_new_topics
from annotator.learning.predictions.staleness import check_predictions
from annotator.learning.runs.examples import AskedPost, ask_posts, model_posts
from annotator.projects.models import Project
from ml.data import ParsedPost, Prediction, behind_shut_gates
from ml.models.base import CannotTrain
from ml.readers.outputs import EncoderUnavailable
from ml.refusal import Refusal
from ml.runs.active_learning import priorities
from ml.runs.system import System
from ml.text.batching import sized_batches

WRITTEN_AT_ONCE = 300  # answers; annotators wait for each of these transactions


def load_system(run: Run) -> System:
    return _load_system(run, run.started_at)


@lru_cache(maxsize=2)
def _load_system(run: Run, _started: object) -> System:
    # The time is in the key because SQLite hands out ids again after a restore.
    content = StoredSystem.objects.get(run=run).content
    return System.from_bytes(bytes(content), build_context(run.codebook, run.seed, run.settings))


def predict(run: Run, posts: Sequence[ParsedPost], *, encode: bool) -> list[Prediction]:
    """With `encode`, the slow encoder reads these posts first, so that no fast model answers."""
    system = load_system(run)
    try:
        if encode:
            system.encode(posts)
        return system.predict(posts)
    except (CannotTrain, EncoderUnavailable) as cause:
        raise Refusal(str(cause)) from None


def refresh_batch(
    run: Run, post_ids: Sequence[int], *, encode: bool = False, hurry: bool = False
) -> None:
    """Bring these posts' predictions up to date. In a `hurry`, only if no encoder has to run."""
    now = timezone.now()
    project = Project.objects.get(pk=run.project_id)
    posts, outside = ask_posts(project, post_ids, run.question_keys), ready_models(project)
    save_new_topics(project, (it.question for each in posts for it in each.questions.values()))
    depends_on = {each.post.pk: _depends_on(project, each, outside) for each in posts}
    signatures, same = check_predictions(project, run, depends_on, now)
    posts = [each for each in posts if encode or each.post.pk not in same]
    if not (inputs := model_posts(posts)) or (hurry and load_system(run).needs_encoding(inputs)):
        return
    ids, unstacked = [it.id for it in inputs], predict(run, inputs, encode=encode)
    predicted = zip(posts, stack_predictions(run, outside, ids, unstacked), strict=True)
    for batch in sized_batches(predicted, len(ids), WRITTEN_AT_ONCE, lambda it: len(it[1])):
        _write(project, run, batch, signatures, now)


def _depends_on(project: Project, post: AskedPost, outside: Sequence[int]) -> list[object]:
    """All but the run that a post's answers and its queue row depend on."""
    questions = [
        (each.question.pk, each.key, [part.phrase for part in each.parts])
        for each in post.questions.values()
    ]
    context = filter(None, [post.post.author, post.parent_text])  # a later file may bring them
    return [project.selection, questions, *outside, *context]


def _out_of_fold(run: Run, post_ids: Sequence[int]) -> dict[tuple[int, int], str]:
    """What to suggest on a training post, where the model would repeat the first annotator."""
    rows = HeldOutAnswer.objects.filter(run=run, post__in=post_ids, is_test=False)
    return {
        (pk, asked): value for pk, asked, value in rows.values_list("post", "question", "value")
    }


def _write(
    project: Project,
    run: Run,
    predicted: Sequence[tuple[AskedPost, Prediction]],
    signatures: Mapping[int, str],
    now: datetime,
) -> None:
    cells, suggestions, probabilities = [], {}, []
    out_of_fold = _out_of_fold(run, [each.post.pk for each, _ in predicted])
    for each, prediction in predicted:
        # The run may know a tag that is retired by now, and not know one that is new.
        answers = {key: prediction[key] for key in each.questions if key in prediction}
        shut, suggested = behind_shut_gates(run.codebook.gates, prediction), {}
        for key, answer in answers.items():
            asked = each.questions[key]
            # An annotator who opens a gate that the model would shut still gets a suggestion.
            suggested[asked.key] = out_of_fold.get((each.post.pk, asked.question.pk), answer.value)
            shown = replace(answer, value="", before_ilp="") if key in shut else answer
            own = answer_cells(shown, run.codebook.values(key))
            cells.append([each.post.pk, asked.question.pk, *own])
        suggestions[each.post.pk] = suggested
        probabilities.append(
            {key: it.probabilities for key, it in answers.items() if key not in shut}
        )
    # A later run's ranks go before an earlier one's. So the order is the new run's as soon as it
    # has ranked the head of the queue, and the other posts join in as they are predicted.
    ranks = dict(zip(suggestions, priorities(probabilities) - run.pk, strict=True))
    with locked_queue(project):
        # Another run may have gone live in the meantime.
        if not Run.objects.filter(pk=run.pk, is_live=True).exists():
            return
        PredictedAnswer.objects.filter(post__in=suggestions).delete()
        insert_answers(PredictedAnswer, ["post_id", "question_id"], cells)
        marks = {"run_id": run.pk, "revision": project.revision, "checked_at": now}
        rows = [(pk, signatures[pk]) for pk in suggestions]
        insert(PredictedPost, ["post_id", "signature"], rows, ["signature", *marks], **marks)
        Schedule.note(project, needs_packing=True)
        set_suggestions(project, suggestions)
        rank_by_model(project, ranks)
