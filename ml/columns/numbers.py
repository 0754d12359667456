"""Reading a column of numbers, and cutting it into bands."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ml.refusal import Refusal

MOST_BANDS = 50
# How spreadsheets, R and pandas write a missing number.
_MISSING = frozenset(["", "-", ".", "na", "n/a", "#n/a", "nan", "null", "none"])
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINTED = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?")
_SPACED = re.compile(r"[-+]?[1-9]\d{0,2}([ \xa0\u202f'’]\d{3})+([.,]\d*)?")


def read_numbers(cells: Sequence[str]) -> np.ndarray | None:
    """NaN where one is missing, and None if any cell holds something else."""
    plain = _plain(cells)
    if not any(plain) or not all(_NUMBER.fullmatch(cell) for cell in plain if cell):
        return None
    return np.array([float(cell or math.nan) for cell in plain])


def other_text(cells: Sequence[str]) -> list[str]:
    """The cells that hold something, but no number."""
    return [
        cell
        for cell, it in zip(cells, _plain(cells), strict=True)
        if it and not _NUMBER.fullmatch(it)
    ]


def stray_text(cells: Sequence[str]) -> str:
    """In a column that is nearly all numbers, the first cell that is not one."""
    others = other_text(cells)
    return others[0] if 0 < 10 * len(others) < len(cells) else ""


def band_starts(numbers: np.ndarray, given: str) -> list[float]:
    """Where each band but the first starts: as `given`, or else at the rounded quartiles."""
    if not given:
        quartiles = np.nanquantile(numbers, [0.25, 0.5, 0.75])
        digits = 1 - math.floor(math.log10(np.ptp(quartiles) or 10))
        rounded = {round(it, digits) for it in quartiles.tolist()}
        return sorted(it for it in rounded if it > np.nanmin(numbers)) or [np.nanmin(numbers) + 1]
    starts = re.split(r"[,;\s]+", given.strip(",; "))
    if len(starts) > MOST_BANDS or not all(map(_NUMBER.fullmatch, starts)):
        raise Refusal(f"Give up to {MOST_BANDS} numbers at which bands start, such as 30, 45, 60.")
    return sorted(set(map(float, starts)))


def band_names(starts: Sequence[float]) -> list[str]:
    ends = [f"{start:.12g}" for start in starts]
    between = (f"{start} to under {end}" for start, end in pairwise(ends))
    return [f"under {ends[0]}", *between, f"{ends[-1]} or more"]


def _plain(cells: Sequence[str]) -> list[str]:
    """A comma parts thousands if it can in every cell. Otherwise it is the decimal mark.

    A point parts them if it can in every cell, and some cell shows that it is no decimal mark.
    """
    cells = [cell.replace("−", "-") for cell in cells]
    commas, points = ([cell for cell in cells if mark in cell and cell != "."] for mark in ",.")
    has_decimal_comma = not all(map(_THOUSANDS.fullmatch, commas))
    is_shown = has_decimal_comma or any(cell.count(".") > 1 for cell in points)
    if is_shown and all(map(_POINTED.fullmatch, points)):
        marks = str.maketrans(",", ".", ".")
    else:
        marks = {ord(","): ord(".") if has_decimal_comma else None}
    joined = (re.sub(r"[^-+\d.,]", "", it) if _SPACED.fullmatch(it) else it for it in cells)
    return ["" if cell.casefold() in _MISSING else cell.translate(marks) for cell in joined]
