"""The paper's fastText baselines (Joulin et al., 2017)."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import fasttext
import numpy as np

from ml.data import ParsedPost
from ml.models.base import CannotTrain, ModelState, Settings
from ml.models.linear.words import words
from ml.models.multilabel.base import CombinationModel, MultilabelModel
from ml.models.multilabel.fasttext_format import is_well_formed
from ml.models.multilabel.labels import Labels

# `words` splits at punctuation, so no word of a post can be taken for a label.
LABEL = "<label>"
BUCKETS = 50_000  # the default makes a model of 800 MB
# The defaults, 5 epochs at 0.1, are meant for far more posts and hardly leave the prior.
EPOCHS = 25
RATE = 0.5
# fastText has no weights, but draws one of a line's labels at random: so labels are repeated.
REPEATS = 12
TUNED_QUESTIONS = 3


@dataclass(frozen=True)
class Classifier:
    """One fastText model, over classes numbered from 0."""

    model: Any

    @classmethod
    def train(
        cls, lines: Sequence[str], weights: np.ndarray, width: int, ngrams: int, seed: int
    ) -> Self:
        """`weights` is shaped (lines, classes). A line with no weight is left out."""
        rows = []
        for index in np.random.default_rng(seed).permutation(np.flatnonzero(weights.any(axis=1))):
            counts = np.rint(weights[index] / weights[index].max() * REPEATS).astype(int)
            classes = np.repeat(np.arange(len(counts)), counts // np.gcd.reduce(counts))
            rows.append("".join(f"{LABEL}{number} " for number in classes) + lines[index] + "\n")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "posts.txt")
            path.write_text("".join(rows), encoding="utf-8")
            model = fasttext.train_supervised(
                str(path),
                label=LABEL,
                dim=width,
                wordNgrams=ngrams,
                bucket=BUCKETS,
                epoch=EPOCHS,
                lr=RATE,
                seed=seed,
                thread=1,  # more threads race, and no two fits would be alike
                verbose=0,
            )
        # Training leaves a word table of 120 MB in the model. Loading builds one that fits.
        return cls.from_array(cls(model).to_array())

    def probabilities(self, lines: Sequence[str], classes: int) -> np.ndarray:
        rows = np.zeros((len(lines), classes), np.float32)
        for row, line in zip(rows, lines, strict=True):
            labels, probabilities = self.model.predict(line, k=-1)
            row[[int(label.removeprefix(LABEL)) for label in labels]] = probabilities
        return rows

    def to_array(self) -> np.ndarray:
        """The bytes of fastText's own format."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.bin")
            self.model.save_model(str(path))
            return np.fromfile(path, np.uint8)

    @classmethod
    def from_array(cls, array: np.ndarray) -> Self:
        if not is_well_formed(content := array.tobytes()):
            raise CannotTrain("A stored fastText model is damaged.")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.bin")
            path.write_bytes(content)
            return cls(fasttext.load_model(str(path)))


class FastTextModel(MultilabelModel):
    classifiers: list[Classifier]

    def grid(self) -> list[Settings]:
        return [{"ngrams": 1}, {"ngrams": 2}]

    def train(self, posts: Sequence[ParsedPost], tasks: Sequence[np.ndarray], width: int) -> None:
        lines, ngrams = _lines(posts), self.chosen["ngrams"]
        self.classifiers = [
            Classifier.train(lines, weights, width, ngrams, self.context.seed) for weights in tasks
        ]

    def save(self) -> ModelState:
        arrays = {str(number): each.to_array() for number, each in enumerate(self.classifiers)}
        return ModelState({"classifiers": len(arrays)}, arrays)

    def load(self, state: ModelState) -> None:
        numbers = range(state.data["classifiers"])
        self.classifiers = [Classifier.from_array(state.arrays[str(number)]) for number in numbers]


class FastTextBR(FastTextModel):
    """Binary relevance: a classifier for each question."""

    name = "ft-br"

    def tuning_keys(self, labels: Labels) -> list[str]:
        """Only the commonest: a classifier takes a sixth of a second, however few the posts."""
        given = labels.shares[..., :-1].sum(axis=(0, 2))
        return [self.keys[index] for index in np.argsort(-given, kind="stable")[:TUNED_QUESTIONS]]

    def learn(self, labels: Labels) -> None:
        tasks = labels.shares.swapaxes(0, 1).copy()
        # A question that nobody answered learns from one post that it is `no` or `neutral`.
        tasks[~tasks.any(axis=(1, 2)), 0, -1] = 1
        self.train(labels.posts, list(tasks), width=10)

    def distributions(self, posts: Sequence[ParsedPost]) -> np.ndarray:
        lines = _lines(posts)
        rows = [each.probabilities(lines, len(self.values)) for each in self.classifiers]
        return np.stack(rows, axis=1)


class FastTextLP(FastTextModel, CombinationModel):
    name = "ft-lp"

    def learn(self, labels: Labels) -> None:
        self.combinations, weights = labels.powerset()
        self.train(labels.posts, [weights], width=50)

    def joint(self, posts: Sequence[ParsedPost]) -> np.ndarray:
        return self.classifiers[0].probabilities(_lines(posts), len(self.combinations))

    def save(self) -> ModelState:
        state = super().save()
        return ModelState(state.data, {**state.arrays, "combinations": self.combinations})

    def load(self, state: ModelState) -> None:
        super().load(state)
        self.combinations = state.arrays["combinations"]


def _lines(posts: Sequence[ParsedPost]) -> list[str]:
    return [" ".join(words(post.text)) for post in posts]
