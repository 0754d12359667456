"""Our own label powerset: a ridge regression for each view of a post, blended over combinations.

The views are TF-IDF and each depth of the sentence encoder. The blend learns from leave-one-out
scores how far to trust each view for each label, so nothing is left to tune.
"""

from collections.abc import Sequence

import numpy as np

from ml.data import ParsedPost
from ml.models.base import ModelState
from ml.models.linear.words import Terms, TfIdf
from ml.models.multilabel.base import CombinationModel, EncoderModel
from ml.models.multilabel.blend import Blend, traits
from ml.models.multilabel.decisions import best_f1, best_jaccard, f1_stakes
from ml.models.multilabel.labels import Labels, marginals
from ml.models.multilabel.ridge import LeaveOneOutRidge, Rows, outputs
from ml.questions import TAG

SPREAD_FLOOR = 0.05  # keeps the scores of a very rare trait from being blown up


class PowersetTfIdf(CombinationModel):
    """It needs no encoder, so it can answer before the posts are encoded."""

    name = "powerset-tfidf"
    tfidf: TfIdf
    arrays: dict[str, np.ndarray]

    def learn(self, labels: Labels) -> None:
        self.combinations, weights = labels.powerset()
        self.arrays = arrays = {"combinations": self.combinations}
        posts, truth = _without_duplicates(labels.posts, weights)
        has, label_count = traits(self.combinations, len(self.values))
        targets = truth @ has
        targets = (targets - targets.mean(axis=0)) / (targets.std(axis=0) + SPREAD_FLOOR)
        ridges = [LeaveOneOutRidge.fit(rows, targets) for rows in self.learn_views(posts)]
        scores = np.array([ridge.left_out for ridge in ridges])
        blend = Blend.fit(scores, truth, has, label_count)
        arrays |= {f"view{number}": ridge.weights for number, ridge in enumerate(ridges)}
        arrays |= {"weights": blend.weights, "intercepts": blend.intercepts}
        if self.group != TAG:
            arrays["stakes"] = f1_stakes(self._marginals(blend.probabilities(scores, has)))

    def learn_views(self, posts: Sequence[ParsedPost]) -> list[Rows]:
        self.tfidf = TfIdf.fit([post.text for post in posts])
        return self.views(posts)

    def views(self, posts: Sequence[ParsedPost]) -> list[Rows]:
        return [self.tfidf.rows([post.text for post in posts])]

    def joint(self, posts: Sequence[ParsedPost]) -> np.ndarray:
        arrays = self.arrays
        scores = [outputs(rows, arrays[f"view{n}"]) for n, rows in enumerate(self.views(posts))]
        has, _ = traits(self.combinations, len(self.values))
        return Blend(arrays["weights"], arrays["intercepts"]).probabilities(np.array(scores), has)

    def pick(self, joint: np.ndarray) -> np.ndarray:
        if self.group == TAG:
            present = self.combinations == self.values.index("yes")
            return self.combinations[best_jaccard(joint, present)]
        return best_f1(self._marginals(joint), self.arrays["stakes"])

    def save(self) -> ModelState:
        arrays = dict(self.arrays)
        for name, terms in vars(self.tfidf).items():
            arrays |= {name: terms.hashes, f"{name}_weights": terms.weights}
        return ModelState(arrays=arrays)

    def load(self, state: ModelState) -> None:
        self.arrays = arrays = dict(state.arrays)
        self.combinations = arrays["combinations"]
        terms = (Terms(arrays[name], arrays[f"{name}_weights"]) for name in ("phrases", "pieces"))
        self.tfidf = TfIdf(*terms)

    def _marginals(self, joint: np.ndarray) -> np.ndarray:
        return marginals(joint, self.combinations, len(self.values))


class Powerset(EncoderModel, PowersetTfIdf):
    name = "powerset"

    def learn_views(self, posts: Sequence[ParsedPost]) -> list[Rows]:
        vectors = self.vectors(posts)
        self.arrays |= {"centre": vectors.mean(axis=0), "spread": vectors.std(axis=0) + 1e-3}
        return super().learn_views(posts)

    def views(self, posts: Sequence[ParsedPost]) -> list[Rows]:
        vectors = (self.vectors(posts) - self.arrays["centre"]) / self.arrays["spread"]
        vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6
        return [*super().views(posts), *vectors.swapaxes(0, 1)]


def _without_duplicates(
    posts: Sequence[ParsedPost], truth: np.ndarray
) -> tuple[list[ParsedPost], np.ndarray]:
    """One row for each text, with its mean labels: a copy would give away a left-out post's."""
    _, first, row, copies = np.unique(
        [post.group for post in posts], return_index=True, return_inverse=True, return_counts=True
    )
    merged = np.zeros((len(first), truth.shape[1]), np.float32)
    np.add.at(merged, row, truth / copies[row, None])
    return [posts[index] for index in first], merged
