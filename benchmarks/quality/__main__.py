"""Score the product's models on public corpora, beside the papers' figures.

python -m benchmarks.quality DATA [--corpus NAME] [--section NAME]
"""

import argparse
import sys
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path

from benchmarks.ledger import Ledger
from benchmarks.quality import FIRST_SEED, SECTIONS, Bench


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    parser.add_argument("--corpus", default="*", help="a name, or a pattern like 'moral-*'")
    parser.add_argument("--section", choices=SECTIONS)
    parser.add_argument("--seed", type=int, default=FIRST_SEED, help="of the first split")
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--paper-splits", type=int, default=5, help="for fastText and MTL")
    parser.add_argument("--again", action="store_true", help="measure anew, and do not resume")
    options = parser.parse_args()
    ledger = Ledger(Path(".bench/quality.jsonl"), options.again)
    seeds = range(options.seed, options.seed + options.splits)
    bench = Bench(options.data, ledger, seeds, options.paper_splits)
    found = False
    for name in [options.section] if options.section else SECTIONS:
        section = import_module(f"benchmarks.quality.{name}")
        wanted = [corpus for corpus in section.CORPORA if fnmatch(corpus, options.corpus)]
        present = [corpus for corpus in wanted if (options.data / f"{corpus}.csv").exists()]
        for corpus in sorted({*wanted} - {*present}):
            print(f"Left out: there is no {corpus}.csv in {options.data}.", file=sys.stderr)
        for table in section.tables(bench, present) if present else []:
            print(table, flush=True)
            found = True
    if not found:
        sys.exit(f"No corpus in {options.data} matches “{options.corpus}”.")


main()
