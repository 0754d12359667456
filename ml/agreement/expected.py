"""What a steady annotator would have answered, by the other people's answers and the model's.

A post that is hard, or is likely to have some value, is expected to be so. What is left over says
something about the person, and not about the posts that they happened to get.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ml.agreement.figures import sum_by
from ml.answers import Answers
from ml.predictions import Predictions
from ml.questions import group_of, traits_of
from ml.records import AIMED, DRAWN, PICKED, REASONS, RECODING, has_purpose

ReadPredictions = Callable[[str], Predictions]
PENALTY, STEPS = 0.5, 8  # of the fit


@dataclass(frozen=True)
class Series:
    """People's independent answers to one group of questions, the oldest first."""

    post: np.ndarray
    question: np.ndarray
    unit: np.ndarray
    person: np.ndarray
    value: np.ndarray
    since: np.ndarray  # the annotation's id
    # A file's order is not that of time, and a recoding's posts were chosen by their answers.
    is_timed: np.ndarray
    stratum: np.ndarray  # only answers of one stratum are compared with each other
    model: np.ndarray  # its out-of-fold probabilities, or zeros

    def take(self, rows: np.ndarray) -> "Series":
        return replace(self, **{name: getattr(self, name)[rows] for name in self.__annotations__})

    @cached_property
    def given(self) -> np.ndarray:
        return np.eye(self.model.shape[1])[self.value]

    @cached_property
    def others(self) -> np.ndarray:
        """How many other people gave each value."""
        return _totals(self.unit, self.given) - self.given

    @cached_property
    def witness(self) -> np.ndarray:
        """The row of the last answer that someone else gave on the unit, or -1."""
        order = np.argsort(self.unit, kind="stable")
        last = np.searchsorted(self.unit[order], self.unit, "right") - 1
        last -= order[last] == np.arange(len(order))
        return np.where(self.others.any(axis=1), order[last], -1)

    @cached_property
    def expected(self) -> np.ndarray:
        """The chance of each value."""
        return self._chances(self.others)

    @cached_property
    def unwitnessed(self) -> np.ndarray:
        """The same, if the witness had not answered."""
        return self._chances(self.others - self.given[self.witness] * (self.witness >= 0)[:, None])

    def _chances(self, others: np.ndarray) -> np.ndarray:
        """A conditional logit, fitted to the whole team."""
        people = others.sum(axis=1, keepdims=True)
        votes, usual = others / np.maximum(people, 1), _totals(self.question, self.given)
        usual = np.log(usual + 1)
        is_predicted = self.model.any(axis=1, keepdims=True)
        beliefs = self.model, np.log(self.model + 0.02), usual * is_predicted, usual * ~is_predicted
        biases = (np.broadcast_to(it, usual.shape) for it in np.eye(usual.shape[1])[1:])
        features = [it * own for it in (*beliefs, *biases) for own in (people > 0, people == 0)]
        return _fit(np.stack([*features, votes, votes * (people > 1)], axis=2), self.given)


def read_series(
    answers: Answers,
    group: str,
    predictions: ReadPredictions,
    kinds: Mapping[int, int],
    imported: ArrayLike = (),
) -> Series:
    """`kinds` numbers the posts that are known to differ, such as those of different files.
    `imported` has the ids of the annotations that came in a file.
    """
    table, given = answers.independent, answers.given
    keys = {pk: key for pk, key in answers.keys.items() if group_of(key) == group}
    own = table.standing[np.isin(table.units["question"], list(keys))[table.standing["unit"]]]
    own = own[~np.isin(own["annotator"], list(answers.excluded))]
    own = own[np.argsort(own["since"], kind="stable")]
    post, question = (table.units[name][own["unit"]] for name in ("post", "question"))
    ids, first = np.unique(given["id"], return_index=True)
    asked = given.take(first[np.searchsorted(ids, own["since"])])

    def is_for(*reasons: str) -> np.ndarray:
        return np.isin(asked["reason"], [REASONS.index(it) for it in reasons])

    model, source = np.zeros((len(own), len(answers.codebook.values(group)))), 0 * post
    for pk in () if traits_of(group).is_per_post else np.unique(question).tolist():
        found = predictions(keys[pk])
        rows = np.flatnonzero((question == pk) & np.isin(post, found.posts))
        places = np.searchsorted(found.posts, post[rows])
        model[rows], source[rows] = found.best[places], 1 + found.is_fast[places]
    kind = np.array([kinds.get(it, 0) for it in post.tolist()], int)
    stratum = 9 * kind + 3 * source + is_for(AIMED) + 2 * ~is_for(*DRAWN)
    is_timed = ~(np.isin(asked["id"], imported) | is_for(PICKED) | has_purpose(asked, RECODING))
    columns = own["unit"], own["annotator"], own["value"].astype(int), own["since"]
    return Series(post, question, *columns, is_timed, stratum, model)


def _totals(keys: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each row, the sum of those with its key."""
    distinct, place = np.unique(keys, return_inverse=True)
    return sum_by(place, rows, len(distinct))[place]


def _fit(features: np.ndarray, given: np.ndarray) -> np.ndarray:
    """By Newton's method. `features` has a row for each answer and value."""
    size = features.shape[2]
    weights, flat = np.zeros(size), features.reshape(-1, size)

    def chances(weights: np.ndarray) -> np.ndarray:
        scores = features @ weights
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def loss(weights: np.ndarray) -> float:
        fit = np.log(np.sum(chances(weights) * given, axis=1) + 1e-300).sum()
        return float(PENALTY * weights @ weights / 2 - fit)

    for _ in range(STEPS):
        now, before = chances(weights), loss(weights)
        mean = np.einsum("nv,nvf->nf", now, features)
        curvature = (flat.T * now.ravel()) @ flat - mean.T @ mean + PENALTY * np.eye(size)
        step = np.linalg.solve(curvature, (given - now).ravel() @ flat - PENALTY * weights)
        while np.abs(step).max() > 0.01 and loss(weights + step) > before:
            step /= 2
        weights += step
        if np.abs(step).max() <= 0.01:
            break
    return np.clip(chances(weights), 1e-4, 1)
