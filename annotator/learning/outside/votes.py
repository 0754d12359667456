"""Reading outside answers as arrays."""

from collections.abc import Sequence

import numpy as np
from django.db.models import Case, Value, When
from django.db.models.functions import Coalesce

from annotator.core.arrays import to_array
from annotator.learning.outside.models import OutsideAnswer, OutsideModel
from annotator.projects.models import Project
from ml.predictions import NO_ANSWER, OutsideVotes
from ml.records import record

_ROW = record(post="i8", place="i1", confidence="f4")
_UNSTATED = -1.0


def ready_models(project: Project) -> tuple[int, ...]:
    """Their ids, which change whenever an outside answer does."""
    return tuple(OutsideModel.objects.ready(project).values_list("id", flat=True))


def read_votes(
    models: Sequence[int],
    question_id: int,
    values: Sequence[str],
    post_ids: np.ndarray,
    *,
    is_corpus: bool = False,
) -> list[OutsideVotes]:
    """Each model's, with a row for each of these posts. A lost value is no answer."""
    rows = OutsideAnswer.objects.filter(question=question_id, value__in=values)
    if not is_corpus:  # which has too many ids to list
        rows = rows.filter(post__in=post_ids.tolist())
    place = Case(*(When(value=value, then=Value(at)) for at, value in enumerate(values)))
    cells = rows.values_list("post", place, Coalesce("probability", _UNSTATED))
    return [_aligned(to_array(cells.filter(model=model), _ROW), post_ids) for model in models]


def _aligned(given: np.ndarray, post_ids: np.ndarray) -> OutsideVotes:
    given = given.take(np.argsort(given["post"]))
    given = np.append(given, np.array([(-1, NO_ANSWER, _UNSTATED)], _ROW))
    rows = np.searchsorted(given["post"][:-1], post_ids)
    rows[given["post"][rows] != post_ids] = -1
    confidence = given["confidence"][rows].astype(float)
    return OutsideVotes(given["place"][rows], np.where(confidence == _UNSTATED, np.nan, confidence))
