"""Whether a plan comes true, with the queue aimed."""

from dataclasses import replace

import numpy as np

from benchmarks.estimates.replay import Learner, Queue
from ml.aiming import Wish, next_aim
from ml.estimates.planning import Outlook

BATCH = 25  # posts between two runs
PLANNED_AT, MARGIN = 100, 0.05


def _queue(learner: Learner, rng: np.random.Generator) -> Queue:
    everyone = np.arange(len(learner.answers))
    return Queue.of(everyone, everyone, rng)


def plans(learner: Learner, draws: int, seed: int) -> list[tuple[int | None, int]]:
    """For each study, the forecast after 100 labels and what the margin then took."""
    rng, found = np.random.default_rng(seed), []
    for _ in range(draws):
        queue, taken = _queue(learner, rng), 0
        queue.label(PLANNED_AT)
        planned = more = _aim_and_plan(queue, learner)
        while more:
            queue.label(BATCH)
            taken, more = taken + BATCH, _aim_and_plan(queue, learner)
        found.append((planned, taken))
    return found


def _aim_and_plan(queue: Queue, learner: Learner) -> int | None:
    study = queue.study(learner)
    queue.aim = next_aim(study, Wish(learner.focus, "", learner.seconds))
    sample = study.sample
    study = replace(study, read_sample=lambda: replace(sample, aim=queue.aim))
    return Outlook(study.evidence(learner.focus).observations, study.sizes).forecast(MARGIN).more
