"""The post classifiers and the topic classifier of Hasan and Ng (2012)."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence

import numpy as np

from ml.data import Example, ParsedPost, Probabilities
from ml.models.base import ONE_ANSWER, CannotTrain, Model, ModelState
from ml.models.debate.maxent import MaxEnt
from ml.questions import TARGET, name_of, pool_of
from ml.text.features import Features, post_features, topic_features


class _Classifiers(Model):
    """One classifier for a group of questions, or one for each target."""

    classifiers: dict[str, MaxEnt]

    @abstractmethod
    def features(self, post: ParsedPost, question: str) -> Features: ...

    def fit(self, examples: Sequence[Example]) -> None:
        self.classifiers = {}
        given = set()
        for name, asked in self._by_classifier(example.post for example in examples).items():
            weights = {(i, key): found for i, key in asked if (found := examples[i].weights(key))}
            given |= {value for found in weights.values() for value in found}
            labels = [[found.get(value, 0) for value in self.values] for found in weights.values()]
            self.classifiers[name] = MaxEnt.fit(
                [self.features(examples[i].post, key) for i, key in weights],
                np.reshape(labels, (-1, len(self.values))),
            )
        if len(given) < 2:
            raise CannotTrain(ONE_ANSWER)

    def predict(self, posts: Sequence[ParsedPost]) -> list[Probabilities]:
        predicted: list[Probabilities] = [{} for _ in posts]
        for name, asked in self._by_classifier(posts).items():
            rows = self.classifiers[name].predict([self.features(posts[i], q) for i, q in asked])
            for (index, question), row in zip(asked, rows, strict=True):
                predicted[index][question] = row
        return predicted

    def save(self) -> ModelState:
        arrays: dict[str, np.ndarray] = {}
        for number, classifier in enumerate(self.classifiers.values()):
            arrays |= classifier.to_arrays(f"{number}_")
        return ModelState({"names": list(self.classifiers)}, arrays)

    def load(self, state: ModelState) -> None:
        self.classifiers = {
            name: MaxEnt.from_arrays(state.arrays, f"{number}_")
            for number, name in enumerate(state.data["names"])
        }

    def _by_classifier(self, posts: Iterable[ParsedPost]) -> dict[str, list[tuple[int, str]]]:
        # Targets share the whole post's features, so one classifier could not tell them apart.
        asked: dict[str, list[tuple[int, str]]] = {}
        for index, post in enumerate(posts):
            for question in self.questions(post):
                asked.setdefault(pool_of(question), []).append((index, question))
        return asked


class Unigram(_Classifiers):
    name = "unigram"

    def features(self, post: ParsedPost, question: str) -> Features:
        return post_features(post.parse, self.context.lexicon, self.name)


class Crdd(Unigram):
    name = "crdd"


class CrddExt1(Unigram):
    name = "crdd-ext1"


class TopicClassifier(_Classifiers):
    name = "crdd-topic"

    def features(self, post: ParsedPost, question: str) -> Features:
        name, whole = name_of(question), self.group == TARGET
        phrases = next((topic.phrases for topic in post.topics if topic.name == name), (name,))
        return topic_features(post.parse, self.context.lexicon, name, phrases, whole)
