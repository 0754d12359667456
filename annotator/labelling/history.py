"""Every visible annotation and answer of a project, as arrays that a process keeps and tops up.

An annotation never changes once it is visible, so only new ones are read from the database.
The exception is a renaming that its answers must follow: see `note_rewrite`.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from django.core.cache import cache
from django.db.models import Case, QuerySet, Value, When

from annotator.core.arrays import ids_of, record, to_array
from annotator.labelling.models import Annotation, Answer, Origin, Reason
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project

# A rater is an annotator, by id, or one of these: all who adjudicate, or import, count as one.
ADJUDICATOR, IMPORTED = -1, -2
REWRITE = "rewrite_answers"

ANNOTATION = record(
    id="i8",
    post="i8",
    annotator="i8",
    rater="i8",
    reason="i1",  # its place in `Reason`
    suggested="?",
    advised="?",
    is_tie_break="?",
)
ANSWER = record(annotation="i8", question="i8", value="i2")
_SPELLED_ANSWER = record(annotation="i8", question="i8", value="O")


@dataclass(frozen=True)
class AnswerHistory:
    annotations: np.ndarray  # of `ANNOTATION`, by id
    answers: np.ndarray  # of `ANSWER`
    # An answer's value is its place here.
    vocabulary: tuple[str, ...] = ()


_EMPTY = AnswerHistory(np.empty(0, ANNOTATION), np.empty(0, ANSWER))


def read_history(project: Project, post_ids: Collection[int] | None = None) -> AnswerHistory:
    """The whole project's, which is kept for the next call, or that of some posts."""
    if post_ids is not None:
        rows = Annotation.objects.visible(project, post_ids)
        return _extend(_EMPTY, rows, ids_of(rows, "id")) if post_ids else _EMPTY
    key = f"history.{project.pk}"
    rewrites = project.actions.filter(kind=REWRITE).count()
    kept_rewrites, history = cache.get(key) or (rewrites, _EMPTY)
    if kept_rewrites != rewrites:
        history = _EMPTY
    # Not only the highest ids: an import's annotations become visible after later ones.
    visible = ids_of(Annotation.objects.visible(project), "id")
    if not np.isin(history.annotations["id"], visible).all():  # an import was undone
        history = _EMPTY
    new = visible[~np.isin(visible, history.annotations["id"])]
    if len(new):
        rows = project.annotations.filter(id__range=(int(new.min()), int(new.max())))
        history = _extend(history, rows, new)
        cache.set(key, (rewrites, history))
    return history


def note_rewrite(admin: Annotator, summary: str, **details: object) -> None:
    """Log that stored answers were respelled or refiled, which has every process read them anew."""
    log_action(admin.project, admin, REWRITE, summary, **details)


def _extend(history: AnswerHistory, rows: QuerySet[Annotation], ids: np.ndarray) -> AnswerHistory:
    """Add the annotations with these ids, which are among `rows`."""
    rater = Case(
        When(role=Origin.ADJUDICATOR, then=Value(ADJUDICATOR)),
        When(role=Origin.IMPORTED, then=Value(IMPORTED)),
        default="annotator",
        output_field=Annotation._meta.pk,
    )
    reason = Case(*(When(reason=each, then=place) for place, each in enumerate(Reason.values)))
    flags = "suggested", "advised", "is_tie_break"
    columns = rows.values_list("id", "post", "annotator", rater, reason, *flags)
    added = to_array(columns, ANNOTATION)
    annotations = np.concatenate([history.annotations, added[np.isin(added["id"], ids)]])

    given = Answer.objects.filter(annotation__in=rows.values("id"))
    spelled = to_array(given.values_list("annotation", "question", "value"), _SPELLED_ANSWER)
    places = {value: place for place, value in enumerate(history.vocabulary)}
    values = [places.setdefault(value, len(places)) for value in spelled["value"]]
    answers = np.rec.fromarrays([spelled["annotation"], spelled["question"], values], ANSWER)
    return AnswerHistory(
        annotations[np.argsort(annotations["id"])],
        np.concatenate([history.answers, answers[np.isin(answers["annotation"], ids)]]),
        tuple(places),
    )
