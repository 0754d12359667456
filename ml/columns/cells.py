"""One column of the posts, read as text, dates or numbers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import islice

import numpy as np

from ml.columns.authors import AUTHOR
from ml.columns.dates import DAYS_IN, is_date, read_dates, without_time
from ml.columns.missing import is_nobody, without_missing
from ml.columns.numbers import read_numbers, stray_text
from ml.memo import Memo
from ml.refusal import Refusal

LOOKED_AT = 50  # distinct cells, to tell whether a column holds dates


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: list[str]  # the distinct ones
    of_post: np.ndarray  # each post's place among them
    has_dates: bool
    memo: Memo = field(default_factory=lambda: Memo(4))

    @classmethod
    def of(cls, name: str, every_cell: Sequence[str]) -> "Column":
        cells, of_post = distinct(every_cell)
        cells = without_missing([each.strip() for each in cells])
        if name == AUTHOR:
            cells = ["" if is_nobody(each) else each for each in cells]
        has_dates = holds_dates(cells, name)
        cells, of_cell = distinct([without_time(it, name) for it in cells] if has_dates else cells)
        return cls(name, cells, of_cell[of_post], has_dates)

    def days(self, order: str) -> list[date | None]:
        """For each distinct cell. Raises `UnclearDates`, unless `order` settles the matter."""
        days = self.memo(order, lambda: read_dates(self.cells, order))
        return [days[cell] for cell in self.cells]

    def numbers(self, order: str, period: str) -> np.ndarray | None:
        """For each post; a date as the periods since the first. None for categories."""
        if self.has_dates:
            days = np.array([it.toordinal() if it else np.nan for it in self.days(order)])
            return ((days - np.nanmin(days)) / DAYS_IN[period])[self.of_post]
        if (numbers := read_numbers(self.cells)) is not None:
            return numbers[self.of_post]
        if stray := stray_text(self.cells):
            raise Refusal(f"The column “{self.name}” holds numbers, but also “{stray[:60]}”.")
        return None


def holds_dates(cells: Iterable[str], name: str) -> bool:
    some = [each.strip() for each in islice(filter(str.strip, cells), LOOKED_AT)]
    return 2 * sum(is_date(without_time(each, name), name) for each in some) > len(some)


def distinct(cells: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """The distinct cells in their order, and each cell's place among them."""
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    return list(places), np.fromiter(map(places.__getitem__, cells), int)
