"""`entail` outside English, with sentence vectors and without, beside `characters`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sklearn.metrics import f1_score

from benchmarks.corpora import Corpus, load_corpus
from benchmarks.quality import Bench
from benchmarks.quality.debate import Scores, random_split
from benchmarks.tables import Table, percent
from ml.data import Example
from ml.models.base import Model
from ml.models.entail.hypotheses import entailed_groups
from ml.models.entail.model import Entail
from ml.models.registry import TAUGHT_ON, model_class

CORPORA = ("coal-en", "coal-de", "vaccine", "catalonia", "refugees")
SAMPLES = {"catalonia": 1200, "refugees": 4500}  # random posts of the larger corpora
LABELS = {"refugees": 300}  # or else 100, of which only three would be about refugees


class EntailAlone(Entail):
    sentences = None


def tables(bench: Bench, names: Sequence[str]) -> Iterator[Table]:
    rows, systems = [], list[str]()
    for name in names:
        corpus = sampled(load_corpus(bench.data, name, parsed=False), SAMPLES.get(name))
        splits = [bench.remember(f"{name} language {it}", scores, corpus, it) for it in bench.seeds]
        systems = list(splits[0])
        rows.append([name, *(percent([split[it] for split in splits]) for it in systems)])
    yield Table("Other languages (macro-F1)", ["", *systems], rows)


def scores(corpus: Corpus, seed: int) -> Scores:
    [group], context = entailed_groups(corpus.codebook), corpus.context(seed)
    training, test = random_split(corpus.examples, LABELS.get(corpus.name, 100), seed)
    models = {
        "characters": model_class("characters")(group, context),
        "entail without vectors": EntailAlone(group, context),
        "entail": Entail(group, context),
    }
    for model in models.values():
        model.encode([it.post for it in corpus.examples])
        model.survey([it.post for it in test[:TAUGHT_ON]])
        model.fit(training)
    return {
        name: macro_f1(test, model.group, answers(model, test)) for name, model in models.items()
    }


def sampled(corpus: Corpus, size: int | None) -> Corpus:
    """The same random posts for every seed, so that they are read only once."""
    examples = random_split(corpus.examples, size, 0)[0] if size else corpus.examples
    return replace(corpus, examples=examples, codebook=replace(corpus.codebook, has_topics=False))


def answers(model: Model, examples: Sequence[Example]) -> list[str]:
    posts = [it.post for it in examples]
    return [it[model.group] for it in model.decide(posts, model.predict(posts))]


def macro_f1(examples: Sequence[Example], question: str, given: Sequence[str]) -> float:
    return float(f1_score([it.consensus[question] for it in examples], given, average="macro"))
