"""Reading a data frame by the rules of the file that it stands for."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd

from annotator.corpus import split
from annotator.corpus.threads import Placement, ThreadPost, place_posts
from annotator.files.imports.mapping import ANNOTATOR, ID, LABELS, POSTS, FileMapping
from annotator.files.imports.matching.entries import Entries, FileEntry
from annotator.files.imports.matching.predictions import prediction_entries
from annotator.files.imports.reading.files import open_table
from annotator.files.imports.reading.table import FileTable
from annotator.files.layout import fold
from ml.codebook import Codebook
from ml.columns.cells import Column
from ml.columns.uses import OWN_FIELDS
from ml.posts import Posts, find_threads
from ml.refusal import Refusal

_AS_WRITTEN = FileMapping(encoding="utf-8", separator=",", header_row=1)
FIRST_ROW = 2  # as a spreadsheet counts, below the header
LONE_ANNOTATOR = "you"


def with_ids(frame: pd.DataFrame) -> pd.DataFrame:
    """An index that is called `id` is that column."""
    if not isinstance(frame, pd.DataFrame):
        raise Refusal(f"Give a pandas data frame, not a {type(frame).__name__}.")
    is_index = fold(str(frame.index.name)) == ID and frame.index.name not in frame
    return frame.reset_index() if is_index else frame


def read_posts(frame: pd.DataFrame, codebook: Codebook) -> list[FileEntry]:
    with _table(frame) as table:
        return _checked(Entries(table, POSTS, codebook, _AS_WRITTEN))


def read_labels(frame: pd.DataFrame, codebook: Codebook) -> list[FileEntry]:
    with _table(frame) as table:
        entries = Entries(table, LABELS, codebook, _AS_WRITTEN)
        if entries.has_annotators:
            return _checked(entries)
    return read_labels(frame.assign(**{ANNOTATOR: LONE_ANNOTATOR}), codebook)


def read_predictions(frame: pd.DataFrame, codebook: Codebook) -> list[FileEntry]:
    with _table(frame) as table:
        return _checked(prediction_entries(table, codebook, _AS_WRITTEN))


def place(entries: Sequence[FileEntry], test_share: float) -> list[Placement]:
    """Each post's copies, thread and side of the test split, as an import would set them."""
    posts = []
    for row, it in enumerate(entries):
        group = split.text_group(it.text)
        is_test = it.split == "test" if it.split else split.is_test(group, test_share)
        own = Placement(group, "", is_test)
        posts.append(ThreadPost(row, it.id, it.parent_id, it.subject, own, bool(it.split)))
    if not any(it.parent_id or it.subject for it in entries):
        return [post.placement for post in posts]
    return [placement for _, placement in sorted(place_posts(posts))]


def as_posts(entries: Sequence[FileEntry], placements: Sequence[Placement]) -> Posts:
    """A post's id is its row."""
    names = [name for it in entries for name in it.extra]
    names += [name for name in OWN_FIELDS if any(getattr(it, name) for it in entries)]

    def read_column(name: str) -> Column:
        is_own = name in OWN_FIELDS
        return Column.of(
            name, [it.extra.get(name, getattr(it, name) if is_own else "") for it in entries]
        )

    def read_threads() -> np.ndarray:
        links = [it.id for it in entries], [it.parent_id for it in entries]
        return find_threads(*links, [it.thread or "" for it in placements])

    return Posts(
        ids=np.arange(len(entries)),
        lots=np.array([split.draw(it.group) for it in placements]),
        is_test=np.array([it.is_test for it in placements], bool),
        is_split=np.array([bool(it.split) for it in entries], bool),
        sources=np.zeros(len(entries), int),
        column_names=list(dict.fromkeys(names)),
        read_column=read_column,
        read_threads=read_threads if any(it.parent_id for it in entries) else None,
    )


@contextmanager
def _table(frame: pd.DataFrame) -> Iterator[FileTable]:
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder) / "frame.csv", index=False, lineterminator="\r\n")
        with open_table(path, path.name, _AS_WRITTEN.options()) as table:
            yield table


def _checked(entries: Entries) -> list[FileEntry]:
    found = list(entries)
    entries.faults.check()
    return found
