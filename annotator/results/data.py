"""A whole corpus as arrays: its posts, and what is known of each question on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from django.db.models import F, QuerySet

from annotator.core.arrays import ids_of, record, to_array
from annotator.core.caching import cached
from annotator.corpus.models import Import, Post
from annotator.labelling.answers import labels_version
from annotator.labelling.history import read_history
from annotator.labelling.table import NO_VALUE, AnswerTable, read_table
from annotator.learning.outside.votes import corpus_answers, ready_models, votes_on
from annotator.learning.predictions.packing import load_packs
from annotator.projects.models import Project, Question
from ml.models.outside.stacking import OutsideVotes

POST = record(id="i8", draw="f8", is_test="?", source="i8")


@dataclass(frozen=True)
class Corpus:
    """Arrays with a row for each post are in the order of `ids`."""

    ids: np.ndarray
    draws: np.ndarray  # duplicates share theirs
    is_test: np.ndarray
    has_split: bool  # a file chose some test posts
    sources: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # their imports' ids
    texts: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # `draws`, numbered
    split_ids: np.ndarray = field(default_factory=lambda: np.empty(0, int))  # with a file's split

    def __len__(self) -> int:
        return len(self.ids)

    def rows(self, post_ids: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.ids, post_ids)

    def holds(self, post_ids: np.ndarray) -> np.ndarray:
        flags = np.zeros(len(self), bool)
        flags[self.rows(post_ids[self.has(post_ids)])] = True
        return flags

    def scan(self, project: Project) -> QuerySet[Post]:
        """The posts, to be read as they are stored. By an index, SQLite takes twice as long."""
        stored = Post.objects.filter(pk__range=self.ids[[0, -1]].tolist() if len(self) else (0, 0))
        return stored.alias(owner=F("project") + 0).filter(owner=project.pk)

    def own(self, records: np.ndarray) -> np.ndarray:
        """Leave out the records of posts that were imported since the corpus was read."""
        return records[self.has(records["post"])]

    def column(self, records: np.ndarray, field: str, default: float = NO_VALUE) -> np.ndarray:
        """One field of some posts' records, with a row for each post."""
        column = np.full(len(self), default, records.dtype[field])
        column[self.rows(records["post"])] = records[field]
        return column

    def has(self, post_ids: np.ndarray) -> np.ndarray:
        """Several times as fast as `np.isin`, which does not know that `ids` is sorted."""
        return np.append(self.ids, -1)[self.rows(post_ids)] == post_ids


@dataclass(frozen=True)
class QuestionData:
    """One question's labels and predictions. A value is its place in `values`."""

    corpus: Corpus
    question: Question
    values: tuple[str, ...]
    units: np.ndarray  # of `labelling.votes.unit_record`
    predicted: np.ndarray  # of `PackedAnswers.record`
    is_whole: bool  # one run has predicted every post
    # For each unit, the weight of each value among the answers that followed no suggestion.
    unaided: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    probabilities: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))  # of `predicted`
    outside: Sequence[OutsideVotes] = ()  # each outside model's, on every post

    def asked(self) -> np.ndarray:
        """Which posts have the question. A post's topics are known once it has either answer."""
        if not self.question.traits.is_per_post:
            return np.ones(len(self.corpus), bool)
        return self.corpus.holds(self.units["post"]) | self.corpus.holds(self.predicted["post"])

    def by_best_model(self) -> "QuestionData":
        """With a slow model's probabilities where it has read, and not its student's throughout."""
        return replace(self, probabilities=self.predicted["probabilities"])

    def labels(self) -> np.ndarray:
        return self.corpus.column(self.units, "consensus")

    def predictions(self) -> np.ndarray:
        return self.corpus.column(self.predicted, "value")

    def best_answers(self) -> np.ndarray:
        labels = self.labels()
        return np.where(labels == NO_VALUE, self.predictions(), labels)


def corpus_version(project: Project) -> list[int]:
    ready = project.imports.filter(status=Import.Status.READY).exclude(kind=Import.Kind.LABELS)
    return list(ready.order_by("id").values_list("id", flat=True))


def load_corpus(project: Project) -> Corpus:
    def read() -> Corpus:
        posts = Post.objects.visible(project)
        found = to_array(posts.values_list(*POST.names or ()), POST)
        found = found[np.argsort(found["id"])]
        ids, draws, is_test, sources = (found[name].copy() for name in POST.names or ())
        split, texts = ids_of(posts.filter(split__gt=""), "id"), np.unique_inverse(draws)[1]
        return Corpus(ids, draws, is_test, bool(len(split)), sources, texts, split)

    return cached(f"corpus.{project.pk}", corpus_version(project), read)


def load_question_data(
    project: Project, corpus: Corpus, questions: Sequence[Question]
) -> list[QuestionData]:
    if not (ids := sorted(question.pk for question in questions)):
        return []

    def read() -> tuple[np.ndarray, np.ndarray]:
        table = read_table(project, ids)
        return table.units, _unaided_votes(project, table)

    units, unaided = cached(f"units.{project.pk}", (labels_version(project), ids), read)
    packs, is_labelled = load_packs(project, questions), corpus.has(units["post"])
    models, values = ready_models(project), {pk: tuple(packs[pk].values) for pk in ids}
    outside = corpus_answers(project, models, values) if models else {}
    return [
        QuestionData(
            corpus,
            question,
            tuple(pack.values),
            units.compress(is_own),
            pack.answers.compress(is_predicted),
            pack.is_whole,
            unaided[is_own, : len(pack.values)],
            pack.one_model_probabilities.compress(is_predicted, axis=0),
            votes_on(outside[question.pk], models, corpus.ids) if models else (),
        )
        for question in questions
        for pack, is_own in [(packs[question.pk], is_labelled & (units["question"] == question.pk))]
        for is_predicted in [corpus.has(pack.answers["post"])]
    ]


def votes(
    units: np.ndarray, counts: np.ndarray, is_decided: np.ndarray | bool = True
) -> np.ndarray:
    """The adjudicator's answer where `is_decided`, else people's `counts`, else the imported.

    A weighted consensus takes the place of the counts, if it rests on those same answers.
    """
    weights = counts.astype(float)
    for name, applies in (
        ("imported", ~weights.any(axis=1)),
        ("weighted", (counts == units["counts"]).all(axis=1)),
        ("adjudicated", is_decided),
    ):
        stands = applies & (units[name] != NO_VALUE)
        weights[stands] = np.eye(weights.shape[1])[units[name][stands]]
    return weights


def _unaided_votes(project: Project, table: AnswerTable) -> np.ndarray:
    """A suggestion sways people towards the model, and would hide its errors."""
    units, standing, annotations = table.units, table.standing, read_history(project).annotations
    shown = annotations.compress(annotations["suggested"])
    is_swayed = np.isin(
        units["post"][standing["unit"]] << 32 | standing["annotator"],
        shown["post"] << 32 | shown["annotator"],
    )
    values = np.where(is_swayed, standing["independent"], standing["value"])
    counts = np.zeros_like(units["counts"])
    np.add.at(counts, (standing["unit"][values != NO_VALUE], values[values != NO_VALUE]), 1)
    return votes(units, counts, (counts.sum(axis=1) > 0) | (units["counts"].sum(axis=1) == 0))
