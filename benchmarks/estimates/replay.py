"""One simulated study: the queue's order, a model and the `Study`, without a database."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NoReturn, Self

import numpy as np
from scipy import sparse

from benchmarks.corpora import load_corpus
from ml import records
from ml.answers import Answers
from ml.estimates.estimator import Observations
from ml.models.entail.model import Entail
from ml.models.linear import calibration
from ml.models.linear.heads import Case
from ml.models.linear.ridge import fit_ridge
from ml.models.linear.words import TfIdf
from ml.posts import Posts
from ml.predictions import Predictions
from ml.questions import traits_of
from ml.readers.presets import BEST
from ml.runs.folds import fold_numbers
from ml.sample import Aim, Sample
from ml.study import Study

WORDS = "words"
TEST_SHARE = 0.2
MOST_TEXTS = 4000  # of a corpus, drawn at random


class Learner:
    """The heads of `entail` on a corpus whose features are worked out once.

    Unlike a real run, it takes its vocabulary from every text, and gets the five folds' scores in
    closed form from one fit, with one calibration. The model is a preset, or `WORDS`, which
    needs no encoder and is about as good as the fast model.
    """

    def __init__(self, folder: Path, name: str, preset: str = BEST) -> None:
        words_only = preset == WORDS
        corpus = load_corpus(folder, name, parsed=not words_only)
        listed = tuple(it for it in corpus.codebook.listed if traits_of(it.key).is_single)
        self.name, self.codebook = name, replace(corpus.codebook, listed=listed, has_topics=False)
        # The question in focus is the gated one, if there is any.
        self.focus = max(listed, key=lambda it: bool(it.gate)).key
        first = min(listed, key=lambda it: bool(it.gate)).key
        texts = [it.post.group for it in corpus.examples]
        examples = list(
            {it.post.group: it for it in corpus.examples if first in it.consensus}.values()
        )
        if len(examples) > MOST_TEXTS:
            kept = np.random.default_rng(0).permutation(len(examples))[:MOST_TEXTS]
            examples = [examples[row] for row in kept]
        posts = [it.post for it in examples]
        self.copies = np.array([texts.count(post.group) for post in posts])
        self.lengths = np.log([len(post.text) for post in posts])
        self.seconds = np.array([5 + 0.24 * len(post.text.split()) for post in posts])
        # For each question, each post's consensus, and the share of its raters who gave each value.
        self.truths, self.opinions, self._features = {}, {}, {}
        for question in listed:
            key, values = question.key, question.values
            self.truths[key] = np.array(
                [[it.consensus.get(key) == value for value in values] for it in examples], float
            )
            said = np.array(
                [
                    [sum(own.get(key) == value for own in it.answers) for value in values]
                    for it in examples
                ]
            )
            # A post's raters may have labelled only its topics.
            said = np.where(said.any(axis=1, keepdims=True), said, self.truths[key])
            self.opinions[key] = said / np.maximum(said.sum(axis=1, keepdims=True), 1)
            if words_only:
                terms = TfIdf.fit([it.text for it in posts]).rows([it.text for it in posts])
                blocks: Mapping[str, np.ndarray] = {}
                zero_shot = np.zeros_like(self.truths[key])
            else:
                model = Entail(key, replace(corpus.context(0, preset), codebook=self.codebook))
                model.encode(posts)
                model.fit([replace(it, answers=()) for it in examples if key in it.consensus])
                cases = [Case(post, key) for post in posts]
                terms, (blocks, zero_shot) = model._terms(cases), model.features(cases)
            self._features[key] = (terms @ terms.T).toarray(), blocks, zero_shot
        self.answers = self.truths[self.focus]

    def labels_for(self, error: float) -> float:
        """The number of plain random labels whose shares have this mean squared error."""
        spread = self.answers.var(axis=0, ddof=1).sum()
        return float(1 / (error / spread + 1 / len(self.answers)))

    def predict(self, key: str, training: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """Every post's probabilities, as a run gives them: out of fold on its training posts.

        The rows of the Gram matrix stand in for the terms, which gives the same scores.
        """
        gram, features, zero_shot = self._features[key]
        if len(training) < 2:
            return np.full(zero_shot.shape, 1 / zero_shot.shape[1])
        identity, gram = sparse.eye_array(len(training), format="csr", dtype="f4"), gram[training].T
        blocks = {name: block[training] for name, block in features.items()}
        folds = fold_numbers(training.tolist()).tolist()
        ridge, held_out = fit_ridge(identity, gram[training], blocks, answers, folds)
        fitted = calibration.calibrate(np.array([held_out, zero_shot[training]]), answers)
        scores = ridge.scores(gram, features)
        scores[training] = held_out
        return calibration.probabilities(fitted, np.array([scores, zero_shot]))


@dataclass
class Queue:
    """A project's posts. Each array has a row for each."""

    originals: np.ndarray  # which post of the real corpus
    lots: np.ndarray  # copies share theirs
    is_test: np.ndarray
    batches: np.ndarray
    is_labelled: np.ndarray
    is_skipped: np.ndarray
    favoured: np.ndarray
    # For each question: how many people gave each value. Without it, one gave the consensus.
    said: dict[str, np.ndarray] = field(default_factory=dict)
    aim: Aim | None = None
    aimed: list[int] = field(default_factory=list)  # the rows that an aim handed out

    @classmethod
    def of(cls, originals: np.ndarray, texts: np.ndarray, rng: np.random.Generator) -> Self:
        lots, lanes = rng.random((2, texts.max() + 1))[:, texts]
        flags = np.zeros((2, len(texts)), bool)
        return cls(originals, lots, lanes < TEST_SHARE, 0 * texts, flags[0], flags[1], 0 * texts)

    @cached_property
    def posts(self) -> Posts:
        ids, no_split = np.arange(len(self.lots)), np.zeros(len(self.lots), bool)
        return Posts(ids, self.lots, self.is_test, no_split, self.batches, (), _unused, None)

    def head(self, count: int, is_there: np.ndarray | bool = True) -> np.ndarray:
        """The next posts: the head of each lane, in its share."""
        posts, first = self.posts, self.posts.originals
        sizes = 1.0 * posts.copies
        if self.aim and self.aim.sizes.any():
            sizes = np.where(self.is_test[first], sizes, self.aim.sizes)
        order = first[np.argsort(self.lots[first] / sizes)]
        order = order[(is_there & ~(self.is_labelled | self.is_skipped))[order]]
        tests = round(TEST_SHARE * count)
        lanes = order[self.is_test[order]][:tests], order[~self.is_test[order]][: count - tests]
        turns = np.concatenate([(np.arange(len(it)) + 0.5) / len(it) for it in lanes])
        return np.concatenate(lanes)[np.argsort(turns)]

    def label(self, count: int, is_there: np.ndarray | bool = True) -> None:
        self.is_labelled[self.head(count, is_there)] = True

    @property
    def training(self) -> np.ndarray:
        return np.unique(self.originals[self.is_labelled & ~self.is_test])

    def study(self, learner: Learner, more: np.ndarray | None = None) -> Study:
        """As the app would load it after a run on the labels so far, and with `more` answers."""
        posts, rows, given, predictions = self.posts, np.flatnonzero(self.is_labelled), [], {}
        for pk, key in enumerate(learner.codebook.keys, 1):
            said = self.said[key][rows] if self.said else learner.truths[key][self.originals[rows]]
            at, values = np.nonzero(said)
            at, values = (np.repeat(it, said[at, values].astype(int)) for it in (at, values))
            people = 1 + np.arange(len(at)) - np.searchsorted(at, at)
            given.append(records.given_answers(rows[at], pk, values, people, True))
            learnt = np.flatnonzero(said.any(axis=1) & ~self.is_test[rows])
            training, first = np.unique(self.originals[rows[learnt]], return_index=True)
            answers = said[learnt[first]] / said[learnt[first]].sum(axis=1, keepdims=True)
            found = learner.predict(key, training, answers)[self.originals]
            predictions[key] = Predictions.of(posts.ids, found)
        keys = dict(enumerate(learner.codebook.keys, 1))
        table = np.concatenate(given if more is None else [*given, more])
        table["reason"][np.isin(table["post"], self.aimed)] = records.REASONS.index(records.AIMED)
        handed_out = self.is_labelled | self.is_skipped
        sample = Sample(posts, handed_out, self.is_skipped, self.favoured, {}, _unused, self.aim)
        answered = Answers(learner.codebook, table, keys, {})
        return Study(posts, answered, lambda _: predictions, lambda: sample, list, _unused)

    def observe(self, learner: Learner) -> Observations:
        """What Results would estimate from."""
        return self.study(learner).evidence(learner.focus).observations


def _unused(*_: object) -> NoReturn:
    raise NotImplementedError
