"""A study: the codebook, the answers, the predictions and the sample, on a corpus of posts.

Every figure is a function of those tables. The app loads them from a project, a notebook from data
frames and a replication package from its files.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ml.analyses import comparisons, plans, regressions, shares
from ml.analyses.evidence import Evidence
from ml.analyses.gathering import gather_evidence
from ml.analyses.subsets import narrow
from ml.answers import Answers
from ml.codebook import Codebook
from ml.memo import Memo
from ml.posts import Posts
from ml.predictions import Predictions
from ml.questions import TOPIC, Description, name_of, question_key, traits_of
from ml.records import NO_VALUE
from ml.refusal import Refusal
from ml.sample import Sample

if TYPE_CHECKING:  # a replication package runs without pydantic
    from ml import requests
    from ml.agreement.document import Agreement


@dataclass(frozen=True, eq=False)
class Study:
    """The tables as they stood at one moment. Those that a page may not need are read on demand."""

    posts: Posts
    answers: Answers
    read_predictions: Callable[[Sequence[str]], Mapping[str, Predictions]]  # by questions' keys
    read_sample: Callable[[], Sample]
    read_topics: Callable[[], Sequence[str]]  # their keys, the commonest first
    read_pace: Callable[[], plans.Pace]
    memo: Memo = field(default_factory=lambda: Memo(12))

    @property
    def codebook(self) -> Codebook:
        return self.answers.codebook

    @cached_property
    def sample(self) -> Sample:
        return self.read_sample()

    @cached_property
    def sizes(self) -> np.ndarray | None:
        """If the queue is aimed: how fast each post's chance grows, over both lanes."""
        posts, aim = self.posts, self.sample.aim
        if aim is None or not (aimed := aim.on(posts.lots[posts.originals])[1]).any():
            return None
        aimed = np.where(aimed > 0, aimed * len(posts) / aimed.sum(), posts.copies)
        return (aimed + posts.is_test.mean() * (posts.copies - aimed))[posts.texts]

    @cached_property
    def topics(self) -> list[str]:
        """Those that have a prediction or an answer."""
        return list(self.read_topics())

    @cached_property
    def _predictions(self) -> dict[str, Predictions]:
        return {}

    def predictions(self, key: str, *soon: str) -> Predictions:
        """Those that are wanted `soon` are read with them, and the listed questions' together."""
        listed = self.codebook.keys * (key in self.codebook.keys)
        if unread := [it for it in (key, *soon, *listed) if it not in self._predictions]:
            self._predictions.update(self.read_predictions(unread))
        return self._predictions[key]

    def evidence(self, key: str, scope: "requests.Scope | None" = None) -> Evidence:
        """All that is known of a question, as the estimator needs it."""
        evidence = self.memo(("evidence", key), lambda: self.gather(key))
        if scope is None:
            return evidence
        unit, weight = scope.unit, scope.weight
        weights = self.memo(("weights", unit, weight), lambda: self.posts.weights(unit, weight))
        evidence = evidence.scoped(weights, scope.population == "corpus")
        return narrow(self, evidence, scope.where, scope.dates) if scope.where else evidence

    def among(self, evidence: Evidence, key: str, values: Sequence[str]) -> Evidence:
        """Among the posts with some values of another question. That works as a gate does."""
        gate = self.evidence(key).scoped(evidence.design.weights, evidence.design.is_finite)
        return evidence.behind(gate, values)

    def gather(self, key: str) -> Evidence:
        return gather_evidence(self, key)

    def is_asked(self, key: str) -> np.ndarray:
        """Which posts have a question. A post's topics are known once it has either answer."""
        if not traits_of(key).is_per_post:
            return np.ones(len(self.posts), bool)
        known = self.answers.labels(key).posts, self.predictions(key).posts
        return self.posts.holds(np.concatenate(known))

    def labelled(self, key: str) -> np.ndarray:
        """Each post's consensus, as its place among the question's values."""
        labels = self.answers.labels(key)
        return self.posts.spread(labels.posts, labels.consensus)

    def predicted(self, key: str) -> np.ndarray:
        predictions = self.predictions(key)
        return self.posts.spread(predictions.posts, predictions.values)

    def best_answers(self, key: str) -> np.ndarray:
        labels = self.labelled(key)
        return np.where(labels == NO_VALUE, self.predicted(key), labels)

    def reported(self, with_topics: bool = False) -> list[str]:
        """The questions that every post has. A study that has none reports its topics."""
        keys = self.codebook.keys
        return keys + self.topics if with_topics or not keys else keys

    def find_question(self, name: str) -> Description:
        """By its key, or by its name alone where that is clear."""
        wanted, keys = name.strip().casefold(), self.codebook.keys
        for with_topics in (False, True):
            known = self.reported(with_topics)
            found = [key for key in known if key.casefold() == wanted]
            if found := found or [key for key in known if name_of(key).casefold() == wanted]:
                return self.codebook.describe(min(found, key=name.__ne__))
        keys = keys + [question_key(TOPIC, "NAME")] * self.codebook.has_topics
        raise Refusal(f"There is no question “{name}”. The questions are: {', '.join(keys)}.")

    def find_outcome(self, request: "requests.Outcome") -> tuple[Evidence, str]:
        question = self.find_question(request.question)
        return self.evidence(question.key, request), question.find_value(request.value)

    def agreement(self) -> "Agreement":
        # Here, to keep it out of a replication package, which has no annotator's answers.
        from ml.agreement.document import Agreement

        return Agreement(self.answers)

    def shares(self, request: "requests.SharesRequest") -> shares.Shares:
        return shares.shares(self, request)

    def compare(self, request: "requests.CompareRequest") -> comparisons.Comparisons:
        return comparisons.compare(self, request)

    def dividing_topics(self, request: "requests.DividingRequest") -> comparisons.Comparisons:
        return comparisons.dividing_topics(self, request)

    def trend(self, request: "requests.TrendRequest") -> regressions.Trend:
        return regressions.trend(self, request)

    def regress(self, request: "requests.RegressRequest") -> regressions.Regression:
        return regressions.regress(self, request)

    def effect(self, request: "requests.EffectRequest") -> regressions.Regression:
        return regressions.effect(self, request)

    def plan(self, request: "requests.PlanRequest") -> plans.Plans:
        return plans.plan(self, request)
