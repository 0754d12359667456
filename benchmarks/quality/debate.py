"""`entail` and its fast model: stances from few labels, targets, topics, and what topics add."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from benchmarks.corpora import Corpus, load_corpus
from benchmarks.quality import Bench
from benchmarks.quality.multilabel import ELECTION
from benchmarks.tables import Table, percent
from ml.data import Example, Prediction
from ml.models.debate import PAPER
from ml.models.entail import ENTAIL
from ml.models.entail.model import Entail
from ml.models.registry import TAUGHT_ON
from ml.questions import STANCE, TARGET, TOPIC
from ml.runs.evaluation import Scorer
from ml.runs.folds import split_folds
from ml.runs.joint import JointInference, together
from ml.runs.model_selection import Chooser
from ml.runs.pipeline import add_opinions
from ml.runs.report import CROSS_VALIDATION, TEST
from ml.runs.system import answer
from ml.runs.trials import Experiment, Trial

DEBATES = ("abortion", "guns")
CORPORA = (*DEBATES, *ELECTION, "vast", "atheism")
LABELS = (0, 20, 100, 300)
Scores = dict[str, float]


def tables(bench: Bench, names: Sequence[str]) -> Iterator[Table]:
    def table(title: str, family: Sequence[str], measure: Callable[[Corpus, int], Scores]) -> Table:
        columns = {}
        for name in (name for name in family if name in names):
            corpus = load_corpus(bench.data, name, parsed=family != ELECTION)
            # With an official test part there is one split, and nothing in a fit is random.
            seeds = bench.seeds[:1] if family == ELECTION else bench.seeds
            key = f"{name} {measure.__name__}"
            columns[name] = [bench.remember(f"{key} {it}", measure, corpus, it) for it in seeds]
        if len(columns) == len(ELECTION):
            files = [splits[0] for splits in columns.values()]
            columns["election-*"] = [{row: fmean(it[row] for it in files) for row in files[0]}]
        rows = [
            [row, *(percent([split[row] for split in splits]) for splits in columns.values())]
            for row in next(iter(columns.values()), [{}])[0]
        ]
        return Table(title, ["", *columns], rows)

    found = (
        table("Stance from few labels (macro-F1)", DEBATES, few_labels),
        table("The fast model, from 100 labels (macro-F1)", DEBATES, fast_model),
        table("Targets, on the official test part (F1)", ELECTION, targets),
        table("Topics, cross-validated by post (macro-F1)", ["vast"], topics),
        table("What the labels of targets add to the stance (macro-F1)", ["atheism"], topic_gain),
    )
    yield from (it for it in found if it.rows)


def few_labels(corpus: Corpus, seed: int) -> Scores:
    scores: Scores = {}
    for labels in LABELS:
        study = _study(corpus, seed, *random_split(corpus.examples, labels, seed), STANCE)
        if labels:
            scores[f"unigram, {labels} labels"] = _score(study, STANCE, "unigram")
        scores[f"entail, {labels} labels"] = _score(study, STANCE, ENTAIL)
    for name in ("unigram", ENTAIL):
        scores[f"{name}, 100 labels, subjects held out"] = _other_subjects(corpus, seed, name)
    study = _study(corpus, seed, *random_split(corpus.examples, 100, seed), STANCE)
    bins = Scorer(study, STANCE, TEST).calibration(_trial(study, STANCE, ENTAIL).predictions(TEST))
    gaps = [abs(it.confidence - (it.accuracy.value or 0)) for it in bins]
    error = np.average(gaps, weights=[it.answers for it in bins])
    return scores | {"Calibration error of entail, 100 labels": float(error)}


def fast_model(corpus: Corpus, seed: int) -> Scores:
    """Each sixth of the other posts is predicted by a model that was taught on the rest."""
    study = _study(corpus, seed, *random_split(corpus.examples, 100, seed), STANCE)
    teacher, scorer = _trial(study, STANCE, ENTAIL).model, Scorer(study, STANCE, TEST)
    scores = {name: _score(study, STANCE, name) for name in ("unigram", ENTAIL)}
    for count in (0, 200, TAUGHT_ON):
        found: dict[int, Prediction] = {}
        for others, held_out in split_folds(study.test, 6, seed):
            student = teacher.student(study.training, [it.post for it in others[:count]])
            posts = [it.post for it in held_out]
            found.update(zip((post.id for post in posts), answer(student, posts), strict=True))
        score = scorer.score([found[it.post.id] for it in study.test]).value
        scores[f"entail-fast, taught on {count} posts"] = score or 0
    return scores


def targets(corpus: Corpus, seed: int) -> Scores:
    parts = {"no labels": [], "the training part": corpus.part("train", "dev")}
    return {
        f"entail, from {name}": _score(
            _study(corpus, seed, training, corpus.part("test"), TARGET), TARGET, ENTAIL
        )
        for name, training in parts.items()
    }


def topics(corpus: Corpus, seed: int) -> Scores:
    examples = [_with_labelled_topics(it) for it in corpus.examples]
    study = _study(corpus, seed, examples, [], TOPIC)
    scores = {name: _score(study, TOPIC, name, CROSS_VALIDATION) for name in (PAPER[TOPIC], ENTAIL)}
    unlabelled = _study(corpus, seed, [], examples, TOPIC)
    return scores | {"entail, no labels": _score(unlabelled, TOPIC, ENTAIL)}


def topic_gain(corpus: Corpus, seed: int) -> Scores:
    scores: Scores = {}
    for labels in (100, 300):
        study = _study(corpus, seed, *random_split(corpus.examples, labels, seed), STANCE, TARGET)
        chosen = Chooser(ENTAIL).choose(replace(study, load_unlabelled=list), TARGET, None)
        assert chosen
        opinions, informed = chosen.trials[0], add_opinions(study, {TARGET: chosen})
        scorer = Scorer(study, STANCE, TEST)
        alone, voted = (_trial(it, STANCE, ENTAIL) for it in (study, informed))
        found = {
            "without them": alone.predictions(TEST),
            "the ILP alone": _ilp([opinions, alone]).after(TEST),
            "votes alone": voted.predictions(TEST),
        }
        joint = _ilp([opinions, voted])
        found["as in a run"] = (joint.after if joint.report(None).live else joint.predict)(TEST)
        own = {f"{labels} posts, {name}": scorer.score(it).value or 0 for name, it in found.items()}
        first, *_, last = own.values()
        scores |= own | {f"{labels} posts, gain": last - first}
    paper = _trial(study, STANCE, PAPER[STANCE])
    for name, it in (("alone", paper.predictions), ("and the ILP", _ilp([opinions, paper]).after)):
        scores[f"{labels} posts, {PAPER[STANCE]} {name}"] = scorer.score(it(TEST)).value or 0
    return scores


def _ilp(trials: Sequence[Trial]) -> JointInference:
    return JointInference(
        trials[-1].study, lambda basis: together([it.predictions(basis) for it in trials])
    )


def _other_subjects(corpus: Corpus, seed: int, name: str) -> float:
    """Each post is predicted from 100 labels on posts with other subjects."""
    by_subject = [
        replace(it, post=replace(it.post, group=it.post.subject.casefold()))
        for it in corpus.examples
    ]
    found: dict[int, Prediction] = {}
    for others, held_out in split_folds(by_subject, 3, seed):
        ids = {it.post.id for it in others}
        training, _ = random_split([it for it in corpus.examples if it.post.id in ids], 100, seed)
        study = _study(corpus, seed, training, held_out, STANCE)
        predictions = _trial(study, STANCE, name).predictions(TEST)
        found.update(zip((it.post.id for it in held_out), predictions, strict=True))
    scorer = Scorer(Experiment(corpus.context(seed), [], corpus.examples), STANCE, TEST)
    return scorer.score([found[it.post.id] for it in corpus.examples]).value or 0


def random_split(
    examples: Sequence[Example], size: int, seed: int
) -> tuple[list[Example], list[Example]]:
    """So many training posts at random, and the others apart from duplicates of those."""
    shuffled = [examples[i] for i in np.random.default_rng(seed).permutation(len(examples))]
    groups = {it.post.group for it in shuffled[:size]}
    return shuffled[:size], [it for it in shuffled if it.post.group not in groups]


def _study(
    corpus: Corpus, seed: int, training: Sequence[Example], test: Sequence[Example], *groups: str
) -> Experiment:
    """The test posts are also the unlabelled ones, as the rest of a project's corpus is."""
    codebook = replace(corpus.codebook, has_topics=TOPIC in groups)  # or they would be encoded too
    context = replace(corpus.context(seed), codebook=codebook)
    study = Experiment(context, training, test, lambda: [it.post for it in test])
    for group in groups:
        model, posts = Entail(group, study.context), [it.post for it in (*training, *test)]
        model.encode([post for post, yes in zip(posts, model.ready(posts), strict=True) if not yes])
    return study


def _with_labelled_topics(example: Example) -> Example:
    asked = tuple(it for it in example.post.topics if f"{TOPIC}:{it.name}" in example.consensus)
    return replace(example, post=replace(example.post, topics=asked))


def _trial(study: Experiment, group: str, name: str) -> Trial:
    return Trial(study, group, study.fitter(group, name))


def _score(study: Experiment, group: str, name: str, basis: str = TEST) -> float:
    return (
        Scorer(study, group, basis).score(_trial(study, group, name).predictions(basis)).value or 0
    )
