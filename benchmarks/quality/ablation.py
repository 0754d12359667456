"""Hasan and Ng's Table 2 on each corpus's own split, as `train --model crdd-both` prints it."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from annotator.learning.runs.printing import figure
from benchmarks.corpora import load_corpus
from benchmarks.quality import Bench
from benchmarks.tables import Table
from ml.models.debate import CRDD_BOTH, PAPER_SYSTEMS
from ml.questions import STANCE
from ml.runs.model_selection import Chooser
from ml.runs.pipeline import run
from ml.runs.trials import Experiment

CORPORA = ("abortion", "guns", "atheism")
# On the paper's own posts, which are not public.
PAPER = {"abortion": (56.60, 57.44, 58.79, 61.14), "guns": (53.31, 53.16, 55.72, 57.83)}


def tables(bench: Bench, names: Sequence[str]) -> Iterator[Table]:
    for name in names:
        title, rows = bench.remember(f"{name} table 2", _measure, bench.data, name)
        paper = dict(zip(PAPER_SYSTEMS, PAPER.get(name, ()), strict=False))
        yield Table(
            title,
            ["System", "Macro-F1", "Accuracy", "Gain on the row above", "The paper"],
            [[*row, f"{paper[row[0]]:.2f}" if row[0] in paper else "–"] for row in rows],
        )


def _measure(data: Path, name: str) -> tuple[str, list[list[str]]]:
    corpus = load_corpus(data, name)
    study = Experiment(corpus.context(), corpus.part("train", "dev"), corpus.part("test"))
    report = run(study, Chooser(CRDD_BOTH)).report
    stance = report.groups[STANCE]
    return (
        f"{name}: {stance.training_posts} training posts, {stance.test_posts:,} test posts, "
        f"{len(report.rules)} rules",
        [
            [
                it.name,
                figure(it.score),
                figure(it.accuracy),
                figure(it.gain, "+") if it.gain else "–",
            ]
            for it in (stance.majority, *report.ablation)
        ],
    )
