"""A study as a replication package holds it: the evidence on each question, in one table.

The table has no annotator's own answers and no model, only what the estimator was given.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ml.analyses.evidence import Design, Evidence
from ml.analyses.plans import Pace
from ml.analyses.shares import on_topic
from ml.answers import Answers
from ml.codebook import Codebook
from ml.columns.cells import Column, distinct
from ml.posts import AUTHOR, THREAD, Posts
from ml.predictions import Predictions
from ml.questions import STANCE, TOPIC, question_key
from ml.records import GIVEN
from ml.study import Study

if TYPE_CHECKING:
    from ml.requests import Scope

COLUMN = "column: "


def evidence_columns(evidence: Evidence) -> Iterator[tuple[str, np.ndarray]]:
    """A number for each post, or NaN."""
    data, key, design = evidence.observations, evidence.question.key, evidence.design

    def spread(numbers: np.ndarray) -> np.ndarray:
        column = np.full(len(design.chances), np.nan)
        column[evidence.rows] = numbers
        return column

    yield f"chance: {key}", spread(data.chances)
    yield f"chance of a probability: {key}", spread(data.prediction_chances)
    yield f"skipped: {key}", spread(1.0 * data.is_skipped)
    yield f"chance of a draw: {key}", spread(data.drawn_chances)
    yield f"drawn alone: {key}", 1.0 * design.is_alone
    yield f"labelled: {key}", 1.0 * design.is_labelled
    for name, table in (("answer", data.answers), ("probability", data.predictions)):
        for value, numbers in zip(evidence.values, table.T, strict=True):
            yield f"{name}: {key}={value}", spread(numbers)


@dataclass(frozen=True, eq=False, kw_only=True)
class Published(Study):
    table: Mapping[str, Sequence[str]]
    # Figures are only of the posts with this key topic, and on this side.
    topic: str = ""
    side: str = ""

    def evidence(self, key: str, scope: "Scope | None" = None) -> Evidence:
        evidence = super().evidence(key, scope)
        if scope and self.topic:
            topic = self.find_question(question_key(TOPIC, self.topic))
            evidence = on_topic(self, evidence, topic.key)
        if scope and self.side:
            side = self.find_question(STANCE).find_value(self.side)
            evidence = self.among(evidence, STANCE, [side])
        return evidence

    def is_asked(self, key: str) -> np.ndarray:
        return self.posts.holds(self.evidence(key).rows)

    @cached_property
    def sizes(self) -> np.ndarray | None:
        return _numbers(self.table, ["size"])[:, 0] if "size" in self.table else None

    def gather(self, key: str) -> Evidence:
        question, table = self.codebook.describe(key), self.table
        names = "chance", "chance of a probability", "chance of a draw", "skipped", "drawn alone"
        chances, phase, drawn, skipped, alone, labelled = _numbers(
            table, (f"{it}: {key}" for it in (*names, "labelled"))
        ).T
        rows = np.flatnonzero(~np.isnan(chances))
        answers, probabilities = (
            _numbers(table, (f"{name}: {key}={it}" for it in question.values))[rows]
            for name in ("answer", "probability")
        )
        clusters = _numbers(table, (it for it in table if it.startswith("cluster: ")))
        ones, first_phase = np.ones(len(chances)), None if (phase[rows] == 1).all() else phase
        return Evidence(
            question,
            rows,
            self.posts.texts[rows],
            probabilities,
            answers,
            ~np.isnan(answers[:, 0]),
            skipped[rows] > 0,
            may_assist=True,
            has_every_post=self.predictions(key).is_whole or not question.traits.is_per_post,
            design=Design(
                chances=np.nan_to_num(chances),
                strata=0 * ones,
                weights=ones,
                clusters=clusters,
                drawn_chances=np.nan_to_num(drawn),
                is_alone=alone > 0,
                is_labelled=labelled > 0,
                is_finite=False,
                first_phase=first_phase,
            ),
            gates=[(self.evidence(gate), values) for gate, values in question.gate.items()],
        )


def in_order(column: str, order: str) -> str:
    """The name of a column of unclear dates, as they read in one order."""
    return f"{order} first: {column}"


def open_published(
    about: Mapping[str, Any], table: Mapping[str, Sequence[str]], order: str = ""
) -> Published:
    """`about` has the codebook and the topics, and `table` each column of the posts' file."""
    texts = _numbers(table, ["text number"])[:, 0]
    cells = {it.removeprefix(COLUMN): table[it] for it in table if it.startswith(COLUMN)}
    cells = {name: table.get(in_order(name, order), own) for name, own in cells.items()}
    if f"cluster: {AUTHOR}" in table:
        cells.setdefault(AUTHOR, table[f"cluster: {AUTHOR}"])
    unknown = Predictions.of(np.empty(0, int), np.empty((0, 1)))
    nothing, threads = np.zeros(len(texts), bool), table.get(f"cluster: {THREAD}")
    posts = Posts(
        *(np.arange(len(texts)), texts, nothing, nothing, nothing),
        column_names=list(cells),
        read_column=lambda name: Column(name, *distinct(cells[name]), name in about["dated"]),
        read_threads=(lambda: np.array(threads, int)) if threads else None,
    )
    return Published(
        posts,
        Answers(Codebook.from_json(about["codebook"]), np.empty(0, GIVEN), {}, {}),
        read_predictions=lambda keys: {
            key: replace(unknown, is_whole=key in about["predicted"]) for key in keys
        },
        read_sample=_withheld,
        read_topics=lambda: about["topics"],
        read_pace=lambda: Pace(**about["pace"]),
        table=table,
    )


def _numbers(table: Mapping[str, Sequence[str]], names: Iterable[str]) -> np.ndarray:
    columns = [[float(cell or "nan") for cell in table[name]] for name in names]
    return np.array(columns).reshape(len(columns), len(table["text number"])).T


def _withheld(*_: object) -> NoReturn:
    raise LookupError("A replication package has only the evidence that these were joined into.")
