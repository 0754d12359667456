"""Our TF-IDF and ridge regression against scikit-learn's, in seconds of CPU time."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_union

from benchmarks.corpora import load_corpus
from ml.models.linear.words import MAX_TERMS, WORD, TfIdf
from ml.models.multilabel.ridge import BLOCK, PENALTY, LeaveOneOutRidge
from ml.runs.folds import FOLDS

CORPORA = ("abortion", "guns", "atheism")
POSTS = 600


def their_tfidf(texts: Sequence[str]) -> None:
    shared = {"max_features": MAX_TERMS, "sublinear_tf": True, "dtype": np.float32}
    make_union(
        TfidfVectorizer(token_pattern=WORD.pattern, ngram_range=(1, 2), **shared),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), **shared),
    ).fit_transform(texts)


def seconds(fit: Callable[[], object], times: int = 1) -> float:
    start = time.process_time()
    for _ in range(times):
        fit()
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of corpora")
    folder = parser.parse_args().data
    corpora = (load_corpus(folder, name, parsed=False) for name in CORPORA)
    texts = [example.post.text for corpus in corpora for example in corpus.examples][:BLOCK]
    some = texts[:POSTS]
    ours = seconds(lambda: TfIdf.fit(some).rows(some), FOLDS + 1)
    theirs = seconds(lambda: their_tfidf(some), FOLDS + 1)
    print(f"A run's TF-IDF of {POSTS} posts: ours {ours:.1f}, scikit-learn's {theirs:.1f}")
    rows = TfIdf.fit(texts).rows(texts)
    targets = np.random.default_rng(0).normal(size=(len(texts), 40)).astype(np.float32)
    ours = seconds(lambda: LeaveOneOutRidge.fit(rows, targets))
    theirs = seconds(lambda: RidgeCV([PENALTY], store_cv_results=True).fit(rows, targets))
    print(f"One ridge fit on {len(texts)} posts: ours {ours:.1f}, scikit-learn's {theirs:.1f}")


if __name__ == "__main__":
    main()
