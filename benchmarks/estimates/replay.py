"""One simulated study: the queue's order, the default model and the sample, without a database."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from scipy import sparse

from benchmarks.corpora import load_corpus
from ml.estimates import sampling
from ml.estimates.estimator import Observations
from ml.models.entail.model import Entail
from ml.models.linear import calibration
from ml.models.linear.heads import Case
from ml.models.linear.ridge import fit_ridge
from ml.questions import STANCE
from ml.runs.folds import fold_numbers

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

    def observe(self, learner: Learner, designs: Sequence[object] = (0, 0)) -> Observations:
        """What Results would estimate from, after a run on the labels so far."""
        lanes = (self.is_test, ~self.is_test)
        batches = [
            sampling.Batch(
                [
                    sampling.order_of(np.flatnonzero(it & (self.batches == n)), self.lots)
                    for it in lanes
                ],
                designs[n],
            )
            for n in np.unique(self.batches)
        ]
        known = np.isin(self.lots, self.lots[self.is_labelled])
        nothing = np.zeros_like(known)
        draw = sampling.find_draw(batches, known, nothing, self.is_labelled, nothing)
        return Observations(
            answers=np.where(draw.is_drawn[:, None], learner.answers[self.originals], np.nan),
            predictions=learner.predict(self.training)[self.originals],
            chances=sampling.inclusion_chances(draw.strata, draw.is_drawn),
            weights=np.ones(len(known)),
            texts=self.lots,
            is_finite=False,
            prediction_chances=np.ones(len(known)),
            clusters=np.empty((len(known), 0)),
        )
