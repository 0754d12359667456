"""The posts of a large corpus that the slow model has not read: what else could answer them."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.corpora import Corpus, load_corpus
from benchmarks.quality import Bench
from benchmarks.quality.debate import Scores, random_split
from benchmarks.quality.languages import LABELS, answers, macro_f1, sampled
from benchmarks.tables import Table, percent
from ml.models.entail.hypotheses import entailed_groups
from ml.models.entail.model import Entail, EntailFast
from ml.models.linear.heads import Case
from ml.models.linear.ridge import Blocks
from ml.models.registry import MOST_TAUGHT, TAUGHT_ON
from ml.readers.sentence_encoder import SentenceEncoder

CORPORA = ("march", "refugees")
SAMPLES = {"march": 3600, "refugees": 4500}
DOUBTED_SHARES = (0.04, 0.2)


class FastWithVectors(EntailFast):
    def features(self, cases: Sequence[Case]) -> tuple[Blocks, np.ndarray]:
        vectors = SentenceEncoder(self.context.encoders).vectors([it.post.text for it in cases])
        return {"sentence": vectors.reshape(len(cases), -1)}, super().features(cases)[1]


def tables(bench: Bench, names: Sequence[str]) -> Iterator[Table]:
    columns = []
    for name in names:
        corpus = sampled(load_corpus(bench.data, name, parsed=False), SAMPLES[name])
        columns.append(
            [bench.remember(f"{name} rest {it}", scores, corpus, it) for it in bench.seeds]
        )
    rows = [
        [row, *(percent([split[row] for split in splits]) for splits in columns)]
        for row in columns[0][0]
    ]
    yield Table("Posts that taught no model (macro-F1)", ["", *names], rows)


def scores(corpus: Corpus, seed: int) -> Scores:
    [group] = entailed_groups(corpus.codebook)
    context = corpus.context(seed)
    labels = LABELS.get(corpus.name, 100)
    training, others = random_split(corpus.examples, labels, seed)
    teaching, test = [it.post for it in others[:MOST_TAUGHT]], others[MOST_TAUGHT:]
    slow = Entail(group, context)
    slow.encode([it.post for it in corpus.examples])
    slow.survey(teaching[:TAUGHT_ON])
    slow.fit(training)
    fast, with_vectors = slow.student(training, teaching), FastWithVectors(group, context)
    taught = zip(teaching, slow.predict(teaching), strict=True)
    with_vectors.learn([*map(slow.labels, training), *taught])
    found = {"entail": answers(slow, test), "entail-fast": answers(fast, test)}
    found["with the sentence encoder's vectors"] = answers(with_vectors, test)
    given = zip(fast.predict([it.post for it in test]), found["entail-fast"], strict=True)
    ranks = np.argsort([row[group][fast.values.index(value)] for row, value in given]).argsort()
    for share in DOUBTED_SHARES:
        mixed = np.where(ranks < share * len(test), found["entail"], found["entail-fast"])
        found[f"with entail on the {share:.0%} that it doubts most"] = list(mixed)
    return {name: macro_f1(test, group, own) for name, own in found.items()}
