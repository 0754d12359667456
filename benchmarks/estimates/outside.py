"""What a simulated column of outside predictions adds to the live answer and to a share.

python -m benchmarks.estimates.outside FOLDER [--draws 320] [--seed 100]
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.estimates.coverage import LABELS
from benchmarks.estimates.replay import Learner, Queue
from benchmarks.tables import Table
from ml.estimates.estimator import Z
from ml.estimates.shares import value_shares
from ml.models.linear.decision_weights import decision_weights
from ml.models.outside.combiner import fit_combiner
from ml.models.outside.stacking import Inputs, predict_for_estimates
from ml.predictions import OutsideVotes

WRONG = 0.15


def _in_proportion(risks: np.ndarray) -> np.ndarray:
    return WRONG * risks / risks.mean()


# Each post's chance of a wrong answer, from its true value and our model's probabilities.
COLUMNS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray] | None] = {
    "none": None,
    "85% right": lambda truth, own: np.full(len(truth), WRONG),
    "85%, errs one way": lambda truth, own: _in_proportion(truth == np.bincount(truth).argmax()),
    "85%, errs where ours does": lambda truth, own: _in_proportion(
        1 - own[np.arange(len(truth)), truth]
    ),
    "noise": lambda truth, own: np.full(len(truth), 1 - 1 / own.shape[1]),
}


def _macro_f1(truth: np.ndarray, answers: np.ndarray, size: int) -> float:
    table = np.bincount(truth * size + answers, minlength=size * size).reshape(size, size)
    return float(np.mean(2 * table.diagonal() / (table.sum(axis=0) + table.sum(axis=1))))


def study(learner: Learner, rng: np.random.Generator) -> list[list[float]]:
    """For each column: the F1 of ours, its own and the live answer's on the unlabelled posts, the
    shares' squared error as found and as their intervals claim, and whether the first one covers.
    """
    everyone, (posts, size) = np.arange(len(learner.answers)), learner.answers.shape
    queue = Queue.of(everyone, everyone, rng)
    queue.label(LABELS)
    data = replace(queue.observe(learner), is_finite=True)
    own, training, truth = data.predictions, queue.training, learner.answers.argmax(axis=1)
    labels = np.where(np.isin(everyone, training)[:, None], learner.answers, np.nan)
    ours = (own * decision_weights(own[training], size)).argmax(axis=1)
    true_shares, unlabelled, rows = learner.answers.mean(axis=0), ~queue.is_labelled, []
    for risk in COLUMNS.values():
        live, said, stacked = ours, ours, None
        if risk:
            is_wrong = rng.random(posts) < risk(truth, own)
            said = (truth + is_wrong * rng.integers(1, size, posts)) % size
            inputs = Inputs(own, [OutsideVotes(said, np.full(posts, np.nan))])
            if combiner := fit_combiner(inputs.take(training), labels[training], training):
                live = combiner.decide(combiner.stack.predict(inputs))
            stacked = predict_for_estimates(
                own, inputs.outside, labels, everyone, data.is_sampled, data.chances
            )
        shares = value_shares(data if stacked is None else replace(data, predictions=stacked), 1)
        found = np.array([[it.share, it.low, it.high] for it in shares], float)
        scores = [_macro_f1(truth[unlabelled], it[unlabelled], size) for it in (ours, said, live)]
        error = np.sum((found[:, 0] - true_shares) ** 2)
        claimed = np.sum(((found[:, 2] - found[:, 1]) / (2 * Z)) ** 2)
        rows.append([*scores, error, claimed, found[0, 1] <= true_shares[0] <= found[0, 2]])
    return rows


def summarise(learner: Learner, studies: list[list[list[float]]]) -> Table:
    rows = [
        [
            name,
            *(f"{100 * it:.1f}" for it in scores),
            *(f"{learner.labels_for(it):.0f}" for it in (error, claimed)),
            f"{100 * covered:.1f}",
        ]
        for name, (*scores, error, claimed, covered) in zip(
            COLUMNS, np.mean(studies, axis=0), strict=True
        )
    ]
    header = [
        "Outside column",
        "Our F1",
        "Its F1",
        "Live F1",
        "Worth, by error",
        "By interval",
        "Coverage",
    ]
    return Table(f"{learner.name}: {len(studies)} studies of {LABELS} labels", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", nargs="+", default=["abortion", "guns"])
    parser.add_argument("--draws", type=int, default=320)
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    for corpus in options.corpus:
        learner, rng = Learner(options.folder, corpus), np.random.default_rng(options.seed)
        print(summarise(learner, [study(learner, rng) for _ in range(options.draws)]), flush=True)


if __name__ == "__main__":
    main()
