"""The table of answers, arranged by group of questions as all figures here need it."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ml.agreement.ratings import Ratings
from ml.answers import Answers
from ml.consensus import AnswerTable
from ml.questions import PRESENCE, group_of, traits_of
from ml.records import DRAWN, LOT, NO_VALUE, REASONS, TIE_BREAK, has_purpose


@dataclass(frozen=True)
class GroupAnswers:
    """People's answers to one group of questions. Only `standing` depends on any decision."""

    values: tuple[str, ...]
    is_single: bool  # the group is one question, like the stance or a choice
    standing: Ratings
    adjudicated: np.ndarray  # for each standing answer, the value that was decided, or NO_VALUE
    independent: Ratings
    aimed: Ratings  # independent too, but on posts that were drawn for being hard
    drawn: np.ndarray  # for each independent answer, whether its post was drawn by lot
    assisted: Ratings  # the latest answers to the units where one of them is not independent

    @property
    def are_sets(self) -> bool:
        """Whether a post's answers are the set of the questions that apply to it, like tags."""
        return self.values == PRESENCE and not self.is_single


def by_group(answers: Answers) -> dict[str, GroupAnswers]:
    """Every group that the codebook asks, with excluded annotators' work."""
    return _arranged(answers)[0]


def disputed_units(answers: Answers) -> np.ndarray:
    """The units on which people who are not excluded differ."""
    return _arranged(answers)[1]


def reviewed_units(answers: Answers) -> np.ndarray:
    """The disputed units, and any others on which a decision is in force."""

    def find() -> np.ndarray:
        units = answers.under_review.units
        return units[units["is_disputed"] | (units["adjudicated"] != NO_VALUE)]

    return answers.memo("reviewed units", find)


def merge_conflicts(answers: Answers) -> Counter[int]:
    """By question id, the undecided posts where a merge joined someone's differing answers."""
    units = disputed_units(answers)
    is_open = (units["adjudicated"] == NO_VALUE) & (units["conflicts"] > 0)
    return Counter(units["question"][is_open].tolist())


def _arranged(answers: Answers) -> tuple[dict[str, GroupAnswers], np.ndarray]:
    def arrange() -> tuple[dict[str, GroupAnswers], np.ndarray]:
        table = answers.table(with_excluded=True)
        counted = (answers.table() if answers.excluded else table).units
        tables = table, answers.independent, _assisted(answers)
        groups = {group: _of_group(answers, group, *tables) for group in answers.codebook.groups}
        return groups, counted[counted["is_disputed"]]

    return answers.memo("by group", arrange)


def _assisted(answers: Answers) -> AnswerTable:
    latest, given = answers.latest(), answers.given
    standing, ties = latest.standing, given.compress(has_purpose(given, TIE_BREAK))
    people = latest.units["post"][standing["unit"]] << 32 | standing["annotator"]
    differs = latest.values_in(answers.independent) != standing["value"]
    differs &= ~np.isin(people, ties["post"] << 32 | ties["annotator"])
    kept = np.isin(standing["unit"], standing["unit"][differs])
    return replace(latest, standing=standing.compress(kept))


def _of_group(answers: Answers, group: str, *tables: AnswerTable) -> GroupAnswers:
    question_ids = [pk for pk, key in answers.keys.items() if group_of(key) == group]
    asked, given = answers.codebook.describe(group), answers.given

    def read(table: AnswerTable) -> tuple[Ratings, np.ndarray]:
        own = table.standing[np.isin(table.units["question"], question_ids)[table.standing["unit"]]]
        post, question, adjudicated = (
            table.units[name][own["unit"]] for name in ("post", "question", "adjudicated")
        )
        columns = post, question, own["annotator"], own["value"].astype(int)
        return Ratings(*columns, len(asked.values), asked.points), adjudicated

    (standing, adjudicated), (independent, _), (assisted, _) = map(read, tables)
    is_aimed = np.isin(independent.post, list(answers.aimed_posts))
    independent, aimed = independent.take(~is_aimed), independent.take(is_aimed)
    by_lot = has_purpose(given, LOT) | np.isin(given["reason"], [REASONS.index(it) for it in DRAWN])
    drawn, is_single = (
        np.isin(independent.post, given["post"][by_lot & (given["rater"] > 0)]),
        traits_of(group).is_single,
    )
    return GroupAnswers(
        asked.values, is_single, standing, adjudicated, independent, aimed, drawn, assisted
    )
