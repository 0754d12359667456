"""Reading a column of dates, and cutting them into periods."""

import re
from collections.abc import Callable, Collection
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

from ml.refusal import Refusal

DAY_FIRST, MONTH_FIRST = "day", "month"
FEWEST_PERIODS, MOST_PERIODS = 3, 12  # unless the reader picks the period

# A time of day with its zone. Without it, a corpus has only some thousand distinct dates to parse.
_TIME = re.compile(
    r"(?:T|\b(?:at )?)\d\d?:\d\d[\d:.,]*(?: ?[ap]m\b)?(?: ?(?:z|utc|gmt))?(?: ?[+-][\d:]{2,5})?",
    re.IGNORECASE,
)
# Three numbers with the year last, perhaps after the day of the week.
_NUMERIC = re.compile(r"(?:[A-Za-z]+\W+)?(\d\d?)[-/. ]+(\d\d?)[-/. ]+\d\d(?:\d\d)?\b")
_SHAPE = re.compile(r"\d+[-/.]\d+[-/.]\d+|\d{4}[-/]\d\d?\b|\d\d?/\d{4}|^\d{8}$|[a-z]{3}.*\d", re.I)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?!\d)")
_UNIX = re.compile(r"(1\d{9})(?:\d{3}|\.\d*)?")
# A spreadsheet's days since the end of 1899: those of the years 1954 to 2091.
_SERIAL, _SERIAL_START = re.compile(r"([2-6]\d{4})(?:[.,]\d*)?"), date(1899, 12, 30)
# More likely a version than the first of February 2010, which people write as 01.02.10.
_VERSION = re.compile(r"\d\.\d\d?\.\d\d?|\d\d?\.\d\.\d\d?|\d\d?\.\d\d?\.\d|(\d+\.){3,}\d+")
# Each of those three can be something else, so it needs a column with a name like these.
_TIME_NAME = re.compile(
    r"date|datum|fecha|time|created|posted|published|sent|when|utc|epoch|day\b|week|month", re.I
)
_NO_DATE, _OTHER_DAY = datetime(1, 1, 1), datetime(1, 1, 2)

# Each period's first day, and how to write it.
PERIODS: dict[str, tuple[Callable[[date], date], Callable[[date], str]]] = {
    "day": (lambda day: day, lambda day: f"{day.day} {day:%b %Y}"),
    "week": (lambda day: day - timedelta(day.weekday()), lambda day: f"{day.day} {day:%b %Y}"),
    "month": (lambda day: day.replace(day=1), lambda day: f"{day:%b %Y}"),
    "quarter": (
        lambda day: date(day.year, day.month - (day.month - 1) % 3, 1),
        lambda day: f"Q{(day.month + 2) // 3} {day.year}",
    ),
    "year": (lambda day: date(day.year, 1, 1), lambda day: str(day.year)),
}

DAYS_IN = {"day": 1, "week": 7, "month": 365.25 / 12, "quarter": 365.25 / 4, "year": 365.25}


class UnclearDates(Refusal):
    """The column holds dates, but does not say whether the day or the month comes first."""


def without_time(cell: str, column: str) -> str:
    """The day as it is written, whatever the zone. Seconds since 1970 are in UTC."""
    if iso := _ISO.match(cell):  # the commonest form, and several times as fast
        return iso[0]
    if (seconds := _UNIX.fullmatch(cell)) and _TIME_NAME.search(column):
        return datetime.fromtimestamp(int(seconds[1]), UTC).date().isoformat()
    if (days := _SERIAL.fullmatch(cell)) and _TIME_NAME.search(column):
        return (_SERIAL_START + timedelta(int(days[1]))).isoformat()
    return _TIME.sub(" ", cell).strip(" ,")


def is_date(cell: str, column: str = "") -> bool:
    if _VERSION.fullmatch(cell) and not _TIME_NAME.search(column):
        return False
    return _parse(cell, day_first=False) is not None


def lacks_day(cell: str) -> bool:
    """Whether it names only a month, as `2024-1` does."""
    return _parse(cell, False) != _parse(cell, False, _OTHER_DAY)


def read_dates(cells: Collection[str], order: str = "") -> dict[str, date | None]:
    """The date in each of a column's distinct cells, which are `without_time`."""
    day_first = (order or _order(cells)) == DAY_FIRST
    # The parser would also read 2025-01-02 as the first of February.
    return {cell: _parse(cell, day_first and bool(_NUMERIC.match(cell))) for cell in cells}


def fitting_period(days: Collection[date], backed: int, shortest: str = "day") -> str:
    """The shortest period that gives a readable number of groups.

    A longer one is better if the sample is large enough for only `backed` groups.
    """
    names = list(PERIODS)[list(PERIODS).index(shortest) :]
    counts = {name: len(set(map(PERIODS[name][0], days))) for name in names}
    readable = [name for name, count in counts.items() if count <= MOST_PERIODS] or ["year"]
    return next((it for it in readable if FEWEST_PERIODS <= counts[it] <= backed), readable[0])


def _order(cells: Collection[str]) -> str:
    numeric = [(int(m[1]), int(m[2]), cell) for cell in cells if (m := _NUMERIC.match(cell))]
    day_first = next((cell for first, second, cell in numeric if second <= 12 < first), "")
    month_first = next((cell for first, second, cell in numeric if first <= 12 < second), "")
    if day_first and month_first:
        raise UnclearDates(f"“{day_first}” has the day first, and “{month_first}” the month.")
    either = next((cell for first, second, cell in numeric if first != second), "")
    if either and not (day_first or month_first):
        raise UnclearDates(f"In “{either}”, the day or the month could come first.")
    return DAY_FIRST if day_first else MONTH_FIRST


def _parse(cell: str, day_first: bool, default: datetime = _NO_DATE) -> date | None:
    if len(cell) > 40 or not _SHAPE.search(cell):
        return None
    try:
        if _ISO.fullmatch(cell):
            day = date.fromisoformat(cell)
        else:
            day = parser.parse(cell, default=default, dayfirst=day_first, ignoretz=True).date()
    except (ValueError, OverflowError):
        return None
    return day if 1700 < day.year < 2200 else None
