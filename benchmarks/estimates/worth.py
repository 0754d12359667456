"""What 200 labels are worth to a share, and whether a plan comes true."""

import numpy as np

from benchmarks.estimates.coverage import FACTOR, LABELS
from benchmarks.estimates.replay import Learner, Queue
from ml.estimates.estimator import estimate_values
from ml.estimates.planning import forecast

BATCH = 25  # posts between two runs
PLANNED_AT, MARGIN = 100, 0.05


def _queue(learner: Learner, rng: np.random.Generator) -> Queue:
    everyone = np.arange(len(learner.answers))
    return Queue.of(everyone, everyone, rng)


def by_lot(learner: Learner, rng: np.random.Generator) -> list[float]:
    queue = _queue(learner, rng)
    queue.label(LABELS)
    return [it.value for it in estimate_values(queue.observe(learner))]


def doubtful(learner: Learner, rng: np.random.Generator) -> list[float]:
    """After 50 labels, the half of the posts that the model doubts most gets twice the chance."""
    queue = _queue(learner, rng)
    queue.label(2 * BATCH)
    sure = learner.predict(queue.training).max(axis=1)
    favoured = sure < np.median(sure)
    queue.label(LABELS - 2 * BATCH, queue.favouring(favoured, FACTOR / 2))
    return [it.value for it in estimate_values(queue.observe(learner, favoured))]


DESIGNS = {"by lot": by_lot, "doubtful": doubtful}


def worth(learner: Learner, design: str, draws: int, seed: int) -> float:
    """The number of plain random labels with the same squared error, over all values."""
    rng, truth = np.random.default_rng(seed), learner.answers.mean(axis=0)
    found = np.array([DESIGNS[design](learner, rng) for _ in range(draws)])
    error = np.mean(np.sum((found - truth) ** 2, axis=1))
    return learner.labels_for(error)


def plans(learner: Learner, draws: int, seed: int) -> list[tuple[int | None, int]]:
    """For each study, the forecast after 100 labels and what the margin then took."""
    rng, found = np.random.default_rng(seed), []
    for _ in range(draws):
        queue, taken = _queue(learner, rng), 0
        queue.label(PLANNED_AT)
        planned = forecast(queue.observe(learner), MARGIN).more
        while forecast(queue.observe(learner), MARGIN).more:
            queue.label(BATCH)
            taken += BATCH
        found.append((planned, taken))
    return found
