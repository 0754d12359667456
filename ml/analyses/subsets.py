"""Keeping only some posts: by their columns, their periods, or their answer to another question."""

import operator
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ml.analyses.evidence import Evidence
from ml.columns.cells import Column
from ml.columns.dates import PERIODS
from ml.columns.groups import NO_BANDS, group_posts
from ml.columns.numbers import read_numbers
from ml.questions import Description
from ml.refusal import Refusal

if TYPE_CHECKING:
    from ml.study import Study

MOST_CONDITIONS = 10
SHOWN_GROUPS = 20
IS, IS_NOT = "=", "!="
ORDERS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_SIGN = re.compile("|".join([IS_NOT, *ORDERS, IS]))


def narrow(study: "Study", evidence: Evidence, conditions: Sequence[str], dates: str) -> Evidence:
    """The posts on which every condition holds, such as `party=left` or `stance=for`."""
    if len(conditions) > MOST_CONDITIONS:
        raise Refusal(f"A subset takes up to {MOST_CONDITIONS} conditions.")
    kept, passing = np.ones(len(study.posts), bool), dict[str, set[str]]()
    for condition in conditions:
        name, sign, value = parse_condition(study, condition)
        if question := named_question(study, name):
            own = _passing_values(question, sign, value)
            passing[question.key] = passing.get(question.key, own) & own
        else:
            kept &= _holding(study.posts.column(name), sign, value, dates)
    for key, values in passing.items():
        if key == evidence.question.key:
            evidence = evidence.within(values)
        else:
            evidence = study.among(evidence, key, sorted(values))
    if not kept.all():
        evidence = evidence.grouped(kept[evidence.rows]).where(kept[evidence.rows])
    return evidence.as_subset()


def named_question(study: "Study", name: str) -> Description | None:
    """The question that every post has, if the name is one's. A column's name comes first, unless
    it is a question's whole key.
    """
    wanted = name.strip().casefold()
    is_column = wanted in map(str.casefold, study.posts.column_names)
    for it in study.codebook.listed:
        if wanted == it.key.casefold() or (wanted == it.name.casefold() and not is_column):
            return it
    return None


def split_at_name(words: str, names: Iterable[str], option: str) -> tuple[str, str]:
    """`COLUMN=VALUE`, where either may hold an equals sign."""
    for name in sorted(names, key=len, reverse=True):
        if found := re.fullmatch(rf"\s*{re.escape(name)}\s*=(.*)", words, re.I | re.S):
            return name, found[1].strip()
    raise Refusal(f"Write the {option} as COLUMN=VALUE. “{words[:100]}” names no column.")


def parse_condition(study: "Study", condition: str) -> tuple[str, str, str]:
    """At the first sign that has a known name before it, or else at the first sign."""
    parts = [
        (condition[: it.start()].strip(), it[0], condition[it.end() :].strip())
        for it in _SIGN.finditer(condition[:1000])
    ]
    if not parts:
        raise Refusal(f"“{condition[:100]}” is no condition. Write one as party=left or age>=30.")
    columns = set(map(str.casefold, study.posts.column_names))
    return next((it for it in parts if it[0].casefold() in columns), parts[0])


def _passing_values(question: Description, sign: str, value: str) -> set[str]:
    value = question.find_value(value)
    if sign not in ORDERS:
        return {it for it in question.values if (it == value) == (sign == IS)}
    if not question.ordered:
        raise Refusal(f"The values of {question.key} have no order. Use {IS} or {IS_NOT}.")
    points = dict(zip(question.values, question.points, strict=True))
    return {it for it, point in points.items() if ORDERS[sign](point, points[value])}


def _holding(column: Column, sign: str, value: str, dates: str) -> np.ndarray:
    """A value may be a cell, a period such as “Jan 2025”, or a band as a page names it."""
    numbers, wanted = read_numbers(column.cells), read_numbers([value])
    if not column.has_dates and numbers is not None and wanted is not None:
        compare = ORDERS.get(sign) or (operator.eq if sign == IS else operator.ne)
        return np.asarray(compare(numbers, wanted[0]))[column.of_post]
    cuts = [(it, "") for it in PERIODS] if column.has_dates else [("", NO_BANDS), ("", "")]
    # A week is named by its first day, and that name means the day.
    for grouping in (group_posts(column, period, dates, bands) for period, bands in cuts):
        if (place := grouping.find(value or "(empty)")) is None:
            continue
        if sign not in ORDERS:
            return (grouping.of_post == place) == (sign == IS)
        if grouping.period:
            is_dated = np.array([bool(it.start) for it in grouping.groups])[grouping.of_post]
            return is_dated & ORDERS[sign](grouping.of_post, place)
    if column.has_dates and sign in ORDERS and (day := Column.of("date", [value])).has_dates:
        days = np.array([it.toordinal() if it else np.nan for it in column.days(dates)])
        [limit] = day.days(dates)
        return np.asarray(ORDERS[sign](days, limit.toordinal() if limit else np.nan))[
            column.of_post
        ]
    if sign in ORDERS:
        raise Refusal(f"“{column.name}{sign}{value}” needs numbers or dates on both sides.")
    known = ", ".join(it.name for it in group_posts(column, "", dates).groups[:SHOWN_GROUPS])
    raise Refusal(f"The column “{column.name}” has no group “{value}”. It has: {known}.")
