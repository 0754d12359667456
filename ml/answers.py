"""The table of answers: a row for each that anyone gave, and which of them count."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ml.codebook import Codebook
from ml.consensus import AnswerTable, RaterWeights, count_votes, is_latest
from ml.gates import GateState, conditions
from ml.memo import Memo
from ml.questions import OPINIONS, group_of
from ml.records import ADJUDICATOR, IMPORTED, NO_VALUE, in_order


@dataclass(frozen=True)
class Labels:
    """What people said to one question. Each array has a row for each post with an answer."""

    posts: np.ndarray  # ids, in order
    consensus: np.ndarray
    from_file: np.ndarray
    # The share of its annotators who gave each value, unless the post was settled; NaN if none.
    mean: np.ndarray
    unaided: np.ndarray  # the same, from the answers that followed no suggestion

    def take(self, kept: np.ndarray) -> "Labels":
        return Labels(*(column[kept] for column in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Answers:
    codebook: Codebook
    given: np.ndarray  # of `records.GIVEN`, for the questions that are still asked
    keys: Mapping[int, str]  # by question id
    annotators: Mapping[int, str]  # their names, by id
    excluded: Collection[int] = ()  # annotators whose work is left out
    is_weighted: bool = False  # the consensus weighs annotators by their reliability
    # If these are only some posts' answers: all of them, so that a post reads the same alone.
    whole: Callable[[], "Answers"] | None = None
    memo: Memo = field(default_factory=lambda: Memo(64))

    @cached_property
    def ids(self) -> dict[str, int]:
        return {key: pk for pk, key in self.keys.items()}

    def table(
        self,
        question_ids: Collection[int] | None = None,
        *,
        with_imported: bool = True,
        with_excluded: bool = False,
        with_gated: bool = False,
    ) -> AnswerTable:
        """Every answered question on every post, or the questions with these ids.

        `with_gated` adds those whose gate is shut or undecided. They have no consensus.
        """
        given = self._gated
        kept = np.ones(len(given), bool)
        if question_ids is not None:
            kept &= np.isin(given["root"], list(question_ids))
        if not with_imported:
            kept &= given["rater"] != IMPORTED
        if not with_excluded:
            kept &= self._counts(given)
        if not with_gated:
            kept &= given["gate"] == GateState.OPEN
        return count_votes(given.compress(kept), self._width, self._weights)

    def labels(self, key: str) -> Labels:
        return self.memo(("labels", key), lambda: self._labels(key))

    def by_post(self) -> dict[int, tuple[dict[str, str], tuple[dict[str, str], ...]]]:
        """What a model learns from: each post's consensus, and each person's own answers.

        Where no person has answered a question, its imported label stands in for them.
        """
        table = self.table()
        oldest_first = table.standing.take(np.argsort(table.standing["since"], kind="stable"))
        said: dict[int, list[tuple[int, int]]] = {}
        for unit, person, value in oldest_first[["unit", "annotator", "value"]].tolist():
            said.setdefault(unit, []).append((person, value))
        posts: dict[int, tuple[dict[str, str], dict[int, dict[str, str]]]] = {}
        values = {
            pk: self.codebook.values(self.keys[pk]) for pk in np.unique(table.units["question"])
        }
        units = table.units[["post", "question", "consensus", "imported"]].tolist()
        for unit, (post, pk, agreed, imported) in enumerate(units):
            (consensus, people), key = posts.setdefault(post, ({}, {})), self.keys[pk]
            if agreed != NO_VALUE:
                consensus[key] = values[pk][agreed]
            for person, value in said.get(unit) or [(IMPORTED, imported)] * (imported != NO_VALUE):
                people.setdefault(person, {})[key] = values[pk][value]
        return {post: (agreed, tuple(people.values())) for post, (agreed, people) in posts.items()}

    @cached_property
    def raters(self) -> RaterWeights:
        """How reliable each annotator is, whether or not the consensus goes by that."""
        if self.whole:
            return self.whole().raters
        given = self._apply_gates(None)
        given = given.compress(self._counts(given) & (given["gate"] == GateState.OPEN))
        groups = {pk: group_of(key) for pk, key in self.keys.items()}
        widths = {group: len(self.codebook.values(group)) for group in self.codebook.groups}
        return RaterWeights.fit(count_votes(given, self._width, None), groups, widths)

    @property
    def _weights(self) -> RaterWeights | None:
        return self.raters if self.is_weighted else None

    @cached_property
    def _width(self) -> int:
        return max([len(OPINIONS), *(len(it.values) for it in self.codebook.listed)])

    @cached_property
    def _gated(self) -> np.ndarray:
        return self._apply_gates(self._weights)

    def _counts(self, given: np.ndarray) -> np.ndarray:
        return ~np.isin(given["annotator"], list(self.excluded))

    def _labels(self, key: str) -> Labels:
        table = self.table([self.ids[key]] if key in self.ids else [])
        units, standing = table.units, table.standing
        # A suggestion sways people towards the model, and would hide its errors.
        is_swayed = np.isin(
            units["post"][standing["unit"]] << 32 | standing["annotator"], self._saw
        )
        unaided = np.where(is_swayed, standing["independent"], standing["value"])
        means = (
            _normalised(table.mean_answers(values)[:, : len(self.codebook.values(key))])
            for values in (standing["value"], unaided)
        )
        return Labels(units["post"], units["consensus"], units["from_file"], *means)

    @cached_property
    def _saw(self) -> np.ndarray:
        """Each post with each annotator who saw a suggestion on it."""
        shown = self.given.compress(self.given["suggested"])
        return shown["post"] << 32 | shown["annotator"]

    def _conditions(self) -> Iterator[tuple[int, int, list[int]]]:
        """A gated question's id, that of a question that it is behind, and the values that pass."""
        ids, gates = self.ids, self.codebook.gates
        for key in gates.keys() & ids.keys():
            for other, passing in conditions(key, gates):
                if other in ids:
                    values = self.codebook.values(other)
                    yield ids[key], ids[other], [values.index(it) for it in passing if it in values]

    def _apply_gates(self, weights: RaterWeights | None) -> np.ndarray:
        """Drop what raters have shut for themselves, and mark the rest with its gates' state."""
        given, gates = self.given, list(self._conditions())
        if not gates:
            return given
        gate_ids = [gate for _, gate, _ in gates]
        is_overruled = (given["rater"] == ADJUDICATOR) & ~self._counts(given)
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

        counted = np.isin(given["root"], gate_ids) & self._counts(given)
        units = count_votes(given.compress(counted), self._width, weights).units
        for question, gate, passing in gates:
            is_closed = (units["question"] == gate) & ~np.isin(units["consensus"], passing)
            closed = units.compress(is_closed)
            # A tie among answers that all let the question pass leaves nothing to decide.
            is_undecided = np.delete(closed["counts"], passing, axis=1).any(axis=1)
            is_shut = closed["consensus"] != NO_VALUE
            behind = np.flatnonzero(given["root"] == question)
            for state, where in ((GateState.UNDECIDED, is_undecided), (GateState.SHUT, is_shut)):
                rows = behind[np.isin(given["post"][behind], closed["post"][where])]
                given["gate"][rows] = np.maximum(given["gate"][rows], state)
        return given


def _post_and_rater(given: np.ndarray) -> np.ndarray:
    return (given["post"] << 32) + given["rater"]


def _normalised(table: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return table / table.sum(axis=1, keepdims=True)
