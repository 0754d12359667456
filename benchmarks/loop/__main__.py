"""Replay true labels through the product's selection and training, against random order.

python -m benchmarks.loop DATA [--corpus NAME] [--model NAME] [--strategy NAME]
"""

import argparse
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.stats import sem, t

from benchmarks.corpora import load_corpus, variant
from benchmarks.ledger import Ledger
from benchmarks.loop.replay import MARKS, deal, replay
from benchmarks.loop.strategies import RANDOM, STRATEGIES
from benchmarks.quality import FIRST_SEED
from benchmarks.tables import Table
from ml.models.entail import ENTAIL
from ml.models.registry import MODELS, model_class
from ml.questions import STANCE, TAG, TARGET
from ml.runs.trials import Experiment


@dataclass(frozen=True)
class Task:
    corpus: str
    group: str
    model: str


# Each corpus has the model that scores best on it. `unigram` stands for a project with no encoder.
TASKS = (
    *(Task(corpus, STANCE, ENTAIL) for corpus in ("abortion", "guns", "atheism")),
    Task("election-trump-ted", TARGET, ENTAIL),
    Task("brexit", TAG, "powerset"),
    Task("moral-baltimore", TAG, "powerset"),
    *(Task(corpus, STANCE, "unigram") for corpus in ("abortion", "guns", "atheism", "warming")),
)
Scores = dict[str, np.ndarray]  # by strategy, in percent, shaped (seeds, marks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--corpus", action="append", choices={task.corpus for task in TASKS})
    parser.add_argument("--strategy", action="append", choices=STRATEGIES)
    parser.add_argument("--model", choices=MODELS, help="for the corpora that it can answer")
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="the first")
    parser.add_argument("--seeds", type=int, default=10, choices=range(2, 101), metavar="2..100")
    parser.add_argument("--again", action="store_true", help="measure anew, and do not resume")
    options = parser.parse_args()
    ledger = Ledger(Path(".bench/loop.jsonl"), options.again)
    seeds = range(options.seed, options.seed + options.seeds)
    results = {}
    for task in TASKS:
        if options.corpus and task.corpus not in options.corpus:
            continue
        if options.model and task.group in MODELS[options.model].kinds:
            task = Task(task.corpus, task.group, options.model)
        if (options.data / f"{task.corpus}.csv").exists():
            names = [RANDOM, *(options.strategy or STRATEGIES)]
            results[f"{task.corpus}, {task.model}"] = measure(
                options.data, ledger, task, names, seeds
            )
        else:
            print(f"Left out: there is no {task.corpus}.csv in {options.data}.", file=sys.stderr)
    if not results:
        sys.exit(f"None of the corpora is in {options.data}.")
    print(gains_table(results), saving_table(results), sep="\n")


def measure(data: Path, ledger: Ledger, task: Task, names: list[str], seeds: range) -> Scores:
    corpus = load_corpus(data, task.corpus, parsed=task.group == STANCE)
    examples = [it for it in corpus.examples if it.consensus and it.answered(task.group)]
    codebook = replace(corpus.codebook, has_topics=False)  # or they would be encoded too

    def one(name: str, seed: int) -> list[float | None]:
        context, (pool, test) = (
            replace(corpus.context(seed), codebook=codebook),
            deal(examples, seed),
        )
        model_class(task.model)(task.group, context).encode([it.post for it in pool + test])
        study = Experiment(context, [], [], lambda: [it.post for it in pool])
        return replay(study.fitter(task.group, task.model), pool, test, STRATEGIES.get(name), seed)

    def remembered(name: str, seed: int) -> list[float]:
        key = f"{task.corpus} {task.model} {name} {seed}{variant()}"
        return ledger.remember(key, one, name, seed)

    return {name: 100 * np.array([remembered(name, seed) for seed in seeds]) for name in names}


def gains_table(results: dict[str, Scores]) -> Table:
    names = [name for name in next(iter(results.values())) if name != RANDOM]
    gains = {
        task: [(scores[name] - scores[RANDOM]).mean(axis=1) for name in names]
        for task, scores in results.items()
    }
    gains["Mean"] = list(np.mean(list(gains.values()), axis=0))
    return Table(
        f"Points gained over random order, averaged at {MARKS} labels, ± the 95% interval",
        ["Corpus, model", *names],
        [[task, *map(_interval, row)] for task, row in gains.items()],
    )


def saving_table(results: dict[str, Scores]) -> Table:
    """Do 200 posts chosen by the best strategy score as 300 random ones do?"""
    scores = {
        name: np.mean([each[name] for each in results.values()], axis=0)
        for name in next(iter(results.values()))
    }
    best = max(scores.keys() - {RANDOM}, key=lambda name: scores[name].mean())
    return Table(
        f"Scores by the number of labels: random order, and “{best}”",
        [
            "Corpus, model",
            *(f"{mark} {order}" for order in ("random", "chosen") for mark in MARKS),
            f"{MARKS[-2]} chosen − {MARKS[-1]} random",
        ],
        [
            [
                task,
                *(f"{score:.1f}" for name in (RANDOM, best) for score in it[name].mean(axis=0)),
                _interval(it[best][:, -2] - it[RANDOM][:, -1]),
            ]
            for task, it in (results | {"Mean": scores}).items()
        ],
    )


def _interval(differences: np.ndarray) -> str:
    reach = t.ppf(0.975, len(differences) - 1) * sem(differences)
    return f"{differences.mean():+.1f} ± {reach:.1f}"


if __name__ == "__main__":
    main()
