"""What a notebook calls: data frames in, and data frames out."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from annotator.core.requests import lists_of, read_flags
from annotator.corpus.split import text_group
from annotator.files.imports.matching.entries import FileEntry
from ml import requests, study
from ml.aiming import FEWEST_LABELS, Wish, next_aim, usual_times
from ml.data import ParsedPost
from ml.refusal import Refusal
from ml.runs.report import Report
from ml.scheme_file import check_scheme, read_scheme
from stanceloop import frames
from stanceloop.tables import Located, Tables

Asked = TypeVar("Asked", bound=requests.Request)


class Study:
    """Posts with their labels and predictions. It gives the same figures as a project in the app.

    `posts` has the columns of a posts file, and `scheme` is a scheme file's path or its keys.
    """

    def __init__(self, posts: pd.DataFrame, scheme: Mapping[str, Any] | str | PathLike) -> None:
        if isinstance(scheme, Mapping):
            self._scheme = check_scheme({"title": "A study", **scheme})
        else:
            self._scheme = read_scheme(Path(scheme).read_bytes())
        self._frame, codebook = frames.with_ids(posts), self._scheme.codebook()
        entries = frames.read_posts(self._frame, codebook)
        first: dict[str, FileEntry] = {}
        for entry in entries:
            if first.setdefault(entry.id, entry).text != entry.text:
                raise Refusal(f"Two different posts have the id “{entry.id}”.")
        self._entries = list(first.values())
        self._rows = {key: row for row, key in enumerate(first)}
        self._placements = frames.place(self._entries, self._scheme.test_share)
        corpus = frames.as_posts(self._entries, self._placements)
        # Unequal chances last only as long as this object, so a scheme has to ask for them.
        may_aim = bool(self._scheme.focus or self._scheme.focus_by)
        self._tables = Tables(codebook, corpus, self._scheme.consensus == "weighted", may_aim)
        self._tables.add_labels(self._locate(entries), is_random=False)

    def draw(self, n: int) -> pd.DataFrame:
        """The next `n` posts to label, by lot. Until they have labels, it gives the same ones."""
        tables = self._tables
        if tables.may_aim and tables.is_labelled.sum() >= FEWEST_LABELS:
            lengths, focus = np.array([len(it.text) for it in self._entries]), tables.codebook.focus
            wish = Wish(focus.key if focus else "", self._scheme.focus_by, usual_times(lengths))
            tables.draws.aim = next_aim(self._study, wish)
        rows = tables.draws.take(n, tables.is_labelled)
        self._changed()
        drawn = self._frame.iloc[[self._entries[row].row - frames.FIRST_ROW for row in rows]]
        if any(str(name).casefold() == "id" for name in drawn):
            return drawn.copy()
        return drawn.assign(id=[self._entries[row].id for row in rows])

    def add_labels(self, labels: pd.DataFrame, random: bool = False) -> None:
        """`random` states that these posts are a simple random sample of the study's."""
        entries = frames.read_labels(frames.with_ids(labels), self._tables.codebook)
        self._tables.add_labels(self._locate(entries), random)
        self._changed()

    def add_predictions(self, predictions: pd.DataFrame, name: str = "outside") -> None:
        """Another model's answers, in place of any that have this name. They are never labels."""
        entries = frames.read_predictions(frames.with_ids(predictions), self._tables.codebook)
        self._tables.set_outside(name, self._locate(entries, with_copies=True))
        self._changed()

    def train(self, model: str = "", encode_all: bool = False) -> Report:
        """Train our own models, or the one named, and predict every post."""
        from stanceloop import training  # it loads the models' libraries

        context = training.build_context(self._scheme, self._entries)
        report, self._tables.predictions = training.train(
            self._tables.posts, self._parsed, self._study.answers, context, model, encode_all
        )
        self._changed()
        return report

    def shares(self, by: str | Sequence[str] | None = None, **options: Any) -> pd.DataFrame:
        asked = _read(requests.SharesRequest, by=by, **options)
        columns = asked.by
        rows = [
            (
                *row.group,
                row.question,
                value,
                it.share,
                it.low,
                it.high,
                it.n,
                it.basis.name.lower(),
            )
            for row in self._study.shares(asked).rows
            for value, it in row.values.items()
        ]
        names = [*columns, "question", "value", "share", "low", "high", "n", "basis"]
        return pd.DataFrame(rows, columns=names).astype(dict.fromkeys(names[-5:-2], float))

    def compare(
        self, question: str, value: str, by: str | Sequence[str], *groups: str, **options: Any
    ) -> pd.DataFrame:
        """Each pair of the groups that follow the column, or of all that have enough labels."""
        column, *named = [by] if isinstance(by, str) else by
        options = {"groups": [*named, *groups]} | options
        options["groups"] = list(map(str, options["groups"]))
        asked = _read(requests.CompareRequest, question=question, value=value, by=column, **options)
        return pd.DataFrame([it.document() for it in self._study.compare(asked).pairs])

    def trend(self, question: str, value: str, over: str, **options: Any) -> pd.DataFrame:
        asked = _read(requests.TrendRequest, question=question, value=value, over=over, **options)
        return pd.DataFrame([self._study.trend(asked).document()])

    def regress(
        self, question: str, value: str, on: str | Sequence[str], **options: Any
    ) -> pd.DataFrame:
        asked = _read(requests.RegressRequest, question=question, value=value, on=on, **options)
        return _by_key(self._study.regress(asked).document(), "term")

    def effect(self, column: str, of: Sequence[str] = (), **options: Any) -> pd.DataFrame:
        """A column explained by an answer, as in `of=("stance", "for")`."""
        outcome = dict(zip(("question", "value"), of, strict=False))
        asked = _read(requests.EffectRequest, column=column, **outcome | options)
        return _by_key(self._study.effect(asked).document(), "term")

    def plan(self, margin: float | None = None, **options: Any) -> pd.DataFrame:
        asked = _read(requests.PlanRequest, margin=margin, **options)
        return _by_key(self._study.plan(asked).document(), "question")

    def agreement(self) -> pd.DataFrame:
        """Between the annotators of the labels, for each group of questions."""
        names = ("n", "observed", "cohen", "fleiss", "alpha")
        found = self._study.agreement().document()
        return _by_key(
            {key: {it: own[it] for it in names} for key, own in found.items()}, "question"
        )

    @cached_property
    def _study(self) -> study.Study:
        return self._tables.study()

    @cached_property
    def _parsed(self) -> list[ParsedPost]:
        from stanceloop import training

        return training.parse_posts(self._entries, self._placements, self._scheme)

    @cached_property
    def _rows_by_text(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row, entry in enumerate(self._entries):
            rows.setdefault(text_group(entry.text), []).append(row)
        return rows

    def _changed(self) -> None:
        vars(self).pop("_study", None)

    def _locate(self, entries: Sequence[FileEntry], with_copies: bool = False) -> Located:
        """A row finds its post by its id, or else by its text."""
        located = []
        for entry in entries:
            if entry.id in self._rows:
                located.append((self._rows[entry.id], entry))
            elif rows := entry.text and self._rows_by_text.get(text_group(entry.text)):
                located += [(row, entry) for row in rows[: None if with_copies else 1]]
            else:
                raise Refusal(f"No post has the id “{entry.id}”. Nothing was added.")
        return located


def _read(model: type[Asked], **options: Any) -> Asked:
    for name in options.keys() - model.model_fields.keys():
        raise Refusal(f"There is no option “{name}”. Use {', '.join(model.model_fields)}.")
    for name in lists_of(model) & options.keys():
        if isinstance(given := options[name], Mapping):
            options[name] = [f"{key}={value}" for key, value in given.items()]
        elif isinstance(given, str):
            options[name] = [given]
    return read_flags(model, options)


def _by_key(document: Mapping[str, Any], name: str) -> pd.DataFrame:
    return pd.DataFrame([{name: key, **row} for key, row in document.items()])
