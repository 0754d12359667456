"""The models and rules of one run, which together answer every question of a post."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np

from ml.data import ModelOutput, ParsedPost, Prediction, Probabilities
from ml.models.base import Context, Model, ModelState
from ml.models.debate import PAPER_CLASSIFIERS, ilp, name_with_ilp
from ml.models.debate.rules import Rule
from ml.models.registry import model_class
from ml.questions import STANCE, TAG, TARGET, TOPIC, traits_of

# The stance may draw on the answers about topics and targets. Choices follow it.
ORDER = (TAG, TOPIC, TARGET, STANCE)


@dataclass(frozen=True)
class System:
    models: Mapping[str, Sequence[Model]]  # by group: the chosen model, then its fast one if any
    rules: Sequence[Rule] = ()  # none unless the ILP is live

    def predict(self, posts: Sequence[ParsedPost]) -> list[Prediction]:
        predictions: list[Prediction] = [{} for _ in posts]
        for group in in_order(self.models):
            if group == STANCE:
                posts = list(map(with_opinions, posts, predictions))
            answers = cover(*(answer(model, posts) for model in self.models[group]))
            predictions = [known | new for known, new in zip(predictions, answers, strict=True)]
        return reconcile(predictions, self.rules)

    def encode(self, posts: Sequence[ParsedPost]) -> None:
        """Have the slow models read these posts, so that they answer and not their fast ones."""
        for models in self.models.values():
            models[0].encode(posts)

    def needs_encoding(self, posts: Sequence[ParsedPost]) -> bool:
        """Whether `predict` would have to run an encoder."""
        models = (model for models in self.models.values() for model in models if not model.slow)
        return not all(all(model.ready(posts)) for model in models)

    def to_bytes(self) -> bytes:
        models = [model for models in self.models.values() for model in models]
        return ModelState(
            {
                "models": [(model.group, model.name, model.settings) for model in models],
                "rules": [asdict(rule) for rule in self.rules],
            },
            {
                str(number): np.frombuffer(model.save().to_bytes(), np.uint8)
                for number, model in enumerate(models)
            },
        ).to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes, context: Context) -> Self:
        state = ModelState.from_bytes(data)
        models: dict[str, list[Model]] = {}
        for number, (group, name, settings) in enumerate(state.data["models"]):
            model = model_class(name)(group, context, settings)
            model.load(ModelState.from_bytes(state.arrays[str(number)].tobytes()))
            models.setdefault(group, []).append(model)
        return cls(models, [Rule(**rule) for rule in state.data["rules"]])


def in_order(groups: Iterable[str]) -> list[str]:
    return sorted(groups, key=lambda group: ORDER.index(group) if group in ORDER else len(ORDER))


def answer(model: Model, posts: Sequence[ParsedPost]) -> list[Prediction]:
    """One model's answers. A slow one gives none for the posts that it has not encoded."""
    if not model.slow:
        model.encode(posts)
    ready = model.ready(posts) if model.slow else [True] * len(posts)
    served = [post for post, is_ready in zip(posts, ready, strict=True) if is_ready]
    probabilities = model.predict(served) if served else []
    decisions = model.decide(served, probabilities) if served else []
    answers = (
        {
            key: ModelOutput(values[key], row, model.name, weighted=model.weigh(key, row))
            for key, row in rows.items()
        }
        for rows, values in zip(probabilities, decisions, strict=True)
    )
    return [next(answers) if is_ready else {} for is_ready in ready]


def cover(chosen: Sequence[Prediction], fast: Sequence[Prediction] = ()) -> list[Prediction]:
    """Take the chosen model's answers, and the fast model's where there are none."""
    if not fast:
        return list(chosen)
    return [
        {
            key: replace(first.get(key, it), fast=it.probabilities, is_fast=key not in first)
            for key, it in second.items()
        }
        for first, second in zip(chosen, fast, strict=True)
    ]


def opinions_of(prediction: Prediction) -> Probabilities:
    return {key: it.probabilities for key, it in prediction.items() if traits_of(key).is_opinion}


def with_opinions(post: ParsedPost, prediction: Prediction) -> ParsedPost:
    return replace(post, opinions=opinions_of(prediction))


def reconcile(predictions: Sequence[Prediction], rules: Sequence[Rule]) -> list[Prediction]:
    """Let the ILP settle the stance of each post that has a topic with a rule."""
    if not rules:
        return list(predictions)
    problems = {
        index: ilp.Problem(_worth(prediction[STANCE]), w)
        for index, prediction in enumerate(predictions)
        if STANCE in prediction and len(w := ilp.convert(opinions_of(prediction), rules))
    }
    sides = dict(zip(problems, ilp.solve(list(problems.values())), strict=True))
    return [
        prediction | {STANCE: _settled(prediction, sides.get(index), rules)}
        if STANCE in prediction
        else prediction
        for index, prediction in enumerate(predictions)
    ]


def _worth(stance: ModelOutput) -> np.ndarray:
    """What the classifier decided by, so that only the rules can lead the ILP elsewhere."""
    worth = stance.probabilities if stance.weighted is None else stance.weighted
    return worth / worth.sum()


def _settled(prediction: Prediction, side: str | None, rules: Sequence[Rule]) -> ModelOutput:
    """Only a rule that fires changes a stance. In the paper's systems, any chance of one may."""
    stance = prediction[STANCE]
    fired = (it.side for it in rules if it.fires(prediction))
    if side and side != stance.value and (stance.model in PAPER_CLASSIFIERS or side in fired):
        stance = replace(stance, value=side, before_ilp=stance.value)
    return replace(stance, model=name_with_ilp(stance.model))
