"""The table of answers: a row for each that anyone gave, and which of them count."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ml.codebook import Codebook
from ml.consensus import AnswerTable, RaterWeights, count_votes, find_last, is_latest
from ml.gates import GateState, conditions
from ml.memo import Memo
from ml.questions import OPINIONS, group_of
from ml.records import (
    ADJUDICATOR,
    AIMED,
    FILE,
    IMPORTED,
    NO_VALUE,
    PILOT,
    REASONS,
    has_purpose,
    in_order,
)
from ml.verdicts import Verdicts, judge

CURRENT, REPLACED, SHUT, CONFLICT = "current", "replaced", "shut", "conflict"
OUTDATED = "outdated"
_LEFT_OUT = max(GateState) + 1  # in place of an answer's `GateState`


@dataclass(frozen=True)
class Labels:
    """What people said to one question, pilots aside.

    Each array has a row for each post with an answer, or that waits for its recoding.
    """

    posts: np.ndarray  # ids, in order
    consensus: np.ndarray
    from_file: np.ndarray
    # The share of its annotators who gave each value, unless the post was settled; NaN if none.
    mean: np.ndarray
    unaided: np.ndarray  # the same, from the answers that count for the estimate

    @property
    def aided_posts(self) -> np.ndarray:
        return self.posts[np.isnan(self.unaided[:, 0]) & ~np.isnan(self.mean[:, 0])]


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
    has_only_pilots: bool = False  # nobody has given any other answer that still counts
    memo: Memo = field(default_factory=lambda: Memo(64))

    @cached_property
    def ids(self) -> dict[str, int]:
        return {key: pk for pk, key in self.keys.items()}

    @cached_property
    def answered_posts(self) -> np.ndarray:
        """Those with an answer of any kind by someone who is not excluded, pilots aside."""
        given = self.given
        return np.unique(given["post"][self._counts(given) & ~has_purpose(given, PILOT)])

    @cached_property
    def aimed_posts(self) -> frozenset[int]:
        return frozenset(self.given["post"][self.given["reason"] == REASONS.index(AIMED)].tolist())

    def of_round(self, number: int) -> "Answers":
        """One round's answers, also those set aside since, unless the round has recoded them."""

        def cut() -> Answers:
            given = self.given.compress(self.given["round"] == number)
            unit, is_old = given["post"] << 32 | given["root"], given["is_outdated"]
            recoded = unit[~is_old & (given["rater"] > 0) & ~has_purpose(given, PILOT)]
            given = given.compress(~(is_old & np.isin(unit, recoded)))
            given["is_outdated"] = given["is_repiloted"] = False
            return replace(self, given=given, has_only_pilots=True, memo=Memo(64))

        return self.memo(("round", number), cut)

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
        given = self._for_training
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

    @cached_property
    def under_review(self) -> AnswerTable:
        """`table()`, without the pilots once there are other answers."""
        if self.has_only_pilots:
            return self.table()
        return count_votes(self._outside_pilots, self._width, self._weights)

    @cached_property
    def independent(self) -> AnswerTable:
        """What counts for agreement. Only each person's own gates apply, and no decision does."""
        return self._of_people(self._verdicts.agreement)

    def latest(self) -> AnswerTable:
        """The same from everyone's latest answers, independent or not."""
        is_in = self.has_only_pilots | ~has_purpose(self.given, PILOT)
        return self._of_people((self.given["rater"] > 0) & self._verdicts.training & is_in)

    def counted(self) -> Verdicts:
        """The rows of `given` that each use rests on in the end, one for a person and unit."""

        def last(kept: np.ndarray) -> np.ndarray:
            kept[kept] = find_last(self.given.compress(kept), self._width)[0]
            return kept

        training, estimate, agreement = self._verdicts
        counts, weights = self._counts(self.given), self._weights
        return Verdicts(
            last(counts & (self._gate_states(training, weights) == GateState.OPEN)),
            last(counts & (self._gate_states(estimate, weights) == GateState.OPEN)),
            last(self._past_own_gates(agreement & (self.given["reason"] != REASONS.index(AIMED)))),
        )

    def statuses(self) -> np.ndarray:
        """What has become of each row of `given`, whoever is excluded: `CURRENT` or why not."""
        stands, conflicts = find_last(self.given, self._width)
        independent = self._verdicts.agreement
        conflicts[independent] |= find_last(self.given.compress(independent), self._width)[1]
        is_outdated = self.given["is_outdated"]
        is_shut = self._gate_states(~is_outdated, self._weights) >= GateState.SHUT
        return np.select(
            [is_outdated, conflicts & ~stands, ~stands, is_shut],
            [OUTDATED, CONFLICT, REPLACED, SHUT],
            CURRENT,
        )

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
        given = self._gated(self._verdicts.training, None)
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
    def _verdicts(self) -> Verdicts:
        """Answers that a merge has set against each other are so for every use, and cancel out."""
        given, found = self.given, judge(self.given, self.has_only_pilots)
        if (given["root"] == given["question"]).all():
            return found
        clashes = found.training.copy()
        clashes[clashes] = find_last(given.compress(clashes), self._width)[1]
        in_pilot, is_person = has_purpose(given, PILOT), given["rater"] > 0
        return found._replace(
            estimate=found.estimate | (clashes & ~in_pilot),
            agreement=found.agreement | (clashes & is_person & (self.has_only_pilots | ~in_pilot)),
        )

    @cached_property
    def _for_training(self) -> np.ndarray:
        return self._gated(self._verdicts.training, self._weights)

    @cached_property
    def _outside_pilots(self) -> np.ndarray:
        is_pilot, given = has_purpose(self.given, PILOT), self._for_training
        if is_pilot.any():
            given = self._gated(self._verdicts.training & ~is_pilot, self._weights)
        return given.compress(self._counts(given) & (given["gate"] == GateState.OPEN))

    @cached_property
    def _outdated(self) -> np.ndarray:
        """The answers whose posts the queue asks again before it draws any other."""
        given = self.given.compress(self.given["is_outdated"] & (self.given["rater"] > 0))
        return given.compress(self._counts(given) & ~has_purpose(given, PILOT))

    @cached_property
    def _for_estimate(self) -> np.ndarray:
        given = self._gated(self._verdicts.estimate, self._weights)
        return given.compress(self._counts(given) & (given["gate"] == GateState.OPEN))

    def _of_people(self, admitted: np.ndarray) -> AnswerTable:
        return count_votes(self.given.compress(self._past_own_gates(admitted)), self._width, None)

    def _counts(self, given: np.ndarray) -> np.ndarray:
        return ~np.isin(given["annotator"], list(self.excluded))

    def _labels(self, key: str) -> Labels:
        ids = [self.ids[key]] if key in self.ids else []
        *counted, outdated = (
            it.compress(np.isin(it["root"], ids))
            for it in (self._outside_pilots, self._for_estimate, self._outdated)
        )
        table, unaided = (count_votes(it, self._width, self._weights) for it in counted)
        # A doubt may have shut a gate for training that stays open for the estimate.
        posts = np.union1d(table.units["post"], np.append(unaided.units["post"], outdated["post"]))
        consensus = np.full(len(posts), NO_VALUE, "i1")
        from_file = np.isin(posts, outdated["post"][outdated["reason"] == REASONS.index(FILE)])
        means = np.full((2, len(posts), len(self.codebook.values(key))), np.nan)
        for mean, own in zip(means, (table, unaided), strict=True):
            rows = np.searchsorted(posts, own.units["post"])
            mean[rows] = _normalised(own.mean_answers()[:, : mean.shape[1]])
            from_file[rows] |= own.units["from_file"]
        consensus[np.searchsorted(posts, table.units["post"])] = table.units["consensus"]
        return Labels(posts, consensus, from_file, *means)

    def _conditions(self) -> Iterator[tuple[int, int, list[int]]]:
        """A gated question's id, that of a question that it is behind, and the values that pass."""
        ids, gates = self.ids, self.codebook.gates
        for key in gates.keys() & ids.keys():
            for other, passing in conditions(key, gates):
                if other in ids:
                    values = self.codebook.values(other)
                    yield ids[key], ids[other], [values.index(it) for it in passing if it in values]

    def _gated(self, admitted: np.ndarray, weights: RaterWeights | None) -> np.ndarray:
        """These answers with their gates' state, but for what raters have shut for themselves."""
        states = self._gate_states(admitted, weights)
        if not states.any():
            return self.given
        given = self.given.compress(states != _LEFT_OUT)
        given["gate"] = states[states != _LEFT_OUT]
        return given

    def _past_own_gates(self, admitted: np.ndarray) -> np.ndarray:
        """Those of these answers that their rater has not shut, by these answers alone."""
        given, gates, kept = self.given, list(self._conditions()), admitted.copy()
        if not gates:
            return kept
        is_overruled = (given["rater"] == ADJUDICATOR) & ~self._counts(given)
        is_gate = np.isin(given["root"], [gate for _, gate, _ in gates])
        own = in_order(given.compress(admitted & is_gate & ~is_overruled))
        own = own.compress(is_latest(own))
        for question, gate, passing in gates:
            said = own.compress(own["root"] == gate)
            is_decided = np.isin(said["post"], said["post"][said["rater"] == ADJUDICATOR])
            shutting = said.compress(~np.isin(said["value"], passing) & ~is_decided)
            behind = np.flatnonzero(given["root"] == question)
            kept[behind] &= ~np.isin(_post_and_rater(given.take(behind)), _post_and_rater(shutting))
        return kept

    def _gate_states(self, admitted: np.ndarray, weights: RaterWeights | None) -> np.ndarray:
        """Each answer's `GateState` by the consensus of these answers, or `_LEFT_OUT`."""
        given, gates, kept = self.given, list(self._conditions()), self._past_own_gates(admitted)
        states = np.where(kept, GateState.OPEN, _LEFT_OUT)
        if not gates:
            return states
        is_gate = np.isin(given["root"], [gate for _, gate, _ in gates])
        counted = given.compress(kept & is_gate & self._counts(given))
        units = count_votes(counted, self._width, weights).units
        outdated = given.compress(given["is_outdated"] & is_gate)
        for question, gate, passing in gates:
            is_closed = (units["question"] == gate) & ~np.isin(units["consensus"], passing)
            closed = units.compress(is_closed)
            # A tie among answers that all let the question pass leaves nothing to decide.
            is_undecided = np.delete(closed["counts"], passing, axis=1).any(axis=1)
            is_shut = closed["consensus"] != NO_VALUE
            behind = np.flatnonzero(given["root"] == question)
            for state, where in ((GateState.UNDECIDED, is_undecided), (GateState.SHUT, is_shut)):
                rows = behind[np.isin(given["post"][behind], closed["post"][where])]
                states[rows] = np.maximum(states[rows], state)
            # What is behind a gate waits with it for its recoding.
            waiting = np.setdiff1d(
                outdated["post"][outdated["root"] == gate], units["post"][units["question"] == gate]
            )
            rows = behind[np.isin(given["post"][behind], waiting)]
            states[rows] = np.maximum(states[rows], GateState.UNDECIDED)
        return states


def _post_and_rater(given: np.ndarray) -> np.ndarray:
    return (given["post"] << 32) + given["rater"]


def _normalised(table: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return table / table.sum(axis=1, keepdims=True)
