"""What `read_units` reads, as arrays: for figures over a whole project, several times as fast.

A value is its place in `Project.values`.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from django.db.models import Q
from django.db.models.functions import Coalesce

from annotator.arrays import ids_of, record, to_array
from annotator.corpus.models import PostTopics
from annotator.labelling.history import ADJUDICATOR, ANNOTATION, IMPORTED, read_history
from annotator.projects.models import Project

NO_VALUE = -1
MOST_VALUES = 3

UNIT = record(
    post="i8",
    question="i8",
    counts=("i4", MOST_VALUES),  # of the people who gave each value
    conflicts="i4",  # people whose differing answers a merge joined
    adjudicated="i1",
    imported="i1",
    majority="i1",
    consensus="i1",
    is_disputed="?",
    is_drawn="?",  # why the post was first labelled by a person
    from_file="?",
)
STANDING = record(unit="i8", annotator="i8", value="i1", independent="i1")
_QUESTION = record(id="i8", root="i8")
_GIVEN = record(
    **{name: ANNOTATION[name] for name in ANNOTATION.names or ()},
    root="i8",
    question="i8",
    value="i1",
)


@dataclass(frozen=True)
class Table:
    units: np.ndarray  # of `UNIT`, by post and question
    standing: np.ndarray  # of `STANDING`: each person's answer, with the row of its unit


def read_table(
    project: Project, question_ids: Collection[int] | None = None, *, with_excluded: bool = False
) -> Table:
    given = _read_given(project, question_ids, with_excluded)
    # On records, `take` and `compress` are several times as fast as indexing.
    order = np.lexsort([given[it] for it in ("id", "question", "voice", "root", "post")])
    given = given.take(order)
    unit_starts, voice_starts = _starts(given, "root"), _starts(given, "root", "voice")
    unit_of, voice_of = unit_starts.cumsum() - 1, voice_starts.cumsum() - 1
    voices, unit = given["voice"][voice_starts], unit_of[voice_starts]
    unaided = ~(given["suggested"] | given["advised"])
    value = _last_values(given, voice_of, len(voices))
    independent = _last_values(given.compress(unaided), voice_of[unaided], len(voices))

    units = np.zeros(unit_starts.sum(), UNIT)
    units["post"], units["question"] = given["post"][unit_starts], given["root"][unit_starts]
    for name, voice in (("adjudicated", ADJUDICATOR), ("imported", IMPORTED)):
        units[name] = NO_VALUE
        units[name][unit[voices == voice]] = value[voices == voice]
    stands = (voices > 0) & (value != NO_VALUE)
    counts = np.bincount(unit[stands] * MOST_VALUES + value[stands], None, len(units) * MOST_VALUES)
    units["counts"] = counts.reshape(-1, MOST_VALUES)
    units["conflicts"] = np.bincount(unit[(voices > 0) & ~stands], minlength=len(units))
    _settle(units)
    _note_reasons(units, given, unit_of)
    standing = np.rec.fromarrays([unit, voices, value, independent], STANDING)
    return Table(units, np.asarray(standing.compress(stands)))


def _read_given(
    project: Project, question_ids: Collection[int] | None, with_excluded: bool
) -> np.ndarray:
    asked = project.questions.annotate(asked_as=Coalesce("merged_into", "id")).filter(
        Q(merged_into=None, is_retired=False) | Q(merged_into__is_retired=False)
    )
    if question_ids is not None:
        asked = asked.filter(asked_as__in=[0, *question_ids])
    questions = to_array(asked.order_by("id").values_list("id", "asked_as"), _QUESTION)
    history = read_history(project)
    annotations, answers = history.annotations, history.answers
    if not with_excluded:
        excluded = ids_of(project.annotators.filter(is_excluded=True), "id")
        annotations = annotations[~np.isin(annotations["annotator"], excluded)]
    answers = answers.compress(
        np.isin(answers["annotation"], annotations["id"])
        & np.isin(answers["question"], questions["id"])
    )
    given = np.empty(len(answers), _GIVEN)
    annotations = annotations.take(np.searchsorted(annotations["id"], answers["annotation"]))
    for name in ANNOTATION.names or ():
        given[name] = annotations[name]
    given["root"] = questions["root"][np.searchsorted(questions["id"], answers["question"])]
    given["question"], given["value"] = answers["question"], answers["value"]
    taken_back = PostTopics.objects.filter(withdrawn__isnull=False).values_list("post", "withdrawn")
    withdrawn = [post << 32 | pk for post, pks in taken_back for pk in pks or ()]
    return given.compress(~np.isin(given["post"] << 32 | given["question"], withdrawn))


def _starts(given: np.ndarray, *names: str) -> np.ndarray:
    """Marks each row that differs from the one before it in its post or in one of these fields."""
    starts = np.zeros(len(given), bool)
    starts[:1] = True
    for name in ("post", *names):
        starts[1:] |= given[name][1:] != given[name][:-1]
    return starts


def _last_values(given: np.ndarray, voice_of: np.ndarray, voices: int) -> np.ndarray:
    """Each voice's latest value. If that differs between merged synonyms, it has none."""
    is_last = np.roll(_starts(given, "voice", "question"), -1)
    said = np.zeros((voices, MOST_VALUES), bool)
    said[voice_of[is_last], given["value"][is_last]] = True
    return np.where(said.sum(axis=1) == 1, said.argmax(axis=1), NO_VALUE)


def _settle(units: np.ndarray) -> None:
    counts = units["counts"]
    most, people = counts.max(axis=1), counts.sum(axis=1)
    units["majority"] = np.where(2 * most > people, counts.argmax(axis=1), NO_VALUE)
    ranks = [units["adjudicated"], units["majority"], units["imported"]]
    units["consensus"] = np.select([it != NO_VALUE for it in ranks], ranks, NO_VALUE)
    units["is_disputed"] = (units["conflicts"] > 0) | (most < people)


def _note_reasons(units: np.ndarray, given: np.ndarray, unit_of: np.ndarray) -> None:
    people = np.flatnonzero(given["voice"] > 0)
    oldest_first = people[np.argsort(given["id"][people], kind="stable")]
    unit, first = np.unique(unit_of[oldest_first], return_index=True)
    for name in ("is_drawn", "from_file"):
        units[name][unit] = given[name][oldest_first[first]]
    units["from_file"] |= units["imported"] != NO_VALUE
