"""What a researcher might use instead: transformers' zero-shot pipeline, and SetFit.

Each labels the same test posts, and is timed from its loaded model to its last answer. SetFit is
left out unless it is installed.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sklearn.metrics import f1_score

from benchmarks.corpora import load_corpus
from benchmarks.quality import Bench
from benchmarks.quality.debate import random_split
from benchmarks.store import FileStore
from benchmarks.tables import Table, percent
from ml.data import Example
from ml.models.base import Context
from ml.models.entail.model import Entail
from ml.questions import STANCE

CORPORA = ("march", "guns")
LABELS = 100
TEST_POSTS = {"march": 400, "guns": 200}
SETFIT_ITERATIONS = 5  # pairs of each kind for a post. Its paper has 20

# Given the training posts and the test posts, the latter's stances.
Labeller = Callable[[Sequence[Example], Sequence[Example]], Sequence[str]]


def tables(bench: Bench, names: Sequence[str]) -> Iterator[Table]:
    rivals = {"Stanceloop": ours, "The zero-shot pipeline": zero_shot}
    rivals |= {"SetFit": setfit} if find_spec("setfit") else {}
    for name in names:
        rows = []
        for title, rival in rivals.items():
            key = f"{name} {rival.__name__}"
            runs = [
                bench.remember(f"{key} {it}", race, bench.data, name, rival, it)
                for it in bench.seeds
            ]
            scores, seconds = zip(*runs, strict=True)
            rows.append([title, percent(scores), f"{sum(seconds) / len(seconds):.0f}"])
        yield Table(
            f"{TEST_POSTS[name]} posts of {name}, from {LABELS} labels",
            ["", "Macro-F1", "Processor seconds"],
            rows,
        )


def race(data: Path, name: str, rival: Callable[[Context], Labeller], seed: int) -> list[float]:
    corpus = load_corpus(data, name, parsed=False)
    training, others = random_split(corpus.examples, LABELS, seed)
    test = others[LABELS:][: TEST_POSTS[name]]
    codebook = replace(corpus.codebook, has_topics=False)
    label = rival(replace(corpus.context(seed), codebook=codebook))
    start = time.process_time()
    found = label(training, test)
    return [f1_score(_stances(test), found, average="macro"), time.process_time() - start]


def ours(context: Context) -> Labeller:
    Entail(STANCE, context).load_encoder()

    def label(training: Sequence[Example], test: Sequence[Example]) -> list[str]:
        with tempfile.TemporaryDirectory() as folder:
            encoders = replace(context.encoders, store=FileStore(Path(folder, "new")))
            model = Entail(STANCE, replace(context, encoders=encoders))
            posts = [it.post for it in test]
            model.encode([*(it.post for it in training), *posts])
            model.survey(posts)
            model.fit(training)
            return [it[STANCE] for it in model.decide(posts, model.predict(posts))]

    return label


def zero_shot(context: Context) -> Labeller:
    sides = {text: side for side, text in context.codebook.describe(STANCE).sentences.items()}
    pipeline = zero_shot_pipeline(context.encoders.entailment)

    def label(training: Sequence[Example], test: Sequence[Example]) -> list[str]:
        texts = sorted({it.post.text for it in test}, key=len)
        found = pipeline(texts, list(sides), hypothesis_template="{}", batch_size=8)
        stances = {it["sequence"]: sides[it["labels"][0]] for it in found}
        return [stances[it.post.text] for it in test]

    return label


def zero_shot_pipeline(name: str) -> Any:
    """On the same model and device, in the floating point that is fastest there."""
    import transformers

    from ml.readers.loading import hardware, load_classifier

    loaded, (device, dtype) = load_classifier(name.partition("#")[0]), hardware()
    model, tokenizer = loaded.model.to(dtype), loaded.tokenizer
    return transformers.pipeline(
        "zero-shot-classification", model, tokenizer=tokenizer, device=device
    )


def setfit(context: Context) -> Labeller:
    import torch
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    from ml.readers.loading import hardware

    model, (device, dtype) = SetFitModel.from_pretrained(context.encoders.sentence), hardware()
    values = context.codebook.values(STANCE)

    def label(training: Sequence[Example], test: Sequence[Example]) -> list[str]:
        texts, stances = [it.post.text for it in training], map(values.index, _stances(training))
        dataset = Dataset.from_dict({"text": texts, "label": list(stances)})
        with (
            tempfile.TemporaryDirectory() as folder,
            redirect_stdout(sys.stderr),
            torch.autocast(device, dtype, enabled=dtype != torch.float32, cache_enabled=False),
        ):
            settings = TrainingArguments(
                folder, num_iterations=SETFIT_ITERATIONS, save_strategy="no", report_to="none"
            )
            Trainer(model, settings, dataset).train()
            return [values[int(it)] for it in model.predict([it.post.text for it in test])]

    return label


def _stances(examples: Sequence[Example]) -> list[str]:
    return [it.consensus[STANCE] for it in examples]
