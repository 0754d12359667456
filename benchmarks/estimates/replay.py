"""One simulated study: the queue's order, the default model and the sample, without a database."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn, Self

import numpy as np
from scipy import sparse

from benchmarks.corpora import load_corpus
from ml.answers import Answers
from ml.estimates.estimator import Observations
from ml.models.entail.model import Entail
from ml.models.linear import calibration
from ml.models.linear.heads import Case
from ml.models.linear.ridge import fit_ridge
from ml.posts import Posts
from ml.predictions import Predictions
from ml.questions import STANCE
from ml.records import given_answers
from ml.runs.folds import fold_numbers
from ml.sample import Sample
from ml.study import Study

TEST_SHARE = 0.2


class Learner:
    """The stance head of `entail` on a corpus whose features are worked out once.

    Unlike a real run, it takes its vocabulary from every text, and gets the five folds' scores in
    closed form from one fit, with one calibration.
    """

    def __init__(self, folder: Path, name: str) -> None:
        corpus = load_corpus(folder, name)
        distinct = {it.post.group: it for it in corpus.examples if it.weights(STANCE)}
        examples = [it for it in distinct.values() if STANCE in it.consensus]
        posts = [it.post for it in examples]
        model = Entail(
            STANCE,
            replace(
                corpus.context(),
                codebook=replace(
                    corpus.codebook, listed=tuple(corpus.codebook.of_kind(STANCE)), has_topics=False
                ),
            ),
        )
        model.encode(posts)
        model.fit([replace(it, consensus={STANCE: it.consensus[STANCE]}) for it in examples])
        self.codebook = model.context.codebook
        cases = [Case(post, STANCE) for post in posts]
        terms = model._terms(cases)
        self.name, self.gram = name, (terms @ terms.T).toarray()
        self.blocks, self.zero_shot = model.features(cases)
        self.answers = np.array([model.labels(it)[1][STANCE] for it in examples])
        self.lengths = np.log([len(post.text) for post in posts])

    def labels_for(self, error: float) -> float:
        """The number of plain random labels whose shares have this mean squared error."""
        spread = self.answers.var(axis=0, ddof=1).sum()
        return float(1 / (error / spread + 1 / len(self.answers)))

    def predict(self, training: np.ndarray) -> np.ndarray:
        """Every post's probabilities, as a run gives them: out of fold on its training posts.

        The rows of the Gram matrix stand in for the terms, which gives the same scores.
        """
        identity = sparse.eye_array(len(training), format="csr", dtype=np.float32)
        gram, answers = self.gram[:, training], self.answers[training]
        blocks = {name: block[training] for name, block in self.blocks.items()}
        folds = fold_numbers(training.tolist()).tolist()
        ridge, held_out = fit_ridge(identity, gram[training], blocks, answers, folds)
        fitted = calibration.calibrate(np.array([held_out, self.zero_shot[training]]), answers)
        scores = ridge.scores(gram, self.blocks)
        scores[training] = held_out
        return calibration.probabilities(fitted, np.array([scores, self.zero_shot]))


@dataclass(frozen=True)
class Queue:
    """A project's posts. Each array has a row for each."""

    originals: np.ndarray  # which post of the real corpus
    lots: np.ndarray  # copies share theirs
    is_test: np.ndarray
    batches: np.ndarray
    is_labelled: np.ndarray

    @classmethod
    def of(cls, originals: np.ndarray, texts: np.ndarray, rng: np.random.Generator) -> Self:
        lots, lanes = rng.random((2, texts.max() + 1))[:, texts]
        return cls(originals, lots, lanes < TEST_SHARE, 0 * texts, np.zeros(len(texts), bool))

    def label(self, count: int, priorities: np.ndarray | None = None) -> None:
        """Take the head of each lane, in its share. An infinite priority is not imported yet."""
        priorities = self.lots if priorities is None else priorities
        tests = round(TEST_SHARE * count)
        for lane, wanted in ((self.is_test, tests), (~self.is_test, count - tests)):
            is_copy = np.isin(self.lots, self.lots[self.is_labelled])
            waiting = np.flatnonzero(lane & ~is_copy & np.isfinite(priorities))
            first = np.unique(priorities[waiting], return_index=True)[1][:wanted]
            self.is_labelled[waiting[first]] = True

    def favouring(self, is_favoured: np.ndarray, factor: float) -> np.ndarray:
        """The priorities when a group is oversampled. Test posts keep their order."""
        return np.where(is_favoured & ~self.is_test, self.lots / factor, self.lots)

    @property
    def training(self) -> np.ndarray:
        return np.unique(self.originals[self.is_labelled & ~self.is_test])

    def study(self, learner: Learner, is_favoured: np.ndarray | None = None) -> Study:
        """As the app would load it, after a run on the labels so far."""
        ids, nothing = np.arange(len(self.lots)), np.zeros(len(self.lots), bool)
        posts = Posts(ids, self.lots, self.is_test, nothing, self.batches, (), _unused, None)
        rows = np.flatnonzero(self.is_labelled)
        values = learner.answers[self.originals[rows]].argmax(axis=1)
        answers = Answers(
            learner.codebook, given_answers(rows, 1, values, 1, True), {1: STANCE}, {}
        )
        predictions = Predictions.of(ids, learner.predict(self.training)[self.originals])
        favoured = 1 * (nothing if is_favoured is None else is_favoured)
        sample = Sample(posts, self.is_labelled.copy(), nothing, favoured, {}, _unused)
        return Study(posts, answers, lambda _: {STANCE: predictions}, lambda: sample, list, _unused)

    def observe(self, learner: Learner, is_favoured: np.ndarray | None = None) -> Observations:
        """What Results would estimate from."""
        return self.study(learner, is_favoured).evidence(STANCE).observations


def _unused(*_: object) -> NoReturn:
    raise NotImplementedError
