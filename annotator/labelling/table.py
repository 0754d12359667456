"""The answers that count, with their consensus, as arrays. `consensus.py` gives them as objects.

A value is its place in its question's description.
"""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
from django.db.models import Q
from django.db.models.functions import Coalesce

from annotator.core.arrays import ids_of
from annotator.core.caching import cached
from annotator.corpus.models import PostTopics
from annotator.labelling.answers import labels_version
from annotator.labelling.gates import GateState, conditions
from annotator.labelling.history import ADJUDICATOR, ANNOTATION, IMPORTED, read_history
from annotator.labelling.votes import (
    GIVEN,
    NO_VALUE,
    AnswerTable,
    count_votes,
    in_order,
    is_latest,
)
from annotator.labelling.weights import RaterWeights, fit_groups
from annotator.projects.models import Consensus, Project
from annotator.projects.questions import load_codebook
from ml.agreement.dawid_skene import RaterModel
from ml.codebook import Codebook
from ml.questions import OPINIONS, group_of, question_key

__all__ = ["NO_VALUE", "AnswerTable", "rater_models", "read_table"]


def read_table(
    project: Project,
    question_ids: Collection[int] | None = None,
    *,
    post_ids: Collection[int] | None = None,
    with_imported: bool = True,
    with_excluded: bool = False,
    with_gated: bool = False,
    with_weights: bool = True,
) -> AnswerTable:
    """Every answered question that is still asked, or those with these ids, on all or some posts.

    `with_gated` adds those whose gate is shut or undecided. They have no consensus.
    """
    codebook = load_codebook(project)
    given, groups = _read_given(project, codebook, post_ids)
    width = max([len(OPINIONS), *(len(codebook.values(group)) for group in codebook.groups)])
    excluded = ids_of(project.annotators.filter(is_excluded=True), "id")
    is_weighted = with_weights and project.consensus == Consensus.WEIGHTED
    weights = RaterWeights(rater_models(project), groups) if is_weighted else None
    if codebook.gates:
        gates = list(_gate_conditions(codebook, groups))
        given = _apply_gates(given, gates, excluded, width, weights)
    kept = np.ones(len(given), bool)
    if question_ids is not None:
        kept &= np.isin(given["root"], list(question_ids))
    if not with_imported:
        kept &= given["rater"] != IMPORTED
    if not with_excluded:
        kept &= ~np.isin(given["annotator"], excluded)
    if not with_gated:
        kept &= given["gate"] == GateState.OPEN
    return count_votes(in_order(given.compress(kept)), width, weights)


def rater_models(project: Project) -> dict[str, RaterModel]:
    """By group, from all the answers that count, so that a post reads the same alone."""
    codebook = load_codebook(project)
    widths = {group: len(codebook.values(group)) for group in codebook.groups}

    def fit() -> dict[str, RaterModel]:
        table = read_table(project, with_weights=False)
        rows = project.questions.values_list("id", "kind", "name")
        groups = {pk: group_of(question_key(kind, name)) for pk, kind, name in rows}
        return fit_groups(table.units, table.standing, groups, widths)

    return cached(f"rater_models.{project.pk}", (labels_version(project), widths), fit)


def _read_given(
    project: Project, codebook: Codebook, post_ids: Collection[int] | None
) -> tuple[np.ndarray, dict[int, str]]:
    """Every revision's answers that the scheme still has a place for, and each question's group."""
    history = read_history(project, post_ids)
    asked = project.questions.filter(
        Q(merged_into=None, is_retired=False) | Q(merged_into__is_retired=False)
    )
    if post_ids is not None:
        asked = asked.filter(pk__in=np.unique(history.answers["question"]).tolist())
    rows = list(
        asked.order_by("id").values_list("id", Coalesce("merged_into", "id"), "kind", "name")
    )
    ids, roots = np.array([row[:2] for row in rows], int).reshape(-1, 2).T
    groups = {pk: group_of(question_key(kind, name)) for pk, _, kind, name in rows}

    answers = history.answers.compress(np.isin(history.answers["question"], ids))
    annotations = history.annotations.take(
        np.searchsorted(history.annotations["id"], answers["annotation"])
    )
    given = np.zeros(len(answers), GIVEN)
    for name in ANNOTATION.names or ():
        given[name] = annotations[name]
    question = np.searchsorted(ids, answers["question"])
    given["question"], given["root"] = answers["question"], roots[question]
    names, group = np.unique(list(groups.values()), return_inverse=True)
    places = _places(codebook, names.tolist(), history.vocabulary)
    given["value"] = places[group[question], answers["value"]]

    taken_back = PostTopics.objects.filter(withdrawn__isnull=False).values_list("post", "withdrawn")
    withdrawn = [post << 32 | pk for post, pks in taken_back for pk in pks or ()]
    is_withdrawn = np.isin(given["post"] << 32 | given["question"], withdrawn)
    return given.compress(~is_withdrawn & (given["value"] != NO_VALUE)), groups


def _places(codebook: Codebook, groups: list[str], vocabulary: tuple[str, ...]) -> np.ndarray:
    """For each group, the place of each word of the vocabulary among its values."""
    places = np.full((len(groups), len(vocabulary)), NO_VALUE, "i1")
    for row, group in zip(places, groups, strict=True):
        own = {value: place for place, value in enumerate(codebook.values(group))}
        row[:] = [own.get(word, NO_VALUE) for word in vocabulary]
    return places


# A gated question's id, the id of a question that it is behind, and the values that let it pass.
_Condition = tuple[int, int, list[int]]


def _gate_conditions(codebook: Codebook, groups: Mapping[int, str]) -> Iterator[_Condition]:
    ids, gates = {group: pk for pk, group in groups.items()}, codebook.gates
    for key in gates.keys() & ids.keys():
        for other, passing in conditions(key, gates):
            if other in ids:
                values = codebook.values(other)
                yield ids[key], ids[other], [values.index(it) for it in passing if it in values]


def _apply_gates(
    given: np.ndarray,
    gates: list[_Condition],
    excluded: np.ndarray,
    width: int,
    weights: RaterWeights | None,
) -> np.ndarray:
    """Drop what raters have shut for themselves, and mark the rest with the state of its gates."""
    gate_ids = [gate for _, gate, _ in gates]
    is_overruled = (given["rater"] == ADJUDICATOR) & np.isin(given["annotator"], excluded)
    own = in_order(given.compress(np.isin(given["root"], gate_ids) & ~is_overruled))
    own = own.compress(is_latest(own))
    kept = np.ones(len(given), bool)
    for question, gate, passing in gates:
        said = own.compress(own["root"] == gate)
        is_decided = np.isin(said["post"], said["post"][said["rater"] == ADJUDICATOR])
        shutting = said.compress(~np.isin(said["value"], passing) & ~is_decided)
        behind = np.flatnonzero(given["root"] == question)
        kept[behind] &= ~np.isin(_post_and_rater(given.take(behind)), _post_and_rater(shutting))
    given = given.compress(kept)

    counted = np.isin(given["root"], gate_ids) & ~np.isin(given["annotator"], excluded)
    units = count_votes(in_order(given.compress(counted)), width, weights).units
    for question, gate, passing in gates:
        closed = units.compress((units["question"] == gate) & ~np.isin(units["consensus"], passing))
        # A tie among answers that all let the question pass leaves nothing to decide.
        shutting_votes = np.delete(closed["counts"], passing, axis=1).sum(axis=1)
        is_shut = closed["consensus"] != NO_VALUE
        behind = np.flatnonzero(given["root"] == question)
        for state, where in ((GateState.UNDECIDED, shutting_votes > 0), (GateState.SHUT, is_shut)):
            rows = behind[np.isin(given["post"][behind], closed["post"][where])]
            given["gate"][rows] = np.maximum(given["gate"][rows], state)
    return given


def _post_and_rater(given: np.ndarray) -> np.ndarray:
    return (given["post"] << 32) + given["rater"]
