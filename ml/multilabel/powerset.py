"""Our own label powerset: a ridge regression for each view of a post, blended over combinations.

The views are TF-IDF and each depth of the sentence encoder. The blend learns from leave-one-out
scores how far to trust each view for each label, so nothing is left to tune.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ml.data import Example, Post
from ml.models import CannotTrain, Settings, State
from ml.multilabel.base import CombinationModel, EncoderModel
from ml.multilabel.blend import Blend, traits
from ml.multilabel.decisions import best_f1, best_jaccard, f1_stakes
from ml.multilabel.labels import Labels, marginals
from ml.multilabel.ridge import Ridge, Rows, outputs
from ml.multilabel.words import Terms, TfIdf
from ml.questions import TAG

SPREAD_FLOOR = 0.05  # keeps the scores of a very rare trait from being blown up


class Powerset(EncoderModel, CombinationModel):
    """With the setting `encoder` off, or an encoder that will not load, it reads TF-IDF alone."""

    name = "powerset"
    tfidf: TfIdf
    arrays: Mapping[str, np.ndarray] = {}  # empty until it is fitted or loaded

    @property
    def uses_encoder(self) -> bool:
        return "centre" in self.arrays if self.arrays else self.settings.get("encoder", True)

    def encode(self, posts: Sequence[Post]) -> None:
        if self.uses_encoder:
            super().encode(posts)

    def ready(self, posts: Sequence[Post]) -> list[bool]:
        return super().ready(posts) if self.uses_encoder else [True] * len(posts)

    def tune(self, examples: Sequence[Example]) -> Settings:
        """Try the encoder once, so that no fold waits for one that will not load."""
        return {"encoder": self._vectors_if_any([it.post for it in examples]) is not None}

    def learn(self, labels: Labels) -> None:
        self.combinations, weights = labels.powerset()
        posts, truth = _without_duplicates(labels.posts, weights)
        self.tfidf = TfIdf.fit([post.text for post in posts])
        arrays = {"combinations": self.combinations}
        self.arrays = arrays
        if (vectors := self._vectors_if_any(posts)) is not None:
            arrays |= {"centre": vectors.mean(axis=0), "spread": vectors.std(axis=0) + 1e-3}
        has, label_count = traits(self.combinations, len(self.values))
        targets = truth @ has
        targets = (targets - targets.mean(axis=0)) / (targets.std(axis=0) + SPREAD_FLOOR)
        ridges = [Ridge.fit(rows, targets) for rows in self._views(posts, vectors)]
        scores = np.array([ridge.left_out for ridge in ridges])
        blend = Blend.fit(scores, truth, has, label_count)
        arrays |= {f"view{number}": ridge.weights for number, ridge in enumerate(ridges)}
        arrays |= {"weights": blend.weights, "intercepts": blend.intercepts}
        if self.kind != TAG:
            arrays["stakes"] = f1_stakes(self._marginals(blend.probabilities(scores, has)))

    def joint(self, posts: Sequence[Post]) -> np.ndarray:
        arrays = self.arrays
        views = self._views(posts, self.vectors(posts) if self.uses_encoder else None)
        scores = [outputs(rows, arrays[f"view{number}"]) for number, rows in enumerate(views)]
        has, _ = traits(self.combinations, len(self.values))
        return Blend(arrays["weights"], arrays["intercepts"]).probabilities(np.array(scores), has)

    def pick(self, joint: np.ndarray) -> np.ndarray:
        if self.kind == TAG:
            present = self.combinations == self.values.index("yes")
            return self.combinations[best_jaccard(joint, present)]
        return best_f1(self._marginals(joint), self.arrays["stakes"])

    def save(self) -> State:
        phrases, pieces = self.tfidf.phrases, self.tfidf.pieces
        return State(
            {"phrases": phrases.names, "pieces": pieces.names},
            {**self.arrays, "phrases": phrases.weights, "pieces": pieces.weights},
        )

    def load(self, state: State) -> None:
        self.arrays = state.arrays
        self.combinations = self.arrays["combinations"]
        terms = (Terms(state.data[name], self.arrays[name]) for name in ("phrases", "pieces"))
        self.tfidf = TfIdf(*terms)

    def _marginals(self, joint: np.ndarray) -> np.ndarray:
        return marginals(joint, self.combinations, len(self.values))

    def _vectors_if_any(self, posts: Sequence[Post]) -> np.ndarray | None:
        try:
            return self.vectors(posts) if self.settings.get("encoder", True) else None
        except CannotTrain:
            return None

    def _views(self, posts: Sequence[Post], vectors: np.ndarray | None) -> list[Rows]:
        views: list[Rows] = [self.tfidf.rows([post.text for post in posts])]
        if vectors is not None:
            vectors -= self.arrays["centre"]
            vectors /= self.arrays["spread"]
            vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6
            views += list(vectors.swapaxes(0, 1))
        return views


def _without_duplicates(posts: Sequence[Post], truth: np.ndarray) -> tuple[list[Post], np.ndarray]:
    """One row for each text, with its mean labels: a copy would give away a left-out post's."""
    _, first, row, copies = np.unique(
        [post.group for post in posts], return_index=True, return_inverse=True, return_counts=True
    )
    merged = np.zeros((len(first), truth.shape[1]), np.float32)
    np.add.at(merged, row, truth / copies[row, None])
    return [posts[index] for index in first], merged
