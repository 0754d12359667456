"""The paper's multi-task models. Only training imports torch."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import expit, softmax

from ml.data import ParsedPost
from ml.models.base import ModelState, Settings
from ml.models.multilabel.base import CombinationModel, EncoderModel
from ml.models.multilabel.labels import Labels
from ml.questions import TAG

if TYPE_CHECKING:
    from ml.models.multilabel.network import Loss

LAYERS = ("hidden_weights", "hidden_biases", "output_weights", "output_biases")


class NetworkModel(EncoderModel):
    arrays: dict[str, np.ndarray]

    def train(
        self, posts: Sequence[ParsedPost], labels: np.ndarray, outputs: int, loss: "Loss"
    ) -> None:
        from ml.models.multilabel.network import train

        vectors = self.vectors(posts)
        spread = np.sqrt(vectors.var(axis=0).mean(axis=-1, keepdims=True))
        self.arrays = {"centre": vectors.mean(axis=0), "spread": np.where(spread > 1e-4, spread, 1)}
        layers = train(self._embedding(vectors), labels, outputs, loss, self.context.seed)
        self.arrays.update(zip(LAYERS, layers, strict=True))

    def logits(self, posts: Sequence[ParsedPost]) -> np.ndarray:
        hidden_weights, hidden_biases, weights, biases = (self.arrays[name] for name in LAYERS)
        hidden = self._embedding(self.vectors(posts)) @ hidden_weights.T + hidden_biases
        return np.maximum(hidden, 0) @ weights.T + biases

    def _embedding(self, vectors: np.ndarray) -> np.ndarray:
        """The mean of the encoder's depths, as ELMo's embedding is a mix of its layers."""
        return ((vectors - self.arrays["centre"]) / self.arrays["spread"]).mean(axis=1)

    def save(self) -> ModelState:
        return ModelState(arrays=self.arrays)

    def load(self, state: ModelState) -> None:
        self.arrays = dict(state.arrays)


class Mtl(NetworkModel):
    name = "mtl"

    def learn(self, labels: Labels) -> None:
        from ml.models.multilabel.network import tag_loss, target_loss

        alpha, left, right = (self.chosen.get(name, 0.0) for name in ("alpha", "left", "right"))
        if self.group == TAG:
            outputs, loss = len(self.keys), partial(tag_loss, alpha=alpha)
        else:
            outputs = len(self.keys) * len(self.values)
            loss = partial(target_loss, left=left, right=right)
        self.train(labels.posts, labels.shares, outputs, loss)
        # No gradient reaches a question that nobody answered, so its output would stay random.
        self.arrays["unanswered"] = np.asarray(~labels.shares.any(axis=(0, 2)))

    def distributions(self, posts: Sequence[ParsedPost]) -> np.ndarray:
        logits = self.logits(posts)
        if self.group == TAG:
            rows = np.stack([expit(logits), expit(-logits)], axis=-1)
        else:
            rows = softmax(logits.reshape(len(posts), len(self.keys), -1), axis=-1)
        rows[:, self.arrays["unanswered"]] = np.eye(len(self.values))[-1]
        return rows


class MtlXld(Mtl):
    name = "mtl-xld"

    def grid(self) -> list[Settings]:
        """The weights of the loss. All zero is `mtl`, which is a candidate of its own."""
        if self.group == TAG:
            return [{"alpha": alpha} for alpha in (0.5, 0.1, 1.0)]
        pairs = ((0.1, 0.1), (0.5, 0.0), (0.0, 0.5))
        return [{"left": left, "right": right} for left, right in pairs]


class MtlLP(NetworkModel, CombinationModel):
    name = "mtl-lp"

    def learn(self, labels: Labels) -> None:
        from ml.models.multilabel.network import combination_loss

        self.combinations, weights = labels.powerset()
        self.train(labels.posts, weights, len(self.combinations), combination_loss)
        self.arrays["combinations"] = self.combinations

    def joint(self, posts: Sequence[ParsedPost]) -> np.ndarray:
        return softmax(self.logits(posts), axis=-1)

    def load(self, state: ModelState) -> None:
        super().load(state)
        self.combinations = self.arrays["combinations"]
