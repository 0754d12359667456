"""One reading of a project's answers, compact enough to cache, that all figures here start from."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from annotator.agreement.caching import until_labels_change
from annotator.labelling import history
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from ml.agreement.ratings import Ratings
from ml.codebook import Codebook
from ml.consensus import AnswerTable
from ml.questions import PRESENCE, group_of, question_key, traits_of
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


@dataclass(frozen=True)
class ProjectAnswers:
    """`answers` has every group that the scheme asks, excluded annotators' work included."""

    answers: dict[str, GroupAnswers]
    names: dict[int, str]  # of the answered questions
    excluded: list[int]
    disputed: np.ndarray  # the table's units on which people who are not excluded differ

    @property
    def conflicts(self) -> Counter[int]:
        """By question id, the undecided posts where a merge joined someone's differing answers."""
        units = self.disputed[self.disputed["adjudicated"] == NO_VALUE]
        return Counter(units["question"][units["conflicts"] > 0].tolist())


@until_labels_change
def load_answers(project: Project) -> ProjectAnswers:
    codebook = load_codebook(project)
    table = history.load_answers(project).table(with_excluded=True)
    excluded = list(project.annotators.filter(is_excluded=True).values_list("id", flat=True))
    counted = (history.load_answers(project).table() if excluded else table).units
    answered = set(np.unique(table.units["question"]).tolist())
    rows = [
        row for row in project.questions.values_list("id", "kind", "name") if row[0] in answered
    ]
    groups = {pk: group_of(question_key(kind, name)) for pk, kind, name in rows}
    return ProjectAnswers(
        answers={
            group: _arrange(table, [pk for pk in groups if groups[pk] == group], codebook, group)
            for group in codebook.groups
        },
        names={pk: name for pk, _, name in rows},
        excluded=excluded,
        disputed=counted[counted["is_disputed"]],
    )


def _arrange(
    table: AnswerTable, question_ids: list[int], codebook: Codebook, group: str
) -> GroupAnswers:
    own = table.standing[np.isin(table.units["question"], question_ids)[table.standing["unit"]]]
    post, question, adjudicated, drawn = (
        table.units[name][own["unit"]] for name in ("post", "question", "adjudicated", "is_drawn")
    )
    asked, value = codebook.describe(group), own["value"].astype(int)
    standing = Ratings(post, question, own["annotator"], value, len(asked.values), asked.ordered)
    independent, is_single = own["independent"].astype(int), traits_of(group).is_single
    return GroupAnswers(
        asked.values, standing, independent, adjudicated, drawn, is_single, own["is_tie_break"]
    )
