"""What every model reads and returns, a post at a time. A corpus's are in `predictions`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from ml.gates import shut_by
from ml.questions import Gate, group_of
from ml.text.parses import Parse

# For one post: each question's key, and a probability for each of `Codebook.values` in order.
Probabilities = dict[str, np.ndarray]


@dataclass(frozen=True)
class AskedTopic:
    """A topic that is asked of a post. Merged synonyms share one name and keep their phrases."""

    name: str
    phrases: tuple[str, ...]


@dataclass(frozen=True)
class ParsedPost:
    id: int
    text: str
    group: str  # copies share it: posts with the same text and context
    parse: Parse
    topics: tuple[AskedTopic, ...] = ()
    subject: str = ""
    author: str = ""
    # What the topic and target models predict, out of fold in training; the stance model's input.
    opinions: Probabilities = field(default_factory=dict, compare=False)
    thread: str = ""  # the same for the posts of a thread; empty for one that stands alone
    parent_text: str = ""  # of the post that it replies to


@dataclass(frozen=True)
class Example:
    """A post with its labels.

    `consensus` maps a question's key to its value; rules and scores use only that. `answers`
    holds each annotator's own answers (or the imported ones), which train a model at weight 1/n
    where there is no consensus. Any question may be missing from either.
    """

    post: ParsedPost
    consensus: Mapping[str, str]
    answers: tuple[Mapping[str, str], ...] = ()
    is_aimed: bool = False  # drawn by its worth, and so likelier to be a hard one

    def answered(self, group: str) -> bool:
        return any(
            group_of(key) == group for given in (self.consensus, *self.answers) for key in given
        )

    def weights(self, question: str) -> dict[str, float]:
        """How much each value of a question counts in training; empty if nobody answered."""
        if question in self.consensus:
            return {self.consensus[question]: 1.0}
        given = [answers[question] for answers in self.answers if question in answers]
        return {value: given.count(value) / len(given) for value in dict.fromkeys(given)}


@dataclass(frozen=True)
class ModelOutput:
    """A model's answer to one question. The probabilities are its classifier's, before the ILP."""

    value: str
    probabilities: np.ndarray
    model: str
    # Where a slow model and a fast one share the corpus, the fast one's, whichever answered.
    # Estimating a share needs the probabilities of one model for every post.
    fast: np.ndarray | None = None
    is_fast: bool = False  # the fast one answered, since the slow one has not read the post
    before_ilp: str = ""  # the classifier's value, if the ILP changed it
    unstacked: np.ndarray | None = None  # our model's own, if outside answers were stacked in
    weighted: np.ndarray | None = None  # the probabilities times the classifier's decision weights

    def probability(self, values: Sequence[str]) -> float:
        """That of `value`, or 0 if a shut gate left the answer without one."""
        return float(self.probabilities[values.index(self.value)]) if self.value else 0.0


# For one post: each question's key, and the answer to it.
Prediction = dict[str, ModelOutput]


def is_outweighed(probability: float, probabilities: Iterable[float], before_ilp: str) -> bool:
    """Whether the classifier itself gave this answer, although it finds another likelier."""
    return not before_ilp and probability < max(probabilities) - 0.005  # as percentages show


def behind_shut_gates(gates: Mapping[str, Gate], prediction: Prediction) -> set[str]:
    """The questions that a post would not be asked, if its gates are as predicted."""
    values = {key: answer.value for key, answer in prediction.items()}
    return {key for key in gates if shut_by(key, gates, values)}


class Store(Protocol):
    """Where encoder outputs are kept, as float16, so that each is computed once."""

    def get(self, keys: Sequence[str]) -> dict[str, np.ndarray]: ...

    def put(self, outputs: Mapping[str, np.ndarray]) -> None: ...
