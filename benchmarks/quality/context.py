"""What the automatic choice gains in another language, and from threads and authors.

If `STANCELOOP_ENTAILMENT_MODEL` names an empty folder, only models without an encoder compete.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.corpora import Corpus, load_corpus, with_parses
from benchmarks.quality import Bench
from benchmarks.quality.debate import Scores, random_split
from benchmarks.tables import Table, percent
from ml.data import Example, Prediction
from ml.questions import STANCE
from ml.runs.evaluation import Scorer
from ml.runs.folds import split_folds
from ml.runs.model_selection import Chooser
from ml.runs.report import TEST
from ml.runs.trials import Experiment, Trial

CORPORA = ("catalonia", "threads")
AUTOMATIC = "the automatic choice"
PLAIN = "the same without context and authors"


def tables(bench: Bench, names: Sequence[str]) -> Iterator[Table]:
    for name in names:
        corpus = load_corpus(bench.data, name, parsed=name != "threads")
        corpus = replace(corpus, codebook=replace(corpus.codebook, has_topics=False))
        measure = in_threads if name == "threads" else other_language
        key = f"{name} {measure.__name__}"
        splits = [bench.remember(f"{key} {it}", measure, corpus, it) for it in bench.seeds]
        rows = [[row, percent([split[row] for split in splits])] for row in splits[0]]
        yield Table(f"Stance on {name} (macro-F1)", ["", name], rows)


def other_language(corpus: Corpus, seed: int) -> Scores:
    scores: Scores = {}
    for labels in (100, 300):
        study = Experiment(corpus.context(seed), *random_split(corpus.examples, labels, seed))
        found = {name: _predict(study, name) for name in ("unigram", "characters")}
        name, found[AUTOMATIC] = _choose(study)
        own = {system: _score(study, predictions) for system, predictions in found.items()}
        own |= {"its gain over unigram": own[AUTOMATIC] - own["unigram"]}
        own |= {"how often it is characters": float(name == "characters")}
        scores |= {f"{labels} labels, {row}": score for row, score in own.items()}
    return scores


def in_threads(corpus: Corpus, seed: int) -> Scores:
    """From 300 labels, on a third of the threads, which have none."""
    (others, test), *_ = split_folds(corpus.examples, 3, seed)
    training, _ = random_split(others, 300, seed)
    training, test = (with_parses(it, corpus.codebook.language) for it in (training, test))
    study = Experiment(corpus.context(seed), training, test)
    name, automatic = _choose(study)
    no_replies = replace(study, context=replace(study.context, count_replies=dict))
    found = {
        PLAIN: _predict(_without(no_replies, author="", parent_text="", subject=""), name),
        "with the parent alone": _predict(_without(no_replies, author=""), name),
        "with the parent and the author's labels": _predict(no_replies, name),
        AUTOMATIC: automatic,
    }
    seen = {it.post.author for it in training}
    parts = {
        "All authors": np.ones(len(test), bool),
        "Unseen authors": np.array([it.post.author not in seen for it in test]),
    }
    scores: Scores = {"How often the choice is threads": float(name == "threads")}
    for part, rows in parts.items():
        own = {
            system: _score(study, [it if row else {} for it, row in zip(given, rows, strict=True)])
            for system, given in found.items()
        }
        own |= {"gain": own[AUTOMATIC] - own[PLAIN], "share of the test posts": float(rows.mean())}
        scores |= {f"{part}, {row}": score for row, score in own.items()}
    return scores


def _without(study: Experiment, **blanks: str) -> Experiment:
    def blanked(examples: Sequence[Example]) -> list[Example]:
        return [replace(it, post=replace(it.post, **blanks)) for it in examples]  # type: ignore[arg-type]

    return replace(study, training=blanked(study.training), test=blanked(study.test))


def _choose(study: Experiment) -> tuple[str, list[Prediction]]:
    """The test posts are read only if a slow model is chosen."""
    chosen = Chooser().choose(replace(study, test=()), STANCE, None)
    assert chosen
    model = chosen.trials[0].model
    model.encode([it.post for it in study.test])
    trial = Trial(study, STANCE, study.fitter(STANCE, model.name, model.settings))
    return model.name, trial.predictions(TEST)


def _predict(study: Experiment, name: str) -> list[Prediction]:
    return Trial(study, STANCE, study.fitter(STANCE, name)).predictions(TEST)


def _score(study: Experiment, predictions: Sequence[Prediction]) -> float:
    return Scorer(study, STANCE, TEST).score(predictions).value or 0
