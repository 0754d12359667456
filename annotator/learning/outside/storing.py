"""Adding, replacing and removing an outside model. Each takes effect in one step."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.batches import batches, delete_in_batches
from annotator.core.errors import Conflict
from annotator.core.pages.wording import counted
from annotator.labelling.queue import locked_queue
from annotator.learning.outside.models import (
    NAME_LENGTH,
    BorrowedModel,
    OutsideAnswer,
    OutsideModel,
)
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from ml.refusal import Refusal

MOST_MODELS = 10
ABANDONED_AFTER = timedelta(minutes=1)  # without a new batch, as when its process was killed
WRITTEN_AT_ONCE = 2_000  # annotators wait for each of these transactions
CHANGED = "The project changed meanwhile. Nothing was stored; try again."

# A post's id, a question's id, a value, and perhaps its probability.
AnswerRow = tuple[int, int, str, float | None]


def check_name(project: Project, name: str) -> str:
    """The name as it will be stored."""
    name = " ".join(name.split())
    if not 0 < len(name) <= NAME_LENGTH or not name.isprintable():
        raise Refusal(f"Give the model a name of 1 to {NAME_LENGTH} letters or signs.")
    if OutsideModel.objects.ready(project).exclude(name=name).count() >= MOST_MODELS:
        raise Refusal(f"A project can have {MOST_MODELS} outside models. Remove one first.")
    return name


def find_model(project: Project, name: str) -> OutsideModel:
    models = {it.name: it for it in OutsideModel.objects.ready(project)}
    if name not in models:
        known = f" There are: {', '.join(models)}." if models else ""
        raise Refusal(f"There are no outside predictions called “{name}”.{known}")
    return models[name]


def store_predictions(
    model: OutsideModel, answers: Iterable[AnswerRow], actor: Annotator | None = None
) -> str:
    """Save a new model in place of any other of its name, and say what was done."""
    project, count, posts = model.project, 0, set[int]()
    model.name = check_name(project, model.name)
    # Whatever still writes under this name would be replaced anyway.
    project.outside_models.filter(is_ready=False, name=model.name).update(created_at=_long_ago())
    erase_abandoned()
    model.created_at = timezone.now()
    model.save()
    try:
        for batch in batches(answers, WRITTEN_AT_ONCE):
            with transaction.atomic():
                _show_life(model)
                OutsideAnswer.objects.bulk_create(
                    OutsideAnswer(
                        model=model, post_id=post, question_id=asked, value=value, probability=p
                    )
                    for post, asked, value, p in batch
                )
            count += len(batch)
            posts.update(row[0] for row in batch)
        with locked_queue(project):
            _show_life(model)
            old = _withdraw(OutsideModel.objects.ready(project).filter(name=model.name))
            _borrowed(model).exclude(origin=model.origin).delete()
            model.is_ready = True
            model.save(update_fields=["is_ready"])
            summary = f"Stored {counted(count, 'prediction')} of “{model.name}” on "
            summary += counted(len(posts), "post") + ", in place of the earlier ones" * bool(old)
            log_action(project, actor, "store_predictions", summary)
            project.mark_changed()
    except BaseException as error:
        _erase(OutsideModel.objects.filter(pk=model.pk, is_ready=False))
        if isinstance(error, IntegrityError):
            raise Conflict(CHANGED) from None
        raise
    _erase(OutsideModel.objects.filter(pk__in=old))
    return f"{summary}."


def remove_predictions(model: OutsideModel, actor: Annotator | None = None) -> None:
    same = OutsideModel.objects.filter(pk=model.pk)
    with locked_queue(model.project):
        if _withdraw(same.filter(is_ready=True)):
            _borrowed(model).delete()
            summary = f"Removed the predictions of “{model.name}”"
            log_action(model.project, actor, "remove_predictions", summary)
            model.project.mark_changed()
    _erase(same)


def erase_abandoned() -> None:
    """What a killed process had half written, or half erased."""
    _erase(OutsideModel.objects.filter(is_ready=False, created_at__lte=_long_ago()))


def _borrowed(model: OutsideModel) -> QuerySet[BorrowedModel]:
    """What would go on answering new posts under this name."""
    return BorrowedModel.objects.filter(project=model.project, name=model.name)


def _long_ago() -> datetime:
    return timezone.now() - ABANDONED_AFTER


def _show_life(model: OutsideModel) -> None:
    """One that counts as abandoned may have lost rows, so it cannot go on."""
    alive = OutsideModel.objects.filter(pk=model.pk, created_at__gt=_long_ago())
    if not alive.update(created_at=timezone.now()):
        raise Conflict(CHANGED)


def _withdraw(models: QuerySet[OutsideModel]) -> list[int]:
    ids = list(models.values_list("id", flat=True))
    models.update(is_ready=False)
    return ids


def _erase(models: QuerySet[OutsideModel]) -> None:
    for model in models:
        delete_in_batches(model.answers.all(), WRITTEN_AT_ONCE)
        model.delete()
