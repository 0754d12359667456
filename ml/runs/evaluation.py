"""Scoring held-out predictions against consensus."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ml.data import Example, Prediction
from ml.figure import Figure
from ml.questions import group_of, pool_of, traits_of
from ml.runs.folds import fold_groups
from ml.runs.report import CalibrationBin, SystemScore, ValueScore
from ml.runs.scores import Answers, Metric, accuracy, bootstrap, main_metric, share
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
        self.posts = [example.post.id for example in self.examples]
        self.codebook = study.context.codebook
        self.seed = study.context.seed
        self.metric = main_metric(self.codebook, group)

    def score(self, predictions: Sequence[Prediction], metric: Metric | None = None) -> Figure:
        truths = self._truths(predictions)
        measure = partial((metric or self.metric).score, truths, _values(predictions), self.seed)
        return self._explained(self._resampled(measure))

    def gain(self, before: Sequence[Prediction], after: Sequence[Prediction]) -> Figure:
        truths = self._truths(before, after)
        measure = partial(self.metric.gain, truths, _values(before), _values(after), self.seed)
        return self._explained(self._resampled(measure))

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
        for example, values in zip(self.examples, _values(predictions), strict=True):
            for answers in example.answers or (example.consensus,):
                truths.append({key: answers[key] for key in values if key in answers})
                predicted.append(values)
                posts.append(example.post.id)
        return self.metric.score(truths, predicted, self.seed, posts)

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
            case = (post, values[int(row.argmax())] == true, 1, float(row.max()))
            bins[min(int(row.max() * BINS), BINS - 1)].append(case)
        found = []
        for _, cases in sorted(bins.items()):
            rows = _by_post(cases)
            correct = bootstrap(rows[:, :2], share, self.seed)
            found.append(CalibrationBin(float(rows[:, 2].sum()) / len(cases), len(cases), correct))
        return found

    def _resampled(self, measure: Callable[[Sequence[int]], Figure]) -> Figure:
        """The posts of a thread are right or wrong together, which can only widen the interval."""
        figure = measure(self.posts)
        posts = [example.post for example in self.examples]
        if figure.low is None or figure.high is None or not any(it.parent_text for it in posts):
            return figure
        threads = measure(np.unique_inverse(fold_groups(posts)).inverse_indices.tolist())
        if threads.low is None or threads.high is None:
            return figure
        return replace(
            figure, low=min(figure.low, threads.low), high=max(figure.high, threads.high)
        )

    def _explained(self, figure: Figure) -> Figure:
        is_unread = not figure.n and any(self._truths())
        return Figure(None, 0, reason=NOT_READ) if is_unread else figure

    def _value_score(
        self, question: str, value: str, pairs: Sequence[tuple[int, str, str]]
    ) -> ValueScore:
        rows = _by_post(
            [(post, true == it == value, it == value, true == value) for post, true, it in pairs]
        )
        hits, predicted, present = rows.T

        def ratio(part: np.ndarray, whole: np.ndarray, undefined: str) -> Figure:
            return bootstrap(np.column_stack([part, whole]), share, self.seed, undefined)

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
        posts = zip(self.posts, self._truths(predictions), predictions, strict=True)
        return [(post, key, true, it) for post, truth, it in posts for key, true in truth.items()]


def _values(predictions: Sequence[Prediction]) -> list[Mapping[str, str]]:
    return [{key: it.value for key, it in prediction.items()} for prediction in predictions]


def _by_post(cases: Sequence[tuple[int, float, float, float]]) -> np.ndarray:
    """Sum the cases of each post, since it is posts that are resampled."""
    table = np.array(cases, dtype=float).reshape(-1, 4)
    posts, rows = np.unique(table[:, 0], return_inverse=True)
    sums = np.zeros((len(posts), 3))
    np.add.at(sums, rows, table[:, 1:])
    return sums
