"""The baseline that every model has to beat."""

from collections.abc import Sequence

import numpy as np

from ml.data import Example, ParsedPost, Probabilities
from ml.models.base import Model, ModelState
from ml.models.spec import ModelSpec
from ml.questions import pool_of

SPECS = [ModelSpec("majority", f"{__name__}:Majority", "Baseline", "the commonest answer, always")]


class Majority(Model):
    """Gives each question its commonest answer. Topics are pooled."""

    name = "majority"

    def fit(self, examples: Sequence[Example]) -> None:
        self.counts: dict[str, list[float]] = {}
        for example in examples:
            for question in self.questions(example.post):
                counts = self.counts.setdefault(pool_of(question), [1.0] * len(self.values))
                for value, weight in example.weights(question).items():
                    counts[self.values.index(value)] += weight

    def predict(self, posts: Sequence[ParsedPost]) -> list[Probabilities]:
        return [{key: self._shares(key) for key in self.questions(post)} for post in posts]

    def save(self) -> ModelState:
        return ModelState(self.counts)

    def load(self, state: ModelState) -> None:
        self.counts = dict(state.data)

    def _shares(self, question: str) -> np.ndarray:
        counts = np.array(self.counts.get(pool_of(question), [1.0] * len(self.values)))
        return counts / counts.sum()
