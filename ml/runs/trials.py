"""Trying a model on posts that it has not learnt from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

import numpy as np

from ml.data import Example, ParsedPost, Prediction
from ml.models.base import CannotTrain, Context, Model, Settings
from ml.models.majority import Majority
from ml.models.registry import TAUGHT_ON, TEST_SAMPLE, model_class
from ml.questions import group_of
from ml.runs.folds import fold_groups, fold_numbers
from ml.runs.report import CROSS_VALIDATION, TEST
from ml.runs.system import answer

MIN_TEST_POSTS = 30

Fit = Callable[[Sequence[Example]], Model]


@dataclass(frozen=True)
class Experiment:
    """What a run works on. Only scoring reads the labels of `test`."""

    context: Context
    training: Sequence[Example]
    test: Sequence[Example] = ()  # in their fixed random order
    # Loads the posts that a slow model teaches a fast one on. Most runs never ask for them.
    load_unlabelled: Callable[[], Sequence[ParsedPost]] = list
    # Called with each stage's name. It may raise, to cancel the run.
    stage: Callable[[str], None] = field(default=lambda stage: None)

    @cached_property
    def unlabelled(self) -> Sequence[ParsedPost]:
        return self.load_unlabelled()

    def labelled(self, group: str) -> list[Example]:
        return [example for example in self.training if example.answered(group)]

    def unanswered(self, group: str, most: int = 0) -> list[ParsedPost]:
        """Posts with no training label in this group. The sample that scores a slow model is not
        among them, so that it can score the fast one too.
        """
        scored = {example.post.id for example in self.test_sample(group)}
        others = (example.post for example in self.training if not example.answered(group))
        posts = (post for post in (*others, *self.unlabelled) if post.id not in scored)
        return list(islice(posts, most or TAUGHT_ON))

    def test_sample(self, group: str) -> list[Example]:
        return [example for example in self.test if example.answered(group)][:TEST_SAMPLE]

    def test_posts(self, group: str) -> int:
        return sum(any(group_of(key) == group for key in it.consensus) for it in self.test)

    def basis(self, group: str) -> str:
        return TEST if self.test_posts(group) >= MIN_TEST_POSTS else CROSS_VALIDATION

    def held_out(self, basis: str) -> Sequence[Example]:
        return self.test if basis == TEST else self.training

    def splits(self, basis: str) -> Iterator[tuple[Sequence[Example], list[int]]]:
        """Yield what to learn from, with the positions in `held_out` that it may predict.

        Every group has the same folds, so the ILP gets nothing that learnt from the post in hand.
        """
        if basis == TEST:
            yield self.training, list(range(len(self.test)))
            return
        folds = fold_numbers(fold_groups([it.post for it in self.training]), seed=self.context.seed)
        for fold in np.unique(folds):
            learnt = [self.training[index] for index in np.flatnonzero(folds != fold).tolist()]
            yield learnt, np.flatnonzero(folds == fold).tolist()

    def fitter(self, group: str, name: str, settings: Settings | None = None) -> Fit:
        def fit(examples: Sequence[Example]) -> Model:
            model = model_class(name)(group, self.context, settings)
            if model.slow:
                model.survey(self.unanswered(group))
            model.fit(examples)
            return model

        def fit_once(examples: Sequence[Example]) -> Model:
            """Each fold's slow model is asked for twice: to predict, and to teach."""
            if (key := tuple(example.post.id for example in examples)) not in fitted:
                fitted[key] = fit(examples)
            return fitted[key]

        fitted: dict[tuple[int, ...], Model] = {}
        return fit_once if model_class(name).slow else fit


class Trial:
    """One way to fit a model. It is fitted and tried only as far as someone asks."""

    def __init__(self, study: Experiment, group: str, fit: Fit) -> None:
        self.study = study
        self.group = group
        self.fit = fit
        self._predictions: dict[str, list[Prediction]] = {}

    @cached_property
    def model(self) -> Model:
        """Fitted on all the training posts. Raises `CannotTrain`."""
        return self.fit(self.study.labelled(self.group))

    def predictions(self, basis: str) -> list[Prediction]:
        """One for each held-out post; empty where a slow model has not read it."""
        if basis not in self._predictions:
            posts = [example.post for example in self.study.held_out(basis)]
            found: dict[int, Prediction] = {}
            for learnt, held in self.study.splits(basis):
                model = self._fitted(learnt, basis)
                found.update(zip(held, answer(model, [posts[i] for i in held]), strict=True))
            self._predictions[basis] = [found[index] for index in range(len(posts))]
        return self._predictions[basis]

    def _fitted(self, learnt: Sequence[Example], basis: str) -> Model:
        labelled = [example for example in learnt if example.answered(self.group)]
        try:
            return self.model if basis == TEST else self.fit(labelled)
        except CannotTrain:
            # A fold can lack the one post that has the rarer answer.
            return self.study.fitter(self.group, Majority.name)(labelled)
