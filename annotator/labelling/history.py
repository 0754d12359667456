"""Every visible annotation and answer of a project, as arrays that a process keeps and tops up.

An annotation never changes once it is visible, so only new ones are read from the database.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.core.cache import cache
from django.db.models import Case, Q, Value, When

from annotator.arrays import ids_of, record, to_array
from annotator.labelling.models import DRAWN, Annotation, Answer, Origin, Reason
from annotator.projects.models import Project
from ml.questions import OPINIONS, PRESENCE, SIDES

# In place of an annotator's id: whoever adjudicates or imports speaks with one voice.
ADJUDICATOR, IMPORTED = -1, -2

ANNOTATION = record(
    id="i8",
    post="i8",
    annotator="i8",
    voice="i8",
    is_drawn="?",
    from_file="?",
    suggested="?",
    advised="?",
)
ANSWER = record(annotation="i8", question="i8", value="i1")


@dataclass(frozen=True)
class History:
    annotations: np.ndarray  # of `ANNOTATION`, by id
    answers: np.ndarray  # of `ANSWER`


def place_of(field: str) -> Case:
    """The place of the value in a column, whatever the kind of question."""
    places = enumerate(zip(SIDES, OPINIONS, PRESENCE, strict=False))
    return Case(*(When(Q((f"{field}__in", own)), place) for place, own in places), default=2)


def read_history(project: Project) -> History:
    key = f"history.{project.pk}"
    known = cache.get(key) or History(np.empty(0, ANNOTATION), np.empty(0, ANSWER))
    # Not only the highest ids: an import's annotations become visible after later ones.
    visible = ids_of(Annotation.objects.visible(project), "id")
    new = visible[~np.isin(visible, known.annotations["id"])]
    if len(new):
        added = _read(project, new)
        annotations = np.concatenate([known.annotations, added.annotations])
        answers = np.concatenate([known.answers, added.answers])
        known = History(annotations[np.argsort(annotations["id"])], answers)
        cache.set(key, known)
    return known


def _read(project: Project, ids: np.ndarray) -> History:
    rows = project.annotations.filter(id__range=(int(ids.min()), int(ids.max())))
    voice = Case(
        When(role=Origin.ADJUDICATOR, then=Value(ADJUDICATOR)),
        When(role=Origin.IMPORTED, then=Value(IMPORTED)),
        default="annotator",
        output_field=Annotation._meta.pk,
    )
    reasons: tuple[Any, ...] = Q(reason__in=DRAWN), Q(reason=Reason.FILE)
    columns = rows.values_list("id", "post", "annotator", voice, *reasons, "suggested", "advised")
    annotations = to_array(columns, ANNOTATION)
    given = Answer.objects.filter(annotation__in=rows.values("id"))
    answers = to_array(given.values_list("annotation", "question", place_of("value")), ANSWER)
    return History(
        annotations[np.isin(annotations["id"], ids)], answers[np.isin(answers["annotation"], ids)]
    )
