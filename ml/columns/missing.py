"""How files write that a cell has no value, and when such a word is a value after all."""

import re
from collections.abc import Sequence

# R, pandas, spreadsheets, databases and Reddit. In another letter case, Na and Nan are names.
_MISSING = frozenset(
    [
        *("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"),
        *("[deleted]", "[removed]", "[deleted by user]"),
    ]
)
# These can name a group, such as those of no religion, but no person or post.
_NOBODY = frozenset(
    [
        *("na", "none", "null", "-", ".", "unknown", "anonymous", "guest", "[unavailable]"),
        *("deleted", "deleted account", "deleted user", "facebook user", "anonymous participant"),
    ]
)
_CODE = re.compile(r"[A-Z]{2}")
_REGIONS = frozenset(["eu", "emea", "apac", "latam", "row", "europe", "asia", "africa", "oceania"])


def is_nobody(cell: str) -> bool:
    """Of a post's author, or its parent's id."""
    return cell in _MISSING or (cell.casefold() in _NOBODY and cell != "Na")


def without_missing(cells: Sequence[str]) -> list[str]:
    """A column's distinct cells, emptied where they stand for no value."""
    missing = _MISSING - {"NA"} if "NA" in cells and _holds_places(cells) else _MISSING
    return ["" if cell in missing else cell for cell in cells]


def _holds_places(cells: Sequence[str]) -> bool:
    """Among the codes of countries NA is Namibia, and among the world's regions North America."""
    others = [cell for cell in cells if cell not in _MISSING]
    words = set(map(str.casefold, others))
    if "north america" in words:
        return False
    return bool(words & _REGIONS) or 2 * sum(bool(_CODE.fullmatch(it)) for it in others) > len(
        others
    )
