"""Only a part of a file: the rows that pass a filter, and a seeded random sample of those."""

import hashlib
import heapq
from collections.abc import Iterator
from functools import lru_cache

from annotator.files import limits
from annotator.files.imports import mapping as m
from annotator.files.imports.matching.columns import Columns
from annotator.files.imports.reading.files import within_limit
from annotator.files.imports.reading.table import FileRow
from annotator.files.layout import fold
from ml.refusal import Refusal

_folded = lru_cache(fold)


class Part:
    def __init__(self, mapping: m.FileMapping, columns: Columns) -> None:
        if not 0 <= mapping.sample <= limits.ROWS:
            raise Refusal(f"A sample takes 1 to {limits.ROWS:,} rows.")
        self.size, self.seed = mapping.sample, mapping.seed
        given = map(m.Condition.parse, mapping.where)
        self.conditions = [each._replace(column=columns.named(each.column)) for each in given]
        # Of the conditions on one column, one must hold; but every “is not” must.
        self.groups: dict[object, list[m.Condition]] = {}
        for each in self.conditions:
            group = each if each.operator == "!=" else each.column
            self.groups.setdefault(group, []).append(each)
        # The rows that several annotators have on one post are drawn together.
        keys = columns.having(m.ID) or columns.having(m.TEXT) * bool(columns.having(m.ANNOTATOR))
        self.key_column = keys[0] if keys else ""
        self.rows = self.passed = self.drawn_from = self.drawn = 0

    def admits(self, row: FileRow) -> bool:
        self.rows += 1
        for group in self.groups.values():
            cell = fold(row.cells.get(group[0].column, ""))
            if not any(_holds(condition, cell) for condition in group):
                return False
        self.passed += 1
        return True

    def select(self, rows: Iterator[FileRow]) -> Iterator[FileRow]:
        return self._sample(rows) if self.size else within_limit(rows)

    def _sample(self, rows: Iterator[FileRow]) -> Iterator[FileRow]:
        """Each post gets a lot from a hash, and the lowest lots are kept, in one pass."""
        heap: list[int] = []  # negated, so that the highest lot that is kept comes first
        kept: dict[int, list[tuple[int, FileRow]]] = {}
        for row in rows:
            self.drawn_from += 1
            key = f"{self.seed} {row.cells.get(self.key_column, self.drawn_from)}"
            lot = -int.from_bytes(hashlib.blake2b(key.encode(), digest_size=12).digest())
            if lot not in kept:
                if len(heap) < self.size:
                    heapq.heappush(heap, lot)
                elif lot > heap[0]:
                    del kept[heapq.heapreplace(heap, lot)]
                else:
                    continue
            kept.setdefault(lot, []).append((self.drawn_from, row._replace(record=None)))
        self.drawn = len(kept)
        yield from (row for _, row in sorted(pair for post in kept.values() for pair in post))

    def check(self) -> None:
        """Once the whole file is read."""
        if self.conditions and not self.passed:
            raise Refusal(f"None of the {self.rows:,} rows passes the filter: {self._filter()}.")

    def _filter(self) -> str:
        return ", and ".join(" or ".join(map(str, group)) for group in self.groups.values())

    def describe(self) -> str:
        """What a reader of the study needs in order to take the same part."""
        said = []
        if self.conditions:
            said.append(f"A filter kept {self.passed:,} of {self.rows:,} rows: {self._filter()}.")
        if self.size:
            said.append(
                f"A random sample of {self.drawn:,} was drawn from {self.drawn_from:,} rows, "
                f"with the seed {self.seed}."
            )
        return " ".join(said)


def _holds(condition: m.Condition, cell: str) -> bool:
    if condition.operator == "~":
        return _folded(condition.value) in cell
    return (cell == _folded(condition.value)) == (condition.operator == "=")
