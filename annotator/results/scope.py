"""What a figure is about: posts or authors, with which weights, and of which population."""

from dataclasses import dataclass

import numpy as np

from annotator.core.arrays import record, to_array
from annotator.core.caching import cached
from annotator.projects.models import Project
from annotator.results.columns import column_names, find_column, read_column
from annotator.results.data import Corpus, corpus_version
from ml.columns.numbers import read_numbers
from ml.estimates.sampling import author_weights, thread_roots
from ml.refusal import Refusal

UNITS = POST, AUTHOR = "post", "author"
POPULATIONS = KIND, CORPUS = "kind", "corpus"
_REPLY = record(post="i8", key="O", parent="O", thread="O")


@dataclass(frozen=True)
class Scope:
    unit: str = POST
    weight: str = ""  # a column
    population: str = KIND  # more posts of this kind, or exactly this corpus

    @property
    def noun(self) -> str:
        return f"{self.unit}s" + f", weighted by {self.weight}," * bool(self.weight)


DEFAULT_SCOPE = Scope()


def load_clusters(project: Project, corpus: Corpus) -> dict[str, np.ndarray]:
    """Each post's author and its thread, as numbers, where the posts have them."""

    def read() -> dict[str, np.ndarray]:
        clusters = {}
        if AUTHOR in column_names(project):
            column = read_column(project, corpus, AUTHOR)
            is_named = np.array(list(map(bool, column.cells)))[column.of_post]
            clusters[AUTHOR] = np.where(is_named, column.of_post, -1 - np.arange(len(corpus)))
        if project.posts.filter(parent_key__gt="").exists():
            clusters["thread"] = _threads(project, corpus)
        return clusters

    return cached(f"clusters.{project.pk}", (len(corpus), corpus_version(project)), read)


def load_weights(project: Project, corpus: Corpus, scope: Scope) -> np.ndarray:
    weights = np.ones(len(corpus))
    if scope.unit == AUTHOR:
        if (authors := load_clusters(project, corpus).get(AUTHOR)) is None:
            raise Refusal("Shares of authors need an “author” column in the posts' file.")
        weights *= author_weights(authors)
    if scope.weight:
        column = read_column(project, corpus, name := find_column(project, scope.weight))
        if (numbers := read_numbers(column.cells)) is None:
            raise Refusal(f"The column “{name}” holds more than numbers, so it cannot weigh posts.")
        if lacking := int(np.sum(~(numbers[column.of_post] >= 0))):
            raise Refusal(
                f"In the column “{name}”, {lacking:,} of the posts have no weight or a negative "
                "one. Give 0 to a post that should not count."
            )
        weights *= numbers[column.of_post]
    return weights


def _threads(project: Project, corpus: Corpus) -> np.ndarray:
    posts = corpus.own(
        to_array(corpus.scan(project).values_list("id", "key", "parent_key", "thread"), _REPLY)
    )
    posts = posts[np.argsort(posts["post"])]
    rows = {key: row for row, key in enumerate(posts["key"])}
    # Replies to one missing post still share a thread: the first of them stands in for it.
    links = ((thread,) if thread else key for thread, key in posts[["thread", "parent"]].tolist())
    parents = [rows.setdefault(link, row) if link else row for row, link in enumerate(links)]
    return thread_roots(np.array(parents))
