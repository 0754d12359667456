"""From every revision's answers to those that stand, and their consensus. It is written only here.

Consensus is the adjudicator's answer, else a strict majority, else the imported label. A study
may have annotators weighted by their reliability, and that choice then comes before the majority.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ml.agreement.dawid_skene import RaterModel, fit_raters
from ml.gates import GateState
from ml.records import (
    ADJUDICATOR,
    FILE,
    IMPORTED,
    NO_VALUE,
    REASONS,
    in_order,
    order_of,
    record,
)

# The first of these that a unit has is its consensus.
PRECEDENCE = ("adjudicated", "weighted", "majority", "imported")

STANDING = record(unit="i8", annotator="i8", value="i1", since="i8")
CONFLICT = record(unit="i8", annotator="i8", question="i8", value="i1")


def unit_record(width: int) -> np.dtype:
    """One question on one post, for questions with up to this many values."""
    return record(
        post="i8",
        question="i8",
        counts=("i4", (width,)),  # of the people who gave each value
        conflicts="i4",  # people whose differing answers a merge joined
        adjudicated="i1",
        imported="i1",
        weighted="i1",  # only where people differ
        majority="i1",
        consensus="i1",
        basis="i1",  # what gives the consensus: its place in `PRECEDENCE`
        is_disputed="?",
        reason="i1",  # why the post was first labelled by a person: its place in `REASONS`
        from_file="?",
        gate="i1",  # a `GateState`
    )


@dataclass(frozen=True)
class AnswerTable:
    units: np.ndarray  # of `unit_record`, by post and question
    # Of `STANDING`: each person's answer, with the row of its unit and their first annotation.
    standing: np.ndarray
    # Of `CONFLICT`: one person's differing answers to merged synonyms. They are not in `standing`.
    conflicts: np.ndarray

    def mean_answers(self) -> np.ndarray:
        """For each unit, the weight of each value.

        It is the consensus, except that an unsettled disagreement counts as its answers do.
        """
        units = self.units
        weights = units["counts"].astype(float)
        for name in ("imported", "weighted", "adjudicated"):
            stands = units[name] != NO_VALUE
            if name == "imported":
                stands &= ~units["counts"].any(axis=1)
            weights[stands] = np.eye(weights.shape[1])[units[name][stands]]
        return weights

    def values_in(self, other: "AnswerTable") -> np.ndarray:
        """For each row of `standing`, that person's answer in another table, or `NO_VALUE`."""
        key = np.zeros(len(self.standing) + len(other.standing), np.int64)
        for own, theirs in zip(self._people, other._people, strict=True):
            column = np.concatenate([own, theirs])
            key = np.unique(key * (column.max(initial=0) + 1) + column, return_inverse=True)[1]
        values = np.full(len(key), NO_VALUE)
        values[key[len(self.standing) :]] = other.standing["value"]
        return values[key[: len(self.standing)]]

    @property
    def _people(self) -> tuple[np.ndarray, ...]:
        unit = self.standing["unit"]
        return self.units["post"][unit], self.units["question"][unit], self.standing["annotator"]


@dataclass(frozen=True)
class RaterWeights:
    """The weighted consensus: a model of the annotators for each group of questions."""

    models: Mapping[str, RaterModel]  # by group
    groups: Mapping[int, str]  # by question id

    @classmethod
    def fit(
        cls, table: AnswerTable, groups: Mapping[int, str], widths: Mapping[str, int]
    ) -> "RaterWeights":
        models = {}
        for group, width in widths.items():
            own = _of_group(table.units, table.standing, groups, group)
            models[group] = fit_raters(own["unit"], own["annotator"], own["value"], width)
        return cls(models, groups)

    def choose(self, units: np.ndarray, standing: np.ndarray) -> np.ndarray:
        """The likeliest value of each disputed unit, and `NO_VALUE` for the others."""
        chosen = np.full(len(units), NO_VALUE)
        disputed = standing.compress(units["is_disputed"][standing["unit"]])
        for group, model in self.models.items():
            own = _of_group(units, disputed, self.groups, group)
            rows, item = np.unique(own["unit"], return_inverse=True)
            chosen[rows] = model.choose(item, own["annotator"], own["value"])
        return chosen


def has_majority(values: Collection[str]) -> bool:
    """Whether one post's answers to a question have a strict majority."""
    return 2 * max(Counter(values).values()) > len(values)


def is_latest(given: np.ndarray) -> np.ndarray:
    """Marks each rater's last answer to each question, among answers `in_order`."""
    return np.roll(_starts(given, "rater", "question"), -1)


def find_last(given: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Marks the one answer that stands for each vote, and all of a vote that a merge has split."""
    order = order_of(given)
    ordered = given.take(order)
    starts = _starts(ordered, "root", "rater")
    vote_of = starts.cumsum() - 1
    clashes = (_last_values(ordered, vote_of, (starts.sum(), width)) == NO_VALUE)[vote_of]
    by_age = np.lexsort([ordered["id"], vote_of])
    stands, conflicts = np.zeros((2, len(given)), bool)
    stands[order[by_age]] = np.roll(starts, -1) & ~clashes
    conflicts[order] = clashes
    return stands, conflicts


def count_votes(given: np.ndarray, width: int, weights: RaterWeights | None) -> AnswerTable:
    """A vote is all that one rater said on one unit."""
    given = in_order(given)
    unit_starts, vote_starts = _starts(given, "root"), _starts(given, "root", "rater")
    unit_of, vote_of = unit_starts.cumsum() - 1, vote_starts.cumsum() - 1
    raters, unit = given["rater"][vote_starts], unit_of[vote_starts]
    value = _last_values(given, vote_of, (len(raters), width))

    units = np.zeros(unit_starts.sum(), unit_record(width))
    for name, source in (("post", "post"), ("question", "root"), ("gate", "gate")):
        units[name] = given[source][unit_starts]
    for name, rater in (("adjudicated", ADJUDICATOR), ("imported", IMPORTED)):
        units[name] = NO_VALUE
        units[name][unit[raters == rater]] = value[raters == rater]
    stands, clashes = (raters > 0) & (value != NO_VALUE), (raters > 0) & (value == NO_VALUE)
    counts = np.bincount(unit[stands] * width + value[stands], minlength=len(units) * width)
    units["counts"] = counts.reshape(-1, width)
    units["conflicts"] = np.bincount(unit[clashes], minlength=len(units))
    votes = np.rec.fromarrays([unit, raters, value, given["id"][vote_starts]], STANDING)
    standing = np.asarray(votes.compress(stands))
    _settle(units, standing, weights)
    _note_reasons(units, given, unit_of)

    clashing = clashes[vote_of] & is_latest(given)
    columns = unit_of, given["rater"], given["question"], given["value"]
    conflicts = np.rec.fromarrays([column[clashing] for column in columns], CONFLICT)
    return AnswerTable(units, standing, np.asarray(conflicts))


def _starts(given: np.ndarray, *names: str) -> np.ndarray:
    """Marks each row that differs from the one before it in its post or in one of these fields."""
    starts = np.zeros(len(given), bool)
    starts[:1] = True
    for name in ("post", *names):
        starts[1:] |= given[name][1:] != given[name][:-1]
    return starts


def _last_values(given: np.ndarray, vote_of: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Each vote's latest value. If that differs between merged synonyms, it has none."""
    latest = is_latest(given)
    said = np.zeros(shape, bool)
    said[vote_of[latest], given["value"][latest]] = True
    return np.where(said.sum(axis=1) == 1, said.argmax(axis=1), NO_VALUE)


def _settle(units: np.ndarray, standing: np.ndarray, weights: RaterWeights | None) -> None:
    counts, is_open = units["counts"], units["gate"] == GateState.OPEN
    most, people = counts.max(axis=1), counts.sum(axis=1)
    units["majority"] = np.where(2 * most > people, counts.argmax(axis=1), NO_VALUE)
    units["is_disputed"] = (units["conflicts"] > 0) | (most < people)
    units["weighted"] = weights.choose(units, standing) if weights else NO_VALUE
    ranks = [units[name] for name in PRECEDENCE]
    stands = [is_open & (it != NO_VALUE) for it in ranks]
    units["consensus"] = np.select(stands, ranks, NO_VALUE)
    units["basis"] = np.select(stands, range(len(ranks)), NO_VALUE)


def _note_reasons(units: np.ndarray, given: np.ndarray, unit_of: np.ndarray) -> None:
    people = np.flatnonzero(given["rater"] > 0)
    oldest_first = people[np.argsort(given["id"][people], kind="stable")]
    unit, first = np.unique(unit_of[oldest_first], return_index=True)
    units["reason"] = NO_VALUE
    units["reason"][unit] = given["reason"][oldest_first[first]]
    units["from_file"] = units["reason"] == REASONS.index(FILE)
    units["from_file"] |= units["imported"] != NO_VALUE


def _of_group(
    units: np.ndarray, standing: np.ndarray, groups: Mapping[int, str], group: str
) -> np.ndarray:
    ids = [pk for pk, own in groups.items() if own == group]
    return standing.compress(np.isin(units["question"], ids)[standing["unit"]])
