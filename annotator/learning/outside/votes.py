"""Reading outside answers as arrays."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from django.db.models import Case, Value, When
from django.db.models.functions import Coalesce

from annotator.core.arrays import to_array
from annotator.learning.outside.models import OutsideAnswer, OutsideModel
from annotator.projects.models import Project
from ml.models.outside.stacking import NO_ANSWER, OutsideVotes
from ml.records import record

ANSWER = record(model="i8", question="i8", post="i8", place="i1", confidence="f4")
_UNSTATED = -1.0


def ready_models(project: Project) -> tuple[int, ...]:
    """Their ids, which change whenever an outside answer does."""
    return tuple(OutsideModel.objects.ready(project).values_list("id", flat=True))


def read_answers(
    models: Sequence[int],
    question_ids: Collection[int],
    values: Sequence[str],
    post_ids: Collection[int] | None = None,
) -> np.ndarray:
    """Records of `ANSWER`, for questions that share their values. A lost value is no answer."""
    rows = OutsideAnswer.objects.filter(
        model__in=models, question__in=question_ids, value__in=values
    )
    if post_ids is not None:
        rows = rows.filter(post__in=post_ids)
    place = Case(*(When(value=value, then=Value(at)) for at, value in enumerate(values)))
    found = to_array(
        rows.values_list("model", "question", "post", place, Coalesce("probability", _UNSTATED)),
        ANSWER,
    )
    found["confidence"][found["confidence"] == _UNSTATED] = np.nan
    return found


def votes_on(
    answers: np.ndarray, models: Iterable[int], post_ids: np.ndarray
) -> list[OutsideVotes]:
    """Each model's, with a row for each of these posts."""
    found = []
    for model in models:
        own = answers.compress(answers["model"] == model)
        own = own.take(np.argsort(own["post"]))
        own = np.append(own, np.array([(model, -1, -1, NO_ANSWER, np.nan)], ANSWER))
        rows = np.searchsorted(own["post"][:-1], post_ids)
        rows[own["post"][rows] != post_ids] = -1
        found.append(OutsideVotes(own["place"][rows], own["confidence"][rows].astype(float)))
    return found
