"""Ferreira and Vlachos's five models and `powerset`, on their three corpora.

As in a project, cross-validation tunes each model and chooses among them once, on the training
part of the first split. The other splits refit.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from statistics import fmean

from benchmarks.corpora import Corpus, load_corpus
from benchmarks.quality import Bench
from benchmarks.tables import Table, percent
from ml.models.base import Settings
from ml.models.linear.words import TfIdf
from ml.models.multilabel.analyses import random_split
from ml.models.multilabel.base import held_out_score
from ml.questions import TAG, TARGET
from ml.runs.evaluation import Scorer
from ml.runs.model_selection import Chooser
from ml.runs.report import TEST
from ml.runs.trials import Experiment, Trial

OURS = ("powerset-tfidf", "powerset")
PAPER_MODELS = ("ft-br", "ft-lp", "mtl", "mtl-xld", "mtl-lp")
NEAR_COPY = 0.8  # the cosine of two posts' TF-IDF
ELECTION = ("election-trump-hillary", "election-trump-ted", "election-hillary-bernie")
MORAL = ("moral-alm", "moral-baltimore", "moral-blm", "moral-election", "moral-metoo")
CORPORA = ("brexit", *ELECTION, *MORAL, "moral-davidson")
FAMILIES = {
    "election-*": ELECTION,
    "moral-* without davidson": MORAL,
    "moral-*": (*MORAL, "moral-davidson"),
}
# The paper's Table 1, and for each moral corpus its Table 3, which has only the MTL models.
PAPER = {
    "brexit": (39.72, 36.20, 48.57, 51.33, 55.60),
    "election-*": (52.24, 53.57, 53.32, 52.22, 55.37),
    "moral-alm": (None, None, 65.74, 69.82, 72.44),
    "moral-baltimore": (None, None, 40.45, 48.52, 48.45),
    "moral-blm": (None, None, 75.56, 78.03, 80.77),
    "moral-election": (None, None, 60.41, None, 68.22),
    "moral-metoo": (None, None, 40.92, None, 49.56),
    "moral-davidson": (None, None, 34.29, None, 50.76),
    "moral-* without davidson": (None, None, 56.62, None, 63.89),
    "moral-*": (51.19, 55.11, 53.97, 60.94, 62.98),
}


@dataclass(frozen=True)
class Result:
    scores: dict[str, list[float]]  # by model, one for each split
    chosen: str


def tables(bench: Bench, names: Sequence[str]) -> Iterator[Table]:
    corpora = [load_corpus(bench.data, name, parsed=False) for name in names]
    results = {corpus.name: _result(bench, corpus) for corpus in corpora}
    rows = [_row(name, [result]) for name, result in results.items()]
    for family, members in FAMILIES.items():
        if all(name in results for name in members):
            rows.append(_row(family, [results[name] for name in members]))
    yield Table(
        "Tags (Jaccard) and targets (F1): mean ± deviation over splits (the paper's figure)",
        ["Corpus", *PAPER_MODELS, *OURS, "Chosen by cross-validation"],
        rows,
    )
    yield Table(
        f"{OURS[-1]} on the first split, without the test posts that nearly copy a training post",
        ["Corpus", "Test posts", "Near copies", "Score on all", "Score on the others"],
        [[corpus.name, *_without_copies(bench, corpus)] for corpus in corpora],
    )


def _result(bench: Bench, corpus: Corpus) -> Result:
    group = _group(corpus)
    # With an official test part, a seed changes only where a model starts from.
    seeds = bench.seeds[:1] if corpus.part("test") else bench.seeds
    first, *others = (study_of(corpus, seed) for seed in seeds)
    scores, validated = {}, {}
    for name in (*PAPER_MODELS, *OURS) if bench.paper_splits else OURS:
        key = f"{corpus.name} {name} tuned on {seeds[0]}"
        settings, validated[name], score = bench.remember(key, _enter, first, group, name)
        scores[name] = [score] + [
            bench.remember(f"{key}, refit {it.context.seed}", _refit, it, group, name, settings)
            for it in (others if name in OURS else others[: bench.paper_splits - 1])
        ]
    return Result(scores, max(reversed(validated), key=validated.__getitem__))


def _group(corpus: Corpus) -> str:
    return TAG if corpus.codebook.asks(TAG) else TARGET


def _without_copies(bench: Bench, corpus: Corpus) -> list[str]:
    def measure() -> list[str]:
        study = study_of(corpus, bench.seeds[0])
        training, test = ([it.post.text for it in part] for part in (study.training, study.test))
        tfidf = TfIdf.fit(training + test)
        nearest = (tfidf.rows(test) @ tfidf.rows(training).T).toarray().max(axis=1)
        others = list(compress(study.test, nearest < NEAR_COPY))
        model = study.fitter(_group(corpus), OURS[-1])(study.training)
        scores = [percent([held_out_score(model, part) or 0]) for part in (study.test, others)]
        return [str(len(test)), str(len(test) - len(others)), *scores]

    return bench.remember(f"{corpus.name} without near copies {bench.seeds[0]}", measure)


def study_of(corpus: Corpus, seed: int) -> Experiment:
    if test := corpus.part("test"):
        return Experiment(corpus.context(seed), corpus.part("train", "dev"), test)
    return Experiment(corpus.context(seed), *random_split(corpus.examples, seed))


def _enter(study: Experiment, group: str, name: str) -> tuple[Settings, float | None, float | None]:
    """A model's part in the choice: its settings, and its scores out of fold and on test."""
    chooser = Chooser(forced=name)
    if not (chosen := chooser.choose(study, group, None)):
        sys.exit(" ".join(chooser.left_out()))
    [entry] = chosen.choice.candidates
    return entry.settings, entry.cross_validated.value, entry.score.value


def _refit(study: Experiment, group: str, name: str, settings: Settings) -> float | None:
    trial = Trial(study, group, study.fitter(group, name, settings))
    return Scorer(study, group, TEST).score(trial.predictions(TEST)).value


def _row(name: str, results: Sequence[Result]) -> list[str]:
    """Several corpora are averaged within each split."""
    published = dict(zip(PAPER_MODELS, PAPER.get(name, ()), strict=False))
    cells = [name]
    for model in (*PAPER_MODELS, *OURS):
        splits = [*zip(*(result.scores.get(model, []) for result in results), strict=True)]
        ours = percent([fmean(split) for split in splits]) if splits else "–"
        cells.append(f"{ours} ({published[model]:.2f})" if published.get(model) else ours)
    models = ", ".join(dict.fromkeys(result.chosen for result in results))
    score = fmean(fmean(result.scores[result.chosen]) for result in results)
    return [*cells, f"{percent([score])} ({models})"]
