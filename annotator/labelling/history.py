"""Loading a project's table of answers, which a process keeps and tops up.

An annotation never changes once it is visible, so only new ones are read from the database.
The exceptions are a renaming that its answers must follow, and a recoding: see `note_rewrite`.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
from django.db.models import Case, Max, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce

from annotator.core.arrays import ids_of, to_array
from annotator.core.caching import cached
from annotator.corpus.models import PostTopics
from annotator.labelling.models import Annotation, Answer, Origin, Purpose
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Consensus, Project
from annotator.projects.questions import load_codebook
from ml.answers import Answers
from ml.codebook import Codebook
from ml.questions import group_of, question_key
from ml.records import (
    ADJUDICATOR,
    ANNOTATION,
    GIVEN,
    IMPORTED,
    NO_VALUE,
    PILOT,
    PURPOSES,
    REASONS,
    has_purpose,
    record,
)

REWRITE = "rewrite_answers"

_ANSWER = record(annotation="i8", question="i8", value="i2", is_outdated="?")
_SPELLED_ANSWER = record(annotation="i8", question="i8", value="O", is_outdated="?")


@dataclass(frozen=True)
class _History:
    """Every visible annotation and answer, as stored."""

    annotations: np.ndarray  # of `ANNOTATION`, by id
    answers: np.ndarray  # of `_ANSWER`
    vocabulary: tuple[str, ...]  # an answer's value is its place here
    rewrites: int


def load_answers(project: Project, post_ids: Collection[int] | None = None) -> Answers:
    """The whole project's, which are kept until they change, or those of some posts."""
    codebook = load_codebook(project)
    if post_ids is not None:
        rows, history = Annotation.objects.visible(project, post_ids), _empty(0)
        if post_ids:
            history = _extend(history, rows, ids_of(rows, "id"))
        return _tabulate(project, codebook, history, is_part=True)

    def load(before: tuple[_History, Answers] | None) -> tuple[_History, Answers]:
        history = _top_up(project, before[0] if before else _empty(0))
        return history, _tabulate(project, codebook, history, is_part=False)

    changes = Project.with_deleted.filter(pk=project.pk).values_list("revision", "queue__version")
    files = list(project.imports.order_by("id").values_list("id", "status"))
    version = changes.first(), files, codebook.to_json(), codebook.focus, project.consensus
    return cached(project.pk, "answers", version, load)[1]


def note_rewrite(
    project: Project, admin: Annotator | None, summary: str, **details: object
) -> None:
    """Log that stored answers were changed, which has every process read them anew."""
    log_action(project, admin, REWRITE, summary, **details)


def _empty(rewrites: int) -> _History:
    return _History(np.empty(0, ANNOTATION), np.empty(0, _ANSWER), (), rewrites)


def _top_up(project: Project, history: _History) -> _History:
    rewrites = project.actions.filter(kind=REWRITE).count()
    # Not only the highest ids: an import's annotations become visible after later ones.
    visible = ids_of(Annotation.objects.visible(project), "id")
    is_undone = not np.isin(history.annotations["id"], visible).all()
    if is_undone or history.rewrites != rewrites:
        history = _empty(rewrites)
    if not len(new := visible[~np.isin(visible, history.annotations["id"])]):
        return history
    rows = project.annotations.filter(id__range=(int(new.min()), int(new.max())))
    return _extend(history, rows, new)


def _extend(history: _History, rows: QuerySet[Annotation], ids: np.ndarray) -> _History:
    """Add the annotations with these ids, which are among `rows`."""
    rater = Case(
        When(role=Origin.ADJUDICATOR, then=Value(ADJUDICATOR)),
        When(role=Origin.IMPORTED, then=Value(IMPORTED)),
        default="annotator",
        output_field=Annotation._meta.pk,
    )
    reason, purpose = (
        Case(*(When(Q((name, each)), then=place) for place, each in enumerate(words)))
        for name, words in (("reason", REASONS), ("purpose", PURPOSES))
    )
    flags = "suggested", "advised", "saw_answers", "is_late", "round"
    columns = rows.values_list("id", "post", "annotator", rater, reason, purpose, *flags)
    added = to_array(columns, ANNOTATION)
    annotations = np.concatenate([history.annotations, added[np.isin(added["id"], ids)]])

    given = Answer.objects.filter(annotation__in=rows.values("id"))
    spelled = to_array(given.values_list(*_SPELLED_ANSWER.names or ()), _SPELLED_ANSWER)
    places = {value: place for place, value in enumerate(history.vocabulary)}
    values = [places.setdefault(value, len(places)) for value in spelled["value"]]
    spelled["value"] = values
    answers = spelled.astype(_ANSWER)
    return _History(
        annotations[np.argsort(annotations["id"])],
        np.concatenate([history.answers, answers[np.isin(answers["annotation"], ids)]]),
        tuple(places),
        history.rewrites,
    )


def _tabulate(project: Project, codebook: Codebook, history: _History, *, is_part: bool) -> Answers:
    """Every revision's answers that the codebook still has a place for."""
    asked = project.questions.filter(
        Q(merged_into=None, is_retired=False) | Q(merged_into__is_retired=False)
    )
    if is_part:
        asked = asked.filter(pk__in=np.unique(history.answers["question"]).tolist())
    rows = list(
        asked.order_by("id").values_list("id", Coalesce("merged_into", "id"), "kind", "name")
    )
    ids, roots = np.array([row[:2] for row in rows], int).reshape(-1, 2).T
    keys = {pk: question_key(kind, name) for pk, _, kind, name in rows}

    answers = history.answers.compress(np.isin(history.answers["question"], ids))
    annotations = history.annotations.take(
        np.searchsorted(history.annotations["id"], answers["annotation"])
    )
    given = np.zeros(len(answers), GIVEN)
    for name in ANNOTATION.names or ():
        given[name] = annotations[name]
    question = np.searchsorted(ids, answers["question"])
    given["question"], given["root"] = answers["question"], roots[question]
    names, group = np.unique(list(map(group_of, keys.values())), return_inverse=True)
    places = _places(codebook, names.tolist(), history.vocabulary)
    given["value"] = places[group[question], answers["value"]]
    given["is_outdated"], is_pilot = answers["is_outdated"], has_purpose(given, PILOT)
    if is_pilot.any():
        last = project.rounds.filter(is_pilot=True).aggregate(it=Max("number", default=0))["it"]
        given["is_repiloted"] = is_pilot & (given["round"] < last)

    taken_back = PostTopics.objects.filter(withdrawn__isnull=False).values_list("post", "withdrawn")
    withdrawn = [post << 32 | pk for post, pks in taken_back for pk in pks or ()]
    is_withdrawn = np.isin(given["post"] << 32 | given["question"], withdrawn)
    people = list(project.annotators.order_by("id").values_list("id", "name", "is_excluded"))
    return Answers(
        codebook,
        given.compress(~is_withdrawn & (given["value"] != NO_VALUE)),
        keys,
        annotators={pk: name for pk, name, _ in people},
        excluded=[pk for pk, _, is_excluded in people if is_excluded],
        is_weighted=project.consensus == Consensus.WEIGHTED,
        whole=partial(load_answers, project) if is_part else None,
        has_only_pilots=bool(is_pilot.any()) and not has_main_answers(project),
    )


def has_main_answers(project: Project) -> bool:
    """Whether anyone has given an answer outside the pilots that is not set aside."""
    own = Annotation.objects.visible(project).filter(role=Origin.ANNOTATOR)
    return own.exclude(purpose=Purpose.PILOT).filter(answers__is_outdated=False).exists()


def _places(codebook: Codebook, groups: list[str], vocabulary: tuple[str, ...]) -> np.ndarray:
    """For each group, the place of each word of the vocabulary among its values."""
    places = np.full((len(groups), len(vocabulary)), NO_VALUE, "i1")
    for row, group in zip(places, groups, strict=True):
        own = {value: place for place, value in enumerate(codebook.values(group))}
        row[:] = [own.get(word, NO_VALUE) for word in vocabulary]
    return places
