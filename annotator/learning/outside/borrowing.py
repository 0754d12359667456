"""Another project's model as an outside model: a copy of it answers every post that comes in."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.batches import batches
from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.kinds import always, job_kind
from annotator.core.jobs.models import BULK, UNFINISHED, Job, Status
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import enqueue
from annotator.corpus.models import Post
from annotator.corpus.split import text_part
from annotator.labelling.models import Annotation
from annotator.labelling.tasks import preparing_jobs
from annotator.learning.context import build_context
from annotator.learning.models import Run, StoredSystem
from annotator.learning.outside.models import BorrowedModel, OutsideAnswer, OutsideModel
from annotator.learning.outside.storing import AnswerRow, store_predictions
from annotator.learning.predictions.answers import save_new_topics
from annotator.learning.runs.examples import ask_posts, model_posts
from annotator.projects.models import Project
from ml.codebook import Codebook
from ml.models.base import CannotTrain
from ml.readers.outputs import EncoderUnavailable
from ml.refusal import Refusal

if TYPE_CHECKING:
    from ml.runs.system import System

STEP = 100  # posts between two reports of progress
RETRY_AFTER = timedelta(minutes=10)


def borrow_model(project: Project, run: Run) -> BorrowedModel:
    """The project must have the questions that the run's project has now."""
    other = run.project
    learnt = Annotation.objects.visible(other).filter(pk__lte=run.last_annotation)
    if learnt.count() < (run.annotations or 0):
        # Their posts may have gone too, and with them the record of which texts it has seen.
        raise Refusal(
            f"The model of “{other.slug}” learnt from labels that have been taken back. "
            "Retrain it first."
        )
    if not (system := StoredSystem.objects.filter(run=run).first()):
        raise Refusal(f"The model of “{other.slug}” has just been replaced. Try again.")
    own = {it.key: it.pk for it in project.questions.all()}
    shared = [it for it in other.questions.filter(phrase="") if it.key in own]
    keys, out_of_fold = run.question_keys, dict[str, dict[str, list[float]]]()
    cells = "post__group", "question", "probabilities", "fast_probabilities"
    for text, question, best, fast in run.held_out.filter(is_test=False).values_list(*cells):
        vector = best if fast is None else fast
        out_of_fold.setdefault(text, {})[keys[question]] = vector.astype(float).round(4).tolist()
    return BorrowedModel.objects.create(
        project=project,
        name=f"Model of {other.slug}",
        origin=f"the model of an earlier study, trained on {run.training_posts:,} of its posts",
        seed=run.seed,
        settings=run.settings,
        scheme_json=run.scheme_json,
        question_ids={keys[it.pk]: own[it.key] for it in shared if it.pk in keys},
        out_of_fold=out_of_fold,
        content=system.content,
    )


def is_behind(project: Project) -> bool:
    """Whether the project has a borrowed model, and posts that it has yet to answer."""
    last = BorrowedModel.objects.filter(project=project).values_list("last_post", flat=True).first()
    return last is not None and Post.objects.visible(project).filter(pk__gt=last).exists()


def answering_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=answer_new_posts.name)


def is_due(project: Project) -> bool:
    if not is_behind(project) or preparing_jobs(project).filter(status__in=UNFINISHED).exists():
        return False
    jobs = answering_jobs(project)
    failed = jobs.filter(status=Status.FAILED, finished_at__gt=timezone.now() - RETRY_AFTER)
    return not (jobs.filter(status__in=UNFINISHED) | failed).exists()


def request_answers(project: Project) -> None:
    enqueue(answer_new_posts, project, key=answer_new_posts.name)


def finish_answers(project: Project) -> None:
    """For a command, which can go on without them: the estimates are then only less precise."""
    if not is_behind(project):
        return
    try:
        finish_jobs(preparing_jobs(project))
        finish_jobs(answering_jobs(project))
        if is_behind(project):
            request_answers(project)
            finish_jobs(answering_jobs(project))
    except Refusal as refusal:
        print(f"The earlier study's model could not answer the posts: {refusal}", file=sys.stderr)
    project.refresh_from_db()


def borrowing_notice(project: Project) -> str:
    """What the borrowed model is waiting for, if anything."""
    borrowed = BorrowedModel.objects.filter(project=project).only("name", "last_post").first()
    if not borrowed or (borrowed.last_post and not is_behind(project)):
        return ""
    if (job := answering_jobs(project).order_by("id").last()) and job.status == Status.FAILED:
        return f"“{borrowed.name}” could not answer the new posts, and will try again. {job.cause}"
    if is_behind(project):
        return f"“{borrowed.name}” is answering the new posts."
    return f"“{borrowed.name}” will answer your posts once you have imported them."


@job_kind("answer_new_posts", BULK, is_long=always)
def answer_new_posts(progress: Progress) -> None:
    project = progress.project
    stored = BorrowedModel.objects.filter(project=project)
    if not (borrowed := stored.first()):
        return
    posts = Post.objects.visible(project).filter(pk__gt=borrowed.last_post)
    if not (ids := sorted(posts.values_list("id", flat=True))):
        return
    if posts.filter(topics=None).exists():
        raise Refusal("Some posts have not been parsed.")
    try:
        answers = list(_answers(borrowed, ids, progress))
    except (CannotTrain, EncoderUnavailable) as cause:
        raise Refusal(str(cause)) from None
    progress.report("Storing the answers of the earlier study's model")
    earlier = OutsideAnswer.objects.filter(
        model__in=OutsideModel.objects.ready(project).filter(name=borrowed.name),
        post__lte=borrowed.last_post,
    )
    answers += earlier.values_list("post", "question", "value", "probability")
    if stored.exists():  # an admin may have removed it meanwhile
        model = OutsideModel(project=project, name=borrowed.name, origin=borrowed.origin)
        store_predictions(model, answers)
        stored.update(last_post=ids[-1])


def _answers(
    borrowed: BorrowedModel, ids: Sequence[int], progress: Progress
) -> Iterator[AnswerRow]:
    """A text has the same lot in every project. So the texts that the model learnt from are just
    those that come first in this sample, and they get the answers that it gave out of fold.
    """
    project, codebook = progress.project, Codebook.from_json(borrowed.scheme_json)
    keys = {pk: key for key, pk in borrowed.question_ids.items()}
    system, seen = _load_system(borrowed, codebook), borrowed.out_of_fold
    by_text = {text_part(group): it for group, it in seen.items()}
    for number, batch in enumerate(batches(ids, STEP)):
        progress.report("Asking the earlier study's model", number * STEP, len(ids))
        posts = ask_posts(project, batch, keys)
        save_new_topics(project, (it.question for each in posts for it in each.questions.values()))
        system.encode(inputs := model_posts(posts))
        for each, prediction in zip(posts, system.predict(inputs), strict=True):
            group = each.post.group
            held_out: Mapping[str, list[float]] = seen.get(group, by_text.get(text_part(group), {}))
            for key in each.questions.keys() & prediction.keys():
                question = each.questions[key].question
                if held_out and key not in held_out and question.traits.is_per_post:
                    continue  # one model answers all topics, and it has learnt from this text
                vector = np.asarray(held_out.get(key, prediction[key].probabilities), float)
                now = project.describe(question).values
                if value := _present_name(int(vector.argmax()), codebook.values(key), now):
                    yield each.post.pk, question.pk, value, float(vector.max())


def _load_system(borrowed: BorrowedModel, codebook: Codebook) -> "System":
    """With the fast model wherever there is one. The slow one has read mostly labelled texts, and
    a sample could not correct a mix of the two.
    """
    from ml.runs.system import System

    context = build_context(codebook, borrowed.seed, borrowed.settings)
    whole = System.from_bytes(bytes(borrowed.content), context)
    return System({group: models[-1:] for group, models in whole.models.items()})


def _present_name(place: int, then: Sequence[str], now: Sequence[str]) -> str:
    """A renamed value has kept its place. One that has gone has no name."""
    if then[place] in now:
        return then[place]
    return now[place] if len(now) >= len(then) and now[place] not in then else ""
