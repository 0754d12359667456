"""Reading a column of dates, and cutting them into periods."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any

from ml.refusal import Refusal

DAY_FIRST, MONTH_FIRST, YEAR_FIRST = "day", "month", "year"
FEWEST_PERIODS, MOST_PERIODS = 3, 12  # unless the reader picks the period

# With all of its 200 languages, dateparser takes five times as long to load, and 30 MB more.
LANGUAGES = "en de fr es it pt nl pl cs ru uk sv da nb fi tr el zh ja ko"
LONGEST = 40  # characters, without the time
UNIX_SECONDS, UNIX_MILLISECONDS = (1e9, 2e9), (1e12, 2e12)
# A spreadsheet's days since the end of 1899: those of the years 1954 to 2091.
SERIAL_DAYS, SERIAL_START = (2e4, 7e4), date(1899, 12, 30)

# A time of day with its zone. Without it, a corpus has only some thousand distinct dates to parse.
_TIME = re.compile(
    r"(?:T|(?:오전|오후|上午|下午|午前|午後) ?|\b)"
    r"(?:\d\d?:\d\d[\d:.,]*|(?<=\d{4} )\d\d?\.\d\d[\d.]*)"
    r"(?: ?[ap]m\b)?(?: ?(?:z|utc|gmt))?(?: ?[+-][\d:]{2,5})?",
    re.IGNORECASE,
)
# Three numbers with the year last, perhaps after the day of the week: their order is in question.
_NUMERIC = re.compile(r"\D*(\d\d?)[\W_]+(\d\d?)[\W_]+\d\d(?:\d\d)?\b")
# With a year of two digits, that may come first as well.
_SHORT = re.compile(r"(\d\d)([-/.])(\d\d?)\2(\d\d?)")
# More likely a version than the first of February 2010, which people write as 01.02.10.
_VERSION = re.compile(r"\d\.\d\d?\.\d\d?|\d\d?\.\d\.\d\d?|\d\d?\.\d\d?\.\d|(\d+\.){3,}\d+")
# That, or a plain number, is a date only in a column with a name like these.
_TIME_NAME = re.compile(
    r"date|datum|fecha|time|created|posted|published|sent|when|utc|epoch|day\b|week|month", re.I
)
# A month has its whole year, and a name or a number: 10-49 and 2024-W05 are something else.
_MONTH = re.compile(r"\D*\d{4}\D*|[^a-z]*\d{4}[^a-z]*", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")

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
    """The column holds dates, but does not say which of their numbers comes first."""


def without_time(cell: str, column: str) -> str:
    """The day as it is written, whatever the zone. Seconds since 1970 are in UTC."""
    if cell[4:5] == "-" and (day := _iso_day(cell)):  # the commonest form, and the fastest
        return day.isoformat()
    if _TIME_NAME.search(column) and (day := _counted_day(cell)):
        return day.isoformat()
    before, *after = _TIME.split(cell, maxsplit=1)
    # What follows the time is its zone, unless the date is not whole yet: Mar 14 10:00 2025.
    is_whole = len(_DIGITS.findall(before)) > 1
    return (before if is_whole else " ".join([before, *after])).removesuffix(" at ").strip(" ,·")


def is_date(cell: str, column: str = "") -> bool:
    if _VERSION.fullmatch(cell) and not _TIME_NAME.search(column):
        return False
    return _parse(cell)[0] is not None


def lacks_day(cell: str) -> bool:
    """Whether it names only a month, as `2024-1` does."""
    return _parse(cell)[1]


def read_dates(cells: Collection[str], order: str = "") -> dict[str, date | None]:
    """The date in each of a column's distinct cells, which are `without_time`."""
    short = {cell: found for cell in cells if (found := _SHORT.fullmatch(cell))}
    if short and (order == YEAR_FIRST or (not order and _has_year_first(list(short.values())))):
        days = {cell: _with_year_first(found) for cell, found in short.items()}
        return read_dates([cell for cell in cells if cell not in short]) | days
    day_first = (order if order in (DAY_FIRST, MONTH_FIRST) else _order(cells)) == DAY_FIRST
    # The parser would also read 2025-01-02 as the first of February.
    return {cell: _parse(cell, day_first and bool(_NUMERIC.match(cell)))[0] for cell in cells}


def fitting_period(days: Collection[date], backed: int, shortest: str = "day") -> str:
    """The shortest period that gives a readable number of groups.

    A longer one is better if the sample is large enough for only `backed` groups.
    """
    names = list(PERIODS)[list(PERIODS).index(shortest) :]
    counts = {name: len(set(map(PERIODS[name][0], days))) for name in names}
    readable = [name for name, count in counts.items() if count <= MOST_PERIODS] or ["year"]
    return next((it for it in readable if FEWEST_PERIODS <= counts[it] <= backed), readable[0])


def _with_year_first(found: re.Match[str]) -> date | None:
    with suppress(ValueError):
        return datetime.strptime(" ".join(found.group(1, 3, 4)), "%y %m %d").date()
    return None


def _has_year_first(found: list[re.Match[str]]) -> bool:
    """In 24-03-01, the year is at the end that changes far less than the other.

    Short of that, hyphens leave it open, and so does a last number that changes more.
    """
    if not all(map(_with_year_first, found)):
        return False
    firsts, lasts = ({int(each[place]) for each in found} for place in (1, 4))
    # The first of each month over many years also has one first number, and many last ones.
    if max(firsts) > 31 or (12 < min(firsts) < 28 and len(lasts) >= max(8, 4 * len(firsts))):
        return True
    if len(firsts) >= max(3, 2 * len(lasts)):
        return False
    is_open = found[0][2] == "-" or (len(lasts) > len(firsts) and min(firsts) > 12)
    if is_open and (either := next((it[0] for it in found if it[1] != it[4]), "")):
        raise UnclearDates(f"In “{either}”, the year could come first or last.")
    return False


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


def _iso_day(cell: str) -> date | None:
    with suppress(ValueError):
        return None if "W" in cell else datetime.fromisoformat(cell).date()  # a week is no day
    return None


def _number(cell: str) -> float | None:
    with suppress(ValueError):
        return float(cell.replace(",", "."))
    return None


def _counted_day(cell: str) -> date | None:
    number = _number(cell) or 0
    for (low, high), per_second in ((UNIX_SECONDS, 1), (UNIX_MILLISECONDS, 1000)):
        if low <= number < high:
            return datetime.fromtimestamp(number // per_second, UTC).date()
    low, high = SERIAL_DAYS
    return SERIAL_START + timedelta(int(number)) if low <= number < high else None


def _parse(cell: str, day_first: bool = False) -> tuple[date | None, bool]:
    """The cell's day, and whether it names only a month."""
    day, period = _iso_day(cell), "day"
    if not day and len(cell) == len("2025-01") and (day := _iso_day(f"{cell}-01")):
        period = "month"
    if not day and len(cell) <= LONGEST and _DIGITS.search(cell) and _number(cell) is None:
        found = _parser(day_first).get_date_data(cell)
        day, period = found.date_obj and found.date_obj.date(), found.period
    if not day or not 1700 < day.year < 2200:
        return None, False
    is_month = period == "month" and bool(_MONTH.fullmatch(cell))
    return (day if period == "day" or is_month else None), is_month


@cache
def _parser(day_first: bool) -> Any:
    from dateparser.date import DateDataParser

    settings = {
        "PARSERS": ["absolute-time"],  # “2 years ago” depends on a day that no file gives
        "REQUIRE_PARTS": ["year", "month"],
        "PREFER_DAY_OF_MONTH": "first",
        "DATE_ORDER": "DMY" if day_first else "MDY",
    }
    return DateDataParser(LANGUAGES.split(), use_given_order=True, settings=settings)
