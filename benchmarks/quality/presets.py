"""The entailment models of `quick`, `balanced` and `best`, on the same splits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchmarks.corpora import Corpus, load_corpus
from benchmarks.quality import Bench
from benchmarks.quality.debate import DEBATES, random_split
from benchmarks.tables import Table, percent
from ml.models.entail import ENTAIL
from ml.models.entail.model import Entail
from ml.questions import STANCE
from ml.readers.presets import PRESETS, pick_encoders
from ml.runs.evaluation import Scorer
from ml.runs.report import TEST
from ml.runs.trials import Experiment, Trial

CORPORA = DEBATES
LABELS = 100


def tables(bench: Bench, names: Sequence[str]) -> Iterator[Table]:
    corpora = [load_corpus(bench.data, name, parsed=False) for name in names]

    def cell(corpus: Corpus, preset: str) -> str:
        key = f"{corpus.name} {preset}"
        return percent(
            [bench.remember(f"{key} {it}", score, corpus, preset, it) for it in bench.seeds]
        )

    rows = [[preset, *(cell(corpus, preset) for corpus in corpora)] for preset in PRESETS]
    yield Table(f"Stance from {LABELS} labels (macro-F1)", ["", *names], rows)


def score(corpus: Corpus, preset: str, seed: int) -> float:
    examples, context = corpus.examples, corpus.context(seed)
    name = pick_encoders(preset, context.codebook.language).entailment
    context = replace(
        context,
        codebook=replace(corpus.codebook, has_topics=False),
        encoders=replace(context.encoders, entailment=name),
    )
    Entail(STANCE, context).encode([it.post for it in examples])
    training, test = random_split(examples, LABELS, seed)
    study = Experiment(context, training, test, lambda: [it.post for it in test])
    trial = Trial(study, STANCE, study.fitter(STANCE, ENTAIL))
    return Scorer(study, STANCE, TEST).score(trial.predictions(TEST)).value or 0
