"""Reading outside answers as arrays."""

from collections.abc import Mapping, Sequence

import numpy as np
from django.db.models import Case, Value, When
from django.db.models.functions import Coalesce

from annotator.core.arrays import to_array
from annotator.learning.outside.models import OutsideAnswer, OutsideModel
from annotator.projects.models import Project
from ml.predictions import NO_ANSWER, OutsideVotes
from ml.records import record

_ROW = record(model="i8", question="i8", post="i8", place="i1", confidence="f4")
_UNSTATED = -1.0


def ready_models(project: Project) -> tuple[int, ...]:
    """Their ids, which change whenever an outside answer does."""
    return tuple(OutsideModel.objects.ready(project).values_list("id", flat=True))


def read_votes(
    models: Sequence[int], values: Mapping[int, Sequence[str]], post_ids: np.ndarray | None = None
) -> dict[int, list[np.ndarray]]:
    """For the questions whose `values` are given, each model's records. A lost value is none."""
    found = {}
    for shared in set(map(tuple, values.values())):
        ids = [pk for pk, own in values.items() if tuple(own) == shared]
        rows = OutsideAnswer.objects.filter(model__in=models, question__in=ids, value__in=shared)
        if post_ids is not None:
            rows = rows.filter(post__in=post_ids.tolist())
        place = Case(*(When(value=value, then=Value(at)) for at, value in enumerate(shared)))
        cells = "model", "question", "post", place, Coalesce("probability", _UNSTATED)
        given = to_array(rows.values_list(*cells), _ROW)
        for pk in ids:
            own = given.compress(given["question"] == pk)
            found[pk] = [own.compress(own["model"] == model) for model in models]
    return found


def votes_on(
    models: Sequence[int], question_id: int, values: Sequence[str], post_ids: np.ndarray
) -> list[OutsideVotes]:
    """Each model's, with a row for each of a few posts."""
    given = read_votes(models, {question_id: values}, post_ids)[question_id]
    return [aligned(own, post_ids) for own in given]


def aligned(given: np.ndarray, post_ids: np.ndarray) -> OutsideVotes:
    given = given.take(np.argsort(given["post"]))
    given = np.append(given, np.array([(-1, -1, -1, NO_ANSWER, _UNSTATED)], _ROW))
    rows = np.searchsorted(given["post"][:-1], post_ids)
    rows[given["post"][rows] != post_ids] = -1
    confidence = given["confidence"][rows].astype(float)
    return OutsideVotes(given["place"][rows], np.where(confidence == _UNSTATED, np.nan, confidence))
