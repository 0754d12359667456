"""Whether a plan comes true, with the queue aimed."""

from dataclasses import replace

import numpy as np

from benchmarks.estimates.replay import Learner, Queue
from ml.aiming import Wish, next_aim
from ml.estimates.planning import Outlook

BATCH = 25  # posts between two runs
PLANNED_AT, AN_HOUR = 100, 200  # posts
MOST = 0.8  # of the corpus, for a plan that comes near its limit


def plans(learner: Learner, is_far: bool, draws: int, seed: int) -> list[tuple[float, float]]:
    """For each study, the margin that was forecast for exactly these posts, and the one reached."""
    rng, everyone, found = np.random.default_rng(seed), np.arange(len(learner.answers)), []
    batches = (int(MOST * len(everyone)) - PLANNED_AT if is_far else AN_HOUR) // BATCH
    for _ in range(draws):
        queue = Queue.of(everyone, everyone, rng)
        queue.label(PLANNED_AT)
        first = last = _aim_and_plan(queue, learner)
        for _ in range(batches):
            queue.label(BATCH)
            last = _aim_and_plan(queue, learner)
        more = int(queue.is_labelled.sum()) - PLANNED_AT
        found.append((first.margin_at(first.level_after(more)), last.margin or 0))
    return found


def _aim_and_plan(queue: Queue, learner: Learner) -> Outlook:
    study = queue.study(learner)
    queue.aim = next_aim(study, Wish(learner.focus, "", learner.seconds))
    sample = study.sample
    study = replace(study, read_sample=lambda: replace(sample, aim=queue.aim))
    return Outlook(replace(study.evidence(learner.focus).observations, is_finite=True), study.sizes)
