"""A study's posts as arrays: their lots, their copies and the columns that came with them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ml.columns.authors import AUTHOR as AUTHOR
from ml.columns.authors import author_columns
from ml.columns.cells import Column, distinct
from ml.columns.missing import is_nobody
from ml.columns.numbers import other_text, read_numbers
from ml.memo import Memo
from ml.records import NO_VALUE, distinct_places
from ml.refusal import Refusal

THREAD, TEXT = "thread", "text"


@dataclass(frozen=True, eq=False)
class Posts:
    """Each array has a row for each post, in the order of `ids`.

    A large corpus has too many cells to hold, so a column is read when it is first needed.
    """

    ids: np.ndarray
    lots: np.ndarray  # each text's place in the random order, from 0 to 1; copies share theirs
    is_test: np.ndarray
    is_split: np.ndarray  # its file said whether it is a test post
    sources: np.ndarray  # the id of its import
    column_names: Sequence[str]
    read_column: Callable[[str], Column]
    read_threads: Callable[[], np.ndarray] | None  # None if no post is a reply
    memo: Memo = field(default_factory=Memo)
    known_clusters: dict[str, np.ndarray] | None = None  # `clusters`, if they were stored

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, ...]:
        return distinct_places(self.lots)

    @property
    def texts(self) -> np.ndarray:
        """A number that copies share: their place among the distinct texts."""
        return self._distinct[1]

    @property
    def originals(self) -> np.ndarray:
        """For each text, the row of its first post."""
        return self._distinct[0]

    @property
    def copies(self) -> np.ndarray:
        """For each text, the number of its posts."""
        return self._distinct[2]

    @property
    def has_split(self) -> bool:
        return bool(self.is_split.any())

    def rows(self, post_ids: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.ids, post_ids)

    def has(self, post_ids: np.ndarray) -> np.ndarray:
        """Several times as fast as `np.isin`, which does not know that `ids` is sorted."""
        return np.append(self.ids, -1)[self.rows(post_ids)] == post_ids

    def holds(self, post_ids: np.ndarray) -> np.ndarray:
        """A flag for each post, set on those with these ids."""
        flags = np.zeros(len(self), bool)
        flags[self.rows(post_ids[self.has(post_ids)])] = True
        return flags

    def spread(
        self, post_ids: np.ndarray, cells: np.ndarray, empty: float = NO_VALUE
    ) -> np.ndarray:
        """Some posts' cells, with a row for each post. Posts that came later are left out."""
        table, is_known = (
            np.full((len(self), *cells.shape[1:]), empty, cells.dtype),
            self.has(post_ids),
        )
        table[self.rows(post_ids[is_known])] = cells[is_known]
        return table

    def any_copy(self, flags: np.ndarray) -> np.ndarray:
        """For each text, whether one of its posts is flagged."""
        texts = np.zeros(len(self.copies), bool)
        texts[self.texts[flags]] = True
        return texts

    def with_copies(self, flags: np.ndarray) -> np.ndarray:
        return self.any_copy(flags)[self.texts]

    def column(self, name: str) -> Column:
        """By its name, in any letter case. The author also answers to its usual names in files."""
        names = sorted(self.column_names, key=name.__ne__)
        if (found := next((it for it in names if it.casefold() == name.casefold()), None)) is None:
            if AUTHOR in names and author_columns([name]):
                return self.column(AUTHOR)
            known = f"The columns are: {', '.join(names)}." if names else "They have none."
            raise Refusal(f"The posts have no column called “{name}”. {known}")
        return self.memo(("column", found), lambda: self.read_column(found))

    @cached_property
    def clusters(self) -> dict[str, np.ndarray]:
        """Each post's author and its thread, as numbers, where the posts have them."""
        if self.known_clusters is not None:
            return {name: it.astype(int) for name, it in self.known_clusters.items()}
        clusters = {}
        if AUTHOR in self.column_names:
            column = self.column(AUTHOR)
            is_named = np.array(list(map(bool, column.cells)))[column.of_post]
            _, person = distinct([cell.casefold() for cell in column.cells])
            clusters[AUTHOR] = np.where(is_named, person[column.of_post], -1 - np.arange(len(self)))
        if self.read_threads:
            clusters[THREAD] = self.read_threads()
        return clusters

    def units(self, post_ids: np.ndarray) -> np.ndarray:
        """What a bootstrap resamples: for each of these posts, itself and its clusters."""
        rows = self.rows(post_ids)
        return np.column_stack([rows, *(it[rows] for it in self.clusters.values())])

    def weights(self, unit: str, weight: str) -> np.ndarray:
        """What each post counts for, given what counts once and a column of weights."""
        weights = np.ones(len(self))
        if unit == AUTHOR:
            if (authors := self.clusters.get(AUTHOR)) is None:
                raise Refusal("Shares of authors need an “author” column in the posts' file.")
            weights = counting_once(authors)
        elif unit == TEXT:
            weights /= self.copies[self.texts]
        if weight:
            weights *= _read_weights(self.column(weight))
        return weights


def counting_once(ids: np.ndarray) -> np.ndarray:
    """One over the number of posts that share each post's id, such as its author's."""
    _, places, counts = np.unique(ids, return_inverse=True, return_counts=True)
    return 1 / counts[places]


def _read_weights(column: Column) -> np.ndarray:
    name = column.name
    if (numbers := read_numbers(column.cells)) is None:
        others = other_text(column.cells)
        held = f"more than numbers, such as “{others[0][:60]}”" if others else "no numbers"
        raise Refusal(f"The column “{name}” holds {held}, so it cannot weigh posts.")
    if lacking := int(np.sum(~(numbers[column.of_post] >= 0))):
        raise Refusal(
            f"In the column “{name}”, {lacking:,} of the posts have no weight or a negative "
            "one. Give 0 to a post that should not count."
        )
    return numbers[column.of_post]


def find_threads(keys: Sequence[str], parents: Sequence[str], known: Sequence[str]) -> np.ndarray:
    """Each post's thread as a number, from its parent's key, or from a thread that is `known`."""
    # An earlier release took NA for a parent's id, and joined all such posts in one thread.
    if absent := {it for it in set(parents) if it and is_nobody(it)}:
        joined = {thread for thread, it in zip(known, parents, strict=True) if it in absent}
        known = ["" if it in joined else it for it in known]
        parents = ["" if it in absent else it for it in parents]
    rows: dict[object, int] = {key: row for row, key in enumerate(keys)}
    # Replies to one missing post still share a thread: the first of them stands in for it.
    links = ((thread,) if thread else key for thread, key in zip(known, parents, strict=True))
    roots = np.array(
        [rows.setdefault(link, row) if link else row for row, link in enumerate(links)]
    )
    lowest = np.arange(len(roots))
    for _ in range(len(roots).bit_length() + 1):
        lowest, roots = np.minimum(lowest, lowest[roots]), roots[roots]
    return lowest[roots]  # the same for all, even where replies form a circle
