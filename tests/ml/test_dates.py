from datetime import UTC, date, datetime, timedelta

import pytest

from ml.columns.dates import UnclearDates, is_date, lacks_day, read_dates, without_time
from ml.columns.uses import find_uses


@pytest.mark.parametrize(
    "cell",
    [
        "2025-03-14",
        "20250314",
        "2025-03-14T23:59:59.123-08:00",
        "2025/03/14 11:59:00 p. m. GMT-5",
        "14/03/2025 9:05 PM",
        "14.03.2025 21.05",
        "3/14/25",
        "Fri Mar 14 10:00:00 +0000 2025",
        "Fri Mar 14 2025 00:30:00 GMT+0100 (Central European Standard Time)",
        "9:05 PM · Mar 14, 2025",
        "March 14, 2025 at 9:05 PM",
        "Freitag, 14. März 2025 um 21:05",
        "14 marca 2025",
        "2025年3月14日",
        "2025. 3. 14. 오후 3:04:05",
        "2025/03/14 下午3:04:05",
        "1741950000",
        "1741950000123",
        "45730,5",
    ],
)
def test_dates_as_files_write_them(cell):
    day = without_time(cell, "created_at")
    assert read_dates([day]) == {day: date(2025, 3, 14)} and not lacks_day(day)


@pytest.mark.parametrize("cell", ["2025-3", "03/2025", "March 2025", "mars 2025"])
def test_a_month_is_read_as_its_first_day(cell):
    assert read_dates([cell]) == {cell: date(2025, 3, 1)} and lacks_day(cell)


@pytest.mark.parametrize(
    "cell",
    ["2 years ago", "yesterday", "March 3", "2024", "3.2024", "10-49", "2024-W05", "Q1 2024"],
)
def test_what_names_no_day_or_month_is_no_date(cell):
    assert not is_date(without_time(cell, "date"), "date")


def test_the_day_first_leaves_a_date_with_the_year_first_alone():
    found = read_dates(["01/02/2025", "2025/01/02"], "day")
    assert list(found.values()) == [date(2025, 2, 1), date(2025, 1, 2)]


@pytest.mark.parametrize("cells", [["14/03/2025", "03/14/2025"], ["Mo., 3.2.2025"], ["3 2 2025"]])
def test_the_order_is_not_guessed(cells):
    with pytest.raises(UnclearDates, match=cells[0]):
        read_dates(cells)


@pytest.mark.parametrize("form", ["%y-%m-%d", "%y/%m/%d", "%d-%m-%y", "%m-%d-%y", "%d.%m.%y"])
@pytest.mark.parametrize("step", [3, 17])
def test_a_column_shows_which_end_is_a_year_of_two_digits(form, step):
    days = [date(2023, 11, 2) + timedelta(step * n) for n in range(40)]
    cells = {day.strftime(form): day for day in days}
    assert read_dates(cells) == cells


@pytest.mark.parametrize("cells", [["24-03-01"], ["24/03/01", "24/03/02"]])
def test_a_year_that_may_come_first_is_asked_about(cells):
    with pytest.raises(UnclearDates, match="year could come first"):
        read_dates(cells)
    assert read_dates(cells, "year")[cells[0]] == date(2024, 3, 1)
    assert read_dates(cells, "day")[cells[0]] == date(2001, 3, 24)


@pytest.mark.parametrize("written", ["%a %b %d %H:%M:%S +0000 %Y", "%Y-%m-%dT%H:%M:%S.000Z"])
def test_the_menus_offer_the_same_dates_once(written):
    times = [datetime(2024, 1 + n % 12, 1 + n % 28, n % 24) for n in range(40)]
    cells = {
        "date": [it.isoformat() + "+00:00" for it in times],
        "created_at": [it.strftime(written) for it in times],
        "created_utc": [str(int(it.replace(tzinfo=UTC).timestamp())) for it in times],
        "user.created_at": [it.replace(year=2010).strftime(written) for it in times],
    }
    uses = find_uses(cells, 40)
    assert uses.dates == uses.splits == ["date", "user.created_at"]
