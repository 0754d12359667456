"""Replay real corpora through the queue's order, the default model and the estimator.

python -m benchmarks.estimates FOLDER [--draws 1000] [--seed 100] [--only coverage]
"""

import argparse
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.corpora import variant
from benchmarks.estimates import analyses, coverage, crowd, hours, plans
from benchmarks.estimates.replay import WORDS, Learner
from benchmarks.ledger import Ledger
from benchmarks.tables import Table
from ml.readers.presets import BALANCED, BEST

CORPORA = ("abortion", "guns", "atheism")
TIMED = ("march", "guns", "abortion", "moderation", "refugees", "warming")
PLANNED = (*CORPORA, "moderation")
WITH_BAD_MODELS = ("march", "refugees")
FIGURES = ("share", "group", "difference", "category", "number")
MIN_COVERAGE = 0.93
PLANS = 30


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.lowest = options, 1.0
        self.ledger = Ledger(Path(".bench/estimates.jsonl"), options.again)
        self.learner = cache(partial(Learner, options.folder))

    def measured(
        self, measure: Callable[..., Any], corpus: str, *arguments: object, preset: str = BEST
    ) -> Any:
        seed, preset = self.options.seed, WORDS if self.options.words else preset
        key = " ".join(map(str, (measure.__module__, corpus, *arguments, seed, preset))) + variant()
        return self.ledger.remember(
            key, lambda: measure(self.learner(corpus, preset), *arguments, seed)
        )

    def coverage(self) -> Table:
        """The corpora take the scenarios in turn."""
        rows, corpora = [], self.options.corpus or CORPORA
        for number, name in enumerate(coverage.CELLS):
            corpus = corpora[number % len(corpora)]
            for title, found in self.measured(
                coverage.measure, corpus, name, self.options.draws
            ).items():
                cells = [self._covered(*found[it]) if it in found else "refused" for it in FIGURES]
                width = f"{found['share'][1] / found['plain'][1]:.2f}" if "plain" in found else ""
                rows.append([title, corpus, *cells, width])
        header = ["Cell | Population", "Corpus", *FIGURES, "Width against a plain sample"]
        return Table("Coverage of 95% intervals, in percent", header, rows)

    def _covered(self, covered: float, width: float, intervals: int) -> str:
        self.lowest = min(self.lowest, covered)
        return f"{100 * covered:.1f}" + f" (of {intervals})" * (
            intervals < 0.95 * self.options.draws
        )

    def analyses(self) -> Table:
        draws, seed = self.options.draws, self.options.seed
        equal, aimed = (
            self.ledger.remember(
                f"analyses {it} {draws} {seed}", partial(analyses.measure, it, draws, seed)
            )
            for it in (False, True)
        )
        rows = [
            [
                name,
                *(
                    it
                    for own in (equal, aimed)
                    for it in (self._covered(*own[name]), f"{own[name][1]:.2f}")
                ),
            ]
            for name in equal
        ]
        header = ["Figure", "Equal chances", "Width", "Aimed chances", "Width"]
        return Table("Coverage in percent, and width against the labels alone", header, rows)

    def crowd(self) -> Table:
        table, lowest = crowd.coverage(self.options.draws, self.options.seed)
        self.lowest = min(self.lowest, lowest)
        return table

    def hours(self) -> Table:
        """Each ratio is of mean squared errors, for the same time."""
        header = ["Corpus", "Model", "Overlap", "Chances", "In all", "A difference"]
        header += ["Another question", "Useless model", "Overconfident model", "Lowest coverage"]
        header += ["Bias of the score", "Bias of κ"]
        rows = [[corpus, *self._hours(corpus)] for corpus in self.options.corpus or TIMED]
        return Table(f"What the time of {hours.BUDGET} annotations is worth", header, rows)

    def _hours(self, corpus: str) -> list[str]:
        measured = partial(self.measured, hours.measure, corpus)
        designs = list(hours.DESIGNS)[: None if corpus in WITH_BAD_MODELS else 4]
        found = {it: measured(it, self.options.draws) for it in designs}
        found["before"] = measured("two people", self.options.draws, preset=BALANCED)

        def ratio(first: str, second: str, figure: str = "shares") -> str:
            errors = [found[it][figure][0] for it in (first, second) if figure in found.get(it, ())]
            return f"{errors[0] / errors[1]:.2f}" if len(errors) == 2 else ""

        lowest = min(
            covered
            for own in found.values()
            for figure, (_, covered, count) in own.items()
            if count >= self.options.draws / 10 and figure not in (hours.SCORE, hours.KAPPA)
        )
        self.lowest = min(self.lowest, lowest)
        biases = (found["aimed"].get(it) for it in (hours.SCORE, hours.KAPPA))
        return [
            ratio("before", "two people"),
            ratio("two people", "auto overlap"),
            ratio("auto overlap", "aimed"),
            ratio("before", "aimed"),
            ratio("auto overlap", "aimed by group", "difference"),
            ratio("auto overlap", "aimed", "unrelated"),
            *(ratio(f"equal, {it}", f"aimed, {it}") for it in hours.BAD_MODELS),
            f"{100 * lowest:.1f}",
            *(f"{it[0]:+.4f} ± {2 * it[1]:.4f}" if it else "" for it in biases),
        ]

    def plan(self) -> Table:
        rows = []
        for corpus in self.options.corpus or PLANNED:
            rows.append([corpus])
            for is_far in (False, True):
                found = self.measured(plans.plans, corpus, is_far, PLANS)
                low, *_, high = quantiles((ahead / reached for ahead, reached in found), n=10)
                rows[-1] += (f"{100 * median(it):.1f}" for it in zip(*found, strict=True))
                rows[-1].append(f"{low:.2f} to {high:.2f}")
        header = ["Corpus", f"Forecast for {plans.AN_HOUR} more", "Reached", "Ratio, middle 80%"]
        header += [f"For {plans.MOST:.0%} of the posts", "Reached", "Ratio, middle 80%"]
        return Table(f"Median margins in points, after {plans.PLANNED_AT} labels", header, rows)


def main() -> None:
    parts = ["coverage", "analyses", "crowd", "hours", "plan"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--corpus", nargs="+")
    parser.add_argument("--words", action="store_true", help="a model that needs no encoder")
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
