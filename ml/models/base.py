"""What every candidate model implements, so that one pipeline can choose among them all."""

import io
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ml.codebook import Codebook
from ml.data import Example, ParsedPost, Probabilities
from ml.text.lexicon import Lexicon

if TYPE_CHECKING:
    from ml.readers import Encoders

Settings = dict[str, Any]  # what tuning chose; JSON
ONE_ANSWER = "It needs training posts with at least two different answers."


class CannotTrain(Exception):
    """This model sits the run out, for want of labels or an encoder. The message says which."""


@dataclass(frozen=True)
class Context:
    """What a model needs besides labels. It is built afresh in each process and never saved."""

    codebook: Codebook
    lexicon: Lexicon
    encoders: "Encoders"
    seed: int = 0
    # For a fit: how often each author in the corpus replies to each other.
    count_replies: Callable[[], Mapping[tuple[str, str], int]] = dict


@dataclass(frozen=True)
class ModelState:
    """A fitted model as arrays and JSON. Unlike a pickle, it cannot run code when it is read."""

    data: Mapping[str, Any] = field(default_factory=dict)
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        data = np.frombuffer(json.dumps(self.data).encode(), np.uint8)
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, **{"_json": data, **self.arrays})
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        return cls(json.loads(arrays.pop("_json").tobytes()), arrays)


class Model(ABC):
    """Answers every question of one group.

    A model is cheap to make. The pipeline calls `encode` and `tune` once, then makes a new model
    with the tuned settings for each fold and for the final fit. Empty settings mean the defaults.
    """

    name: ClassVar[str]
    # Too slow to encode a corpus: it answers the posts that are ready, and `student` the rest.
    slow: ClassVar[bool] = False

    def __init__(self, group: str, context: Context, settings: Settings | None = None) -> None:
        self.group = group
        self.context = context
        self.settings = settings or {}
        self.values = context.codebook.values(group)

    @property
    def kind(self) -> str:
        """`group`, under the name that the manual of release 1.1 gives it."""
        return self.group

    def questions(self, post: ParsedPost) -> list[str]:
        return self.context.codebook.questions(self.group, (topic.name for topic in post.topics))

    def suits(self, examples: Sequence[Example]) -> bool:
        """Whether it has anything to offer on such posts. If not, it competes only when forced."""
        return True

    def encode(self, posts: Sequence[ParsedPost]) -> None:  # noqa: B027
        """Compute and store the encoder outputs that these posts lack, or raise `CannotTrain`."""

    def encoder_names(self) -> list[str]:
        """Those that `encode` runs, so that they can be downloaded first."""
        return []

    def load_encoder(self) -> None:  # noqa: B027
        """Load what `encode` runs, or raise `EncoderUnavailable`."""

    def ready(self, posts: Sequence[ParsedPost]) -> list[bool]:
        """Which posts `fit` and `predict` can take now, without running an encoder."""
        return [True] * len(posts)

    def survey(self, unlabelled: Sequence[ParsedPost]) -> None:  # noqa: B027
        """A slow model is shown a random sample of the other posts before `fit`."""

    def tune(self, examples: Sequence[Example]) -> Settings:
        """Choose settings by cross-validation. Refits reuse them until the labels double."""
        return {}

    @abstractmethod
    def fit(self, examples: Sequence[Example]) -> None:
        """Learn from posts with at least one answer in this group, or raise `CannotTrain`."""

    @abstractmethod
    def predict(self, posts: Sequence[ParsedPost]) -> list[Probabilities]:
        """Give probabilities for all of `questions(post)`, in the order of `values`."""

    def decide(
        self, posts: Sequence[ParsedPost], probabilities: Sequence[Probabilities]
    ) -> list[dict[str, str]]:
        """Turn `predict`'s output into answers."""
        return [
            {key: self.values[int(np.argmax(self.weigh(key, row)))] for key, row in post.items()}
            for post in probabilities
        ]

    def weigh(self, question: str, probabilities: np.ndarray) -> np.ndarray:
        """What each value is worth as an answer: its probability, unless a model knows better."""
        return probabilities

    def student(self, examples: Sequence[Example], unlabelled: Sequence[ParsedPost]) -> "Model":
        """Teach a fast model what this slow, fitted one knows. All of the posts are ready."""
        raise NotImplementedError

    @abstractmethod
    def save(self) -> ModelState:
        """What `fit` learnt. The settings are kept beside it."""

    @abstractmethod
    def load(self, state: ModelState) -> None:
        """Take up a saved state in place of `fit`."""
