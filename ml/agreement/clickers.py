"""Who in a crowd answers without reading, judged by the checks and by everyone else's answers.

A person reads a part of their posts, and answers those as careful people do (Dawid and Skene,
1979). On the rest they click, at random or on one key (Hovy et al., 2013). How careful people
answer, and who is careful, are estimated from each other in turn.

A verdict is on a person, and never on an answer. Dropping the answers that others outvote, or
taking each post's likeliest value, would make a rare value rarer still.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ml.agreement.figures import sum_by
from ml.answers import Answers
from ml.questions import group_of, traits_of

# The parts of their posts that someone may read, and how likely each is before any answer.
ATTENTION = np.array([1, 0.75, 0.5, 0.25, 0])
PRIOR = np.array([0.65, 0.1, 0.03, 0.02, 0.2])
PRIOR_WEIGHT = 0.5  # against what the crowd itself shows
IS_CAREFUL = ATTENTION > 0.5
# A clicker who stays biases every figure, while doubting a careful person only costs some posts.
DOUBT = 0.3
ROUNDS = 12


class CheckAnswer(NamedTuple):
    annotator: int
    key: str
    value: int  # places among the question's values
    right: int


def find_clickers(
    answers: Answers,
    checks: Sequence[CheckAnswer],
    crowd: Collection[int],
    ignored: Collection[int] = (),
) -> set[int]:
    """Those of the crowd who may well have read half of their posts at most.

    Anyone else is taken to be careful, unless their answers are to be `ignored`.
    """
    people = np.array(sorted(crowd), int)
    questions = list(_questions(answers, checks, people, ignored))
    # The last row is for everyone outside the crowd.
    beliefs = np.vstack([np.tile(PRIOR, (len(people), 1)), ATTENTION == 1])
    for _ in range(ROUNDS):
        evidence = sum((it.weigh(beliefs) for it in questions), np.zeros(beliefs.shape))
        # In a crowd that is mostly careful, it takes more to doubt someone.
        usual = beliefs[:-1].sum(axis=0) + PRIOR_WEIGHT * len(people) * PRIOR
        beliefs[:-1] = _softmax(evidence[:-1] + np.log(usual))
    return set(people[beliefs[:-1] @ ~IS_CAREFUL > DOUBT].tolist())


class _Question:
    """Its ratings, and what is believed of it so far. A person is a row of `beliefs`."""

    def __init__(self, ratings: np.ndarray, checks: np.ndarray, width: int, people: int) -> None:
        item, self.person, self.value = ratings.T
        self.item, self.checks, self.width = np.unique(item, return_inverse=True)[1], checks, width
        self.items = self.item.max(initial=-1) + 1
        # How a clicker's answers fall: evenly, or nearly all on one key.
        self.habits = np.vstack([np.full(width, 1 / width), 0.98 * np.eye(width) + 0.02 / width])
        self.habit_prior = np.array([0.6, *[0.4 / width] * width])
        self.clicks = np.full((people, width), 1 / width)
        self.truth = _shares(sum_by(self.item, np.eye(width)[self.value], self.items))

    def weigh(self, beliefs: np.ndarray) -> np.ndarray:
        """The log-likelihood of each person's answers, at each level of attention."""
        careful = np.concatenate([self._on_posts(beliefs), self._on_checks(beliefs)])
        person = np.concatenate([self.person, self.checks[:, 0]])
        clicked = self.habits.T[np.concatenate([self.value, self.checks[:, 1]])]
        logs = np.stack(
            [
                sum_by(person, np.log(it * careful[:, None] + (1 - it) * clicked), len(beliefs))
                for it in ATTENTION
            ],
            axis=1,
        ) + np.log(self.habit_prior)
        evidence: np.ndarray = np.logaddexp.reduce(logs, axis=2)
        habits = np.einsum("pa,pah->ph", beliefs, np.exp(logs - evidence[:, :, None]))
        self.clicks = habits @ self.habits
        return evidence

    def _on_posts(self, beliefs: np.ndarray) -> np.ndarray:
        """The chance that a careful person gives each answer, given the others on its post."""
        width, weighted = (
            self.width,
            self.truth[self.item] * (beliefs @ IS_CAREFUL)[self.person, None],
        )
        counts = sum_by(self.value, weighted, width).T
        confusion = _shares(counts + 1 / width + 2 * np.eye(width)).T[self.value]
        reads = (beliefs @ ATTENTION)[self.person, None]
        said = np.log(reads * confusion + (1 - reads) * self.clicks[self.person, self.value, None])
        logs = sum_by(self.item, said, self.items) + np.log(counts.sum(axis=1) + 1)
        self.truth = _softmax(logs)
        return np.einsum("rv,rv->r", _softmax(logs[self.item] - said), confusion)

    def _on_checks(self, beliefs: np.ndarray) -> np.ndarray:
        person, value, right = self.checks.T
        weights = (beliefs @ IS_CAREFUL)[person]
        accuracy = (weights @ (value == right) + 9) / (weights.sum() + 10)
        return np.where(value == right, accuracy, (1 - accuracy) / (self.width - 1))


def _questions(
    answers: Answers, checks: Sequence[CheckAnswer], people: np.ndarray, ignored: Collection[int]
) -> Iterator[_Question]:
    """Topics count as one question, since each has few answers."""

    def pooled(key: str) -> str:
        return group_of(key) if traits_of(key).is_per_post else key

    def rows(annotators: np.ndarray) -> np.ndarray:
        return np.where(np.isin(annotators, people), people.searchsorted(annotators), len(people))

    table = answers.independent
    said = table.standing.compress(~np.isin(table.standing["annotator"], list(ignored)))
    ids: Mapping[str, list[int]] = {pooled(key): [] for key in answers.keys.values()}
    for pk, key in answers.keys.items():
        ids[pooled(key)].append(pk)
    for name, own in ids.items():
        given = said.compress(np.isin(table.units["question"], own)[said["unit"]])
        ratings = np.column_stack([given["unit"], rows(given["annotator"]), given["value"]])
        found = [(it.annotator, it.value, it.right) for it in checks if pooled(it.key) == name]
        known = np.array([it for it in found if it[0] not in ignored], int).reshape(-1, 3)
        known[:, 0] = rows(known[:, 0])
        width = len(answers.codebook.values(answers.keys[own[0]]))
        yield _Question(ratings, known, width, len(people) + 1)


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=1, keepdims=True)


def _softmax(logs: np.ndarray) -> np.ndarray:
    return _shares(np.exp(logs - logs.max(axis=1, keepdims=True)))
