"""Every model on public corpora, beside the papers' figures.

Each section is a module with `CORPORA` and `tables(bench, names)`, which yields `Table`s.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.corpora import variant
from benchmarks.ledger import Ledger

SECTIONS = (
    "ablation",
    "debate",
    "multilabel",
    "context",
    "presets",
    "languages",
    "large",
    "rivals",
)
FIRST_SEED = 100  # the models were developed on seeds 0 to 4


@dataclass(frozen=True)
class Bench:
    data: Path
    ledger: Ledger
    seeds: range  # one for each random split
    paper_splits: int  # how many of those splits the five slower models of the second paper get

    def remember(self, key: str, measure: Callable[..., Any], *arguments: Any) -> Any:
        return self.ledger.remember(key + variant(), measure, *arguments)
