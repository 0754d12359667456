"""The table of answers, arranged by group of questions as all figures here need it."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from ml.agreement.ratings import Ratings
from ml.answers import Answers
from ml.consensus import AnswerTable
from ml.questions import PRESENCE, group_of, traits_of
from ml.records import NO_VALUE


@dataclass(frozen=True)
class GroupAnswers:
    """People's standing answers to one group of questions. The arrays have a row for each."""

    values: tuple[str, ...]
    standing: Ratings
    independent: np.ndarray  # the value from before any suggestion or note, or NO_VALUE
    adjudicated: np.ndarray  # the value that was decided, or NO_VALUE
    drawn: np.ndarray
    is_single: bool  # the group is one question, like the stance or a choice
    # Only disputed posts get such an answer, so it would pull agreement down.
    is_tie_break: np.ndarray

    @property
    def are_sets(self) -> bool:
        """Whether a post's answers are the set of the questions that apply to it, like tags."""
        return self.values == PRESENCE and not self.is_single

    def independent_ratings(self, among: np.ndarray | bool = True) -> Ratings:
        ratings = replace(self.standing, value=self.independent)
        return ratings.take(among & (self.independent != NO_VALUE) & ~self.is_tie_break)


def by_group(answers: Answers) -> dict[str, GroupAnswers]:
    """Every group that the codebook asks, with excluded annotators' work."""
    return _arranged(answers)[0]


def disputed_units(answers: Answers) -> np.ndarray:
    """The units on which people who are not excluded differ."""
    return _arranged(answers)[1]


def merge_conflicts(answers: Answers) -> Counter[int]:
    """By question id, the undecided posts where a merge joined someone's differing answers."""
    units = disputed_units(answers)
    is_open = (units["adjudicated"] == NO_VALUE) & (units["conflicts"] > 0)
    return Counter(units["question"][is_open].tolist())


def _arranged(answers: Answers) -> tuple[dict[str, GroupAnswers], np.ndarray]:
    def arrange() -> tuple[dict[str, GroupAnswers], np.ndarray]:
        table = answers.table(with_excluded=True)
        counted = (answers.table() if answers.excluded else table).units
        groups = {group: _of_group(answers, table, group) for group in answers.codebook.groups}
        return groups, counted[counted["is_disputed"]]

    return answers.memo("by group", arrange)


def _of_group(answers: Answers, table: AnswerTable, group: str) -> GroupAnswers:
    question_ids = [pk for pk, key in answers.keys.items() if group_of(key) == group]
    own = table.standing[np.isin(table.units["question"], question_ids)[table.standing["unit"]]]
    post, question, adjudicated, drawn = (
        table.units[name][own["unit"]] for name in ("post", "question", "adjudicated", "is_drawn")
    )
    asked, value = answers.codebook.describe(group), own["value"].astype(int)
    standing = Ratings(post, question, own["annotator"], value, len(asked.values), asked.ordered)
    independent, is_single = own["independent"].astype(int), traits_of(group).is_single
    return GroupAnswers(
        asked.values, standing, independent, adjudicated, drawn, is_single, own["is_tie_break"]
    )
