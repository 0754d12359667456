"""Replay real corpora through the queue's order, the default model and the estimator.

python -m benchmarks.estimates FOLDER [--draws 1000] [--seed 100] [--only coverage]
"""

import argparse
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from statistics import fmean, median
from typing import Any

from benchmarks.corpora import variant
from benchmarks.estimates import coverage, worth
from benchmarks.estimates.replay import Learner
from benchmarks.ledger import Ledger
from benchmarks.tables import Table

CORPORA = ("abortion", "guns", "atheism", "warming")
FIGURES = ("share", "group", "difference", "category", "number")
MIN_COVERAGE = 0.93
PLANS = 30


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.lowest = options, 1.0
        self.ledger = Ledger(Path(".bench/estimates.jsonl"), options.again)
        self.learner = cache(lambda name: Learner(options.folder, name))

    def measured(self, measure: Callable[..., Any], corpus: str, *arguments: object) -> Any:
        seed = self.options.seed
        key = " ".join(map(str, (measure.__name__, corpus, *arguments, seed))) + variant()
        return self.ledger.remember(key, lambda: measure(self.learner(corpus), *arguments, seed))

    def coverage(self) -> Table:
        """The first three corpora take the scenarios in turn."""
        rows, corpora = [], self.options.corpus[:3]
        for number, name in enumerate(coverage.CELLS):
            corpus = corpora[number % len(corpora)]
            for title, found in self.measured(
                coverage.measure, corpus, name, self.options.draws
            ).items():
                cells = [self._covered(*found[it]) if it in found else "refused" for it in FIGURES]
                rows.append([title, corpus, *cells, f"{100 * found['group'][1]:.1f}"])
        header = ["Cell | Population", "Corpus", *FIGURES, "Group's width"]
        return Table("Coverage of 95% intervals, in percent", header, rows)

    def _covered(self, covered: float, width: float, intervals: int) -> str:
        self.lowest = min(self.lowest, covered)
        return f"{100 * covered:.1f}" + f" (of {intervals})" * (
            intervals < 0.95 * self.options.draws
        )

    def worth(self) -> Table:
        found = {
            corpus: [
                self.measured(worth.worth, corpus, it, self.options.draws) for it in worth.DESIGNS
            ]
            for corpus in self.options.corpus
        }
        figures = {name: [*its, its[0] / coverage.LABELS] for name, its in found.items()}
        figures["mean"] = [fmean(column) for column in zip(*figures.values(), strict=True)]
        rows = [
            [name, *(f"{it:.2f}" if it < 10 else f"{it:.0f}" for it in its)]
            for name, its in figures.items()
        ]
        header = ["Corpus", *worth.DESIGNS, "Against no model"]
        return Table(f"What {coverage.LABELS} labels are worth", header, rows)

    def plan(self) -> Table:
        rows = []
        for corpus in self.options.corpus:
            found = self.measured(worth.plans, corpus, PLANS)
            close = sum(abs(planned - taken) <= taken / 4 for planned, taken in found)
            medians = (f"{median(column):.0f}" for column in zip(*found, strict=True))
            rows.append([corpus, *medians, f"{close} of {len(found)}"])
        title = f"More posts for ±{worth.MARGIN:.0%}, after {worth.PLANNED_AT} labels"
        return Table(title, ["Corpus", "Median forecast", "Median taken", "Within 25%"], rows)


def main() -> None:
    parts = ["coverage", "worth", "plan"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", nargs="+", default=CORPORA)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--again", action="store_true", help="measure what is in the ledger too")
    benchmark = Benchmark(parser.parse_args())
    for part in benchmark.options.only:
        print(getattr(benchmark, part)(), flush=True)
    if benchmark.lowest < MIN_COVERAGE:
        sys.exit(f"One cell covered only {benchmark.lowest:.1%}.")


if __name__ == "__main__":
    main()
