"""What the multilabel models share: arrays in and out, tuning, and the encoder."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ml.data import Example, ParsedPost, Probabilities
from ml.models.base import CannotTrain, Model, Settings
from ml.models.multilabel.labels import Labels, marginals
from ml.readers.outputs import EncoderUnavailable
from ml.readers.sentence_encoder import SentenceEncoder
from ml.runs.folds import split_folds
from ml.runs.scores import main_metric

MIN_TUNING_POSTS = 50  # with fewer, the folds would choose by chance
TUNING_POSTS = 500  # a sample this large settles one setting, and bounds the time


class MultilabelModel(Model):
    """Answers all the tags of a post at once, or all its targets."""

    @cached_property
    def keys(self) -> list[str]:
        return self.context.codebook.questions(self.group)

    def grid(self) -> list[Settings]:
        """The settings to choose from. Ties go to the first, which is also the default."""
        return [{}]

    @cached_property
    def chosen(self) -> Settings:
        return self.grid()[0] | self.settings

    def tune(self, examples: Sequence[Example]) -> Settings:
        grid = self.grid()
        if len(grid) == 1 or len(examples) < MIN_TUNING_POSTS:
            return grid[0]
        sample = np.random.default_rng(self.context.seed).permutation(len(examples))[:TUNING_POSTS]
        folds = split_folds([examples[index] for index in sample], seed=self.context.seed)
        keys = self.tuning_keys(Labels.of(examples, self.keys, self.values))

        def score(settings: Settings) -> float:
            total = 0.0
            for training, held_out in folds:
                model = type(self)(self.group, self.context, settings)
                model.keys = keys
                model.fit(training)
                total += held_out_score(model, held_out) or 0.0
            return total

        return max(grid, key=score)

    def tuning_keys(self, labels: Labels) -> list[str]:
        return self.keys

    def fit(self, examples: Sequence[Example]) -> None:
        self.learn(Labels.of(examples, self.keys, self.values))

    def predict(self, posts: Sequence[ParsedPost]) -> list[Probabilities]:
        if not posts:
            return []
        rows = self.distributions(posts).astype(float)
        rows /= rows.sum(axis=-1, keepdims=True)
        return [dict(zip(self.keys, row, strict=True)) for row in rows]

    @abstractmethod
    def learn(self, labels: Labels) -> None: ...

    @abstractmethod
    def distributions(self, posts: Sequence[ParsedPost]) -> np.ndarray:
        """Probabilities shaped (posts, questions, values)."""


class CombinationModel(MultilabelModel):
    """A label powerset: one classifier over the combinations seen in training."""

    combinations: np.ndarray  # (combinations, questions) of value numbers
    _latest: tuple[list[str], np.ndarray] | None = None

    @abstractmethod
    def joint(self, posts: Sequence[ParsedPost]) -> np.ndarray:
        """Probabilities shaped (posts, combinations)."""

    def pick(self, joint: np.ndarray) -> np.ndarray:
        """Each post's answers as value numbers: those of its likeliest combination."""
        return self.combinations[joint.argmax(axis=1)]

    def distributions(self, posts: Sequence[ParsedPost]) -> np.ndarray:
        joint = self.joint(posts)
        self._latest = [post.text for post in posts], joint
        return marginals(joint, self.combinations, len(self.values))

    def decide(
        self, posts: Sequence[ParsedPost], probabilities: Sequence[Probabilities]
    ) -> list[dict[str, str]]:
        """Each question's probabilities have lost what goes with what, so this reads the joint
        distribution, which `predict` has usually just computed.
        """
        if not posts:
            return []
        if self._latest and self._latest[0] == [post.text for post in posts]:
            joint = self._latest[1]
        else:
            joint = self.joint(posts)
        answers = np.array(self.values)[self.pick(joint)].tolist()
        return [dict(zip(self.keys, row, strict=True)) for row in answers]


class EncoderModel(MultilabelModel):
    """A model that reads the sentence encoder's outputs."""

    def vectors(self, posts: Sequence[ParsedPost]) -> np.ndarray:
        try:
            return SentenceEncoder(self.context.encoders).vectors([post.text for post in posts])
        except EncoderUnavailable as error:
            raise CannotTrain(str(error)) from error

    def encode(self, posts: Sequence[ParsedPost]) -> None:
        self.vectors(posts)

    def encoder_names(self) -> list[str]:
        return [self.context.encoders.sentence]

    def load_encoder(self) -> None:
        from ml.readers.loading import load  # torch is not needed to read stored outputs

        load(self.context.encoders.sentence)

    def ready(self, posts: Sequence[ParsedPost]) -> list[bool]:
        return SentenceEncoder(self.context.encoders).stored([post.text for post in posts])


def held_out_score(model: Model, held_out: Sequence[Example]) -> float | None:
    """A fitted model's main metric on these posts, without the cost of an interval."""
    posts = [example.post for example in held_out]
    answers = model.decide(posts, model.predict(posts))
    metric = main_metric(model.context.codebook, model.group)
    truths = [
        {key: value for key, value in example.consensus.items() if key in given}
        for example, given in zip(held_out, answers, strict=True)
    ]
    return metric.value(truths, answers)
