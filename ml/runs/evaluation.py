"""Scoring held-out predictions against consensus."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from ml.columns.cells import distinct
from ml.data import Example, ParsedPost, Prediction
from ml.figure import Figure
from ml.posts import AUTHOR, THREAD
from ml.questions import group_of, pool_of, traits_of
from ml.runs.folds import fold_groups
from ml.runs.report import CalibrationBin, SystemScore, ValueScore
from ml.runs.scores import (
    NO_POSTS,
    Answers,
    Metric,
    accuracy,
    are_clustered,
    bootstrap,
    main_metric,
    share,
)
from ml.runs.trials import Experiment

BINS = 10
NOT_READ = "It had not read any of these posts yet."


class Scorer:
    """Scores one group of questions, on the test posts or out of fold.

    Predictions come in the order of `Experiment.held_out`. What they leave out is not scored.
    Without a `basis` the score is for people to read, and aimed posts would make it too low.
    """

    def __init__(self, study: Experiment, group: str, basis: str = "") -> None:
        self.group = group
        self.basis = basis or study.basis(group)
        self.examples = study.held_out(self.basis)
        if not basis and any(it.answered(group) and not it.is_aimed for it in self.examples):
            self.examples = [Example(it.post, {}) if it.is_aimed else it for it in self.examples]
        self.units = _units([example.post for example in self.examples])
        self.codebook = study.context.codebook
        self.seed = study.context.seed
        self.metric = main_metric(self.codebook, group)

    @property
    def clustered_by(self) -> list[str]:
        scored = self.units[[bool(it) for it in self._truths()]]
        named = zip((AUTHOR, THREAD), scored.T[1:], strict=True)
        return [name for name, own in named if are_clustered(own, len(scored))]

    def score(self, predictions: Sequence[Prediction], metric: Metric | None = None) -> Figure:
        truths = self._truths(predictions)
        metric = metric or self.metric
        return self._explained(metric.score(truths, _values(predictions), self.seed, self.units))

    def gain(self, before: Sequence[Prediction], after: Sequence[Prediction]) -> Figure:
        truths = self._truths(before, after)
        gain = self.metric.gain(truths, _values(before), _values(after), self.seed, self.units)
        return self._explained(gain)

    def system(
        self, name: str, predictions: Sequence[Prediction], before: Sequence[Prediction] = ()
    ) -> SystemScore:
        return SystemScore(
            name,
            self.score(predictions),
            self.score(predictions, accuracy(self.group)),
            self.gain(before, predictions) if before else None,
        )

    def against_single_answers(self, predictions: Sequence[Prediction]) -> Figure:
        truths, predicted, posts = [], [], []
        for post, (example, values) in enumerate(
            zip(self.examples, _values(predictions), strict=True)
        ):
            for answers in example.answers or (example.consensus,):
                truths.append({key: answers[key] for key in values if key in answers})
                predicted.append(values)
                posts.append(post)
        return self.metric.score(truths, predicted, self.seed, self.units[posts])

    def left_out(self) -> int:
        """The posts with an answer in this group on which there is no consensus."""
        return sum(
            any(
                group_of(key) == self.group and key not in example.consensus
                for answers in example.answers
                for key in answers
            )
            for example in self.examples
        )

    def by_value(self, predictions: Sequence[Prediction]) -> list[ValueScore]:
        """Precision, recall and F1 of each tag, and of each value of any other question."""
        values = list(filter(traits_of(self.group).is_telling, self.codebook.values(self.group)))
        pairs: dict[str, list[tuple[int, str, str]]] = {
            key: [] for key in self.codebook.questions(self.group) or [self.group]
        }
        for post, key, true, prediction in self._cases(predictions):
            pairs[pool_of(key)].append((post, true, prediction[key].value))
        return [self._value_score(key, value, pairs[key]) for key in pairs for value in values]

    def calibration(self, predictions: Sequence[Prediction]) -> list[CalibrationBin]:
        """How often the likeliest value is right, by its probability."""
        values = self.codebook.values(self.group)
        bins = defaultdict(list)
        for post, key, true, prediction in self._cases(predictions):
            row = prediction[key].probabilities
            case = (post, values[int(row.argmax())] == true, float(row.max()))
            bins[min(int(row.max() * BINS), BINS - 1)].append(case)
        found = []
        for _, cases in sorted(bins.items()):
            posts, hits, chances = np.array(cases, float).T
            correct = self.ratio(posts, hits, np.ones(len(cases)))
            found.append(CalibrationBin(float(chances.mean()), len(cases), correct))
        return found

    def ratio(
        self, posts: np.ndarray, part: np.ndarray, whole: np.ndarray, undefined: str = NO_POSTS
    ) -> Figure:
        """Of two sums over cases. `posts` has each case's place among the examples."""
        units = self.units[posts.astype(int)]
        return bootstrap(np.column_stack([part, whole]), share, self.seed, undefined, units)

    def _explained(self, figure: Figure) -> Figure:
        is_unread = not figure.n and any(self._truths())
        return Figure(None, 0, reason=NOT_READ) if is_unread else figure

    def _value_score(
        self, question: str, value: str, pairs: Sequence[tuple[int, str, str]]
    ) -> ValueScore:
        cases = [(post, it == value, true == value) for post, true, it in pairs]
        posts, predicted, present = np.array(cases, float).reshape(-1, 3).T
        hits, ratio = predicted * present, partial(self.ratio, posts)
        return ValueScore(
            question,
            value,
            int(present.sum()),
            ratio(hits, predicted, "It was never predicted."),
            ratio(hits, present, "No post has this answer."),
            ratio(2 * hits, predicted + present, "It was neither given nor predicted."),
        )

    def _truths(self, *systems: Sequence[Prediction]) -> list[Answers]:
        return [
            {
                key: value
                for key, value in example.consensus.items()
                if group_of(key) == self.group and all(key in it for it in predictions)
            }
            for example, *predictions in zip(self.examples, *systems, strict=True)
        ]

    def _cases(self, predictions: Sequence[Prediction]) -> list[tuple[int, str, str, Prediction]]:
        posts = enumerate(zip(self._truths(predictions), predictions, strict=True))
        return [(post, key, true, it) for post, (truth, it) in posts for key, true in truth.items()]


def _values(predictions: Sequence[Prediction]) -> list[Mapping[str, str]]:
    return [{key: it.value for key, it in prediction.items()} for prediction in predictions]


def _units(posts: Sequence[ParsedPost]) -> np.ndarray:
    """For `bootstrap`. The posts of an author, or of a thread, are right or wrong together."""
    authors = [it.author.casefold() or f" {it.id}" for it in posts]
    threads = [
        own if it.thread else f" {it.id}" for it, own in zip(posts, fold_groups(posts), strict=True)
    ]
    return np.column_stack([np.arange(len(posts)), distinct(authors)[1], distinct(threads)[1]])
