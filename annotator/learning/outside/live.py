"""Stacking the outside answers with a run's, into each post's live answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from annotator.learning.models import Run
from annotator.learning.outside.models import OutsideAnswer
from annotator.learning.outside.votes import votes_on
from annotator.projects.models import Question
from ml.data import ModelOutput, Prediction
from ml.models.outside.combiner import Combiner, fit_combiner
from ml.models.outside.stacking import Inputs

SUFFIX = "+outside"  # of the model's name, in an answer that was stacked


@dataclass(frozen=True)
class HeldOut:
    """A run's answers to one question on labelled posts, beside the outside models'."""

    posts: np.ndarray
    texts: np.ndarray
    is_test: np.ndarray
    labels: np.ndarray  # places among the run's values, as are `answers`
    answers: np.ndarray
    inputs: Inputs

    def fit(self) -> Combiner | None:
        training = np.flatnonzero(~self.is_test)
        labels = np.eye(self.inputs.own.shape[1])[self.labels[training]]
        return fit_combiner(self.inputs.take(training), labels, self.texts[training])


def load_held_out(run: Run, question: Question, models: Sequence[int]) -> HeldOut | None:
    values = run.values(question)
    rows = run.held_out.filter(question=question, consensus__in=values, value__in=values)
    columns = ("post", "post__group", "is_test", "consensus", "value", "probabilities")
    if not (found := list(rows.order_by("post").values_list(*columns))):
        return None
    posts, texts, is_test, *spelt, own = map(np.array, zip(*found, strict=True))
    labels, answers = (np.array([values.index(it) for it in column]) for column in spelt)
    votes = votes_on(models, question.pk, values, posts)
    return HeldOut(posts, texts, is_test, labels, answers, Inputs(own.astype(float), votes))


def stack_predictions(
    run: Run, models: tuple[int, ...], post_ids: Sequence[int], own: Sequence[Prediction]
) -> list[Prediction]:
    """`models` are the ids of the project's outside models. With none, nothing changes."""
    predictions = [dict(it) for it in own]
    for question, combiner in _combiners(run, models, run.started_at).items() if models else ():
        key, values = run.question_keys[question.pk], run.values(question)
        if not (asked := [row for row, it in enumerate(own) if key in it]):
            continue
        posts = np.take(post_ids, asked)
        inputs = Inputs(
            np.array([own[row][key].probabilities for row in asked], float),
            votes_on(models, question.pk, values, posts),
        )
        probabilities = combiner.stack.predict(inputs)
        places = combiner.decide(probabilities)
        for at in np.flatnonzero(combiner.reaches(inputs)):
            answers = predictions[asked[at]]
            answers[key] = _stacked(answers[key], values[places[at]], probabilities[at])
    return predictions


def _stacked(own: ModelOutput, value: str, probabilities: np.ndarray) -> ModelOutput:
    return replace(
        own,
        value=value,
        probabilities=probabilities,
        model=own.model + SUFFIX,
        before_ilp="",
        unstacked=own.probabilities,
    )


@lru_cache(maxsize=2)
def _combiners(run: Run, models: tuple[int, ...], _started: object) -> dict[Question, Combiner]:
    answered = OutsideAnswer.objects.filter(model__in=models).values("question")
    return {
        question: combiner
        for question in Question.objects.filter(pk__in=run.question_keys).filter(pk__in=answered)
        if (held_out := load_held_out(run, question, models)) and (combiner := held_out.fit())
    }
