"""What it costs to choose among the multilabel models on `brexit`, and then to refit the choice.

python -m benchmarks.choosing DATA
"""

import argparse
import resource
import sys
import time
from multiprocessing import get_context
from pathlib import Path

from benchmarks.corpora import load_corpus
from benchmarks.quality import FIRST_SEED
from benchmarks.quality.multilabel import study_of
from benchmarks.tables import Table
from ml.questions import TAG
from ml.readers.sentence_encoder import SentenceEncoder
from ml.runs.model_selection import Chooser
from ml.runs.pipeline import run
from ml.runs.report import Report

MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10  # in the units of `ru_maxrss`


def encode(data: Path) -> None:
    corpus = load_corpus(data, "brexit", parsed=False)
    SentenceEncoder(corpus.context().encoders).vectors([it.post.text for it in corpus.examples])


def whole_run(data: Path, previous: Report | None) -> tuple[Report, list[str]]:
    """With its out-of-fold predictions, its scores and their intervals, and saving the model."""
    study = study_of(load_corpus(data, "brexit", parsed=False), FIRST_SEED)
    wall, processor = time.perf_counter(), time.process_time()
    outcome = run(study, Chooser(), previous)
    outcome.system.to_bytes()
    return outcome.report, [
        outcome.report.groups[TAG].model,
        f"{time.perf_counter() - wall:.1f}",
        f"{time.process_time() - processor:.1f}",
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / MEGABYTE:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    data = parser.parse_args().data
    # A new process for each step, so that each has its own peak of memory.
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        pool.apply(encode, [data])
        report, choosing = pool.apply(whole_run, [data, None])
        _, refitting = pool.apply(whole_run, [data, report])
    print(
        Table(
            "A whole run on brexit, with encoder outputs stored",
            ["Run", "Model", "Seconds", "Processor seconds", "Peak memory, MB"],
            [["Choosing among all", *choosing], ["Refitting the choice", *refitting]],
        )
    )


if __name__ == "__main__":
    main()
