"""A regression's terms, built from the names of columns. No text of a user's is evaluated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from operator import mul
from typing import TYPE_CHECKING

import numpy as np

from ml.analyses.evidence import Evidence
from ml.analyses.shares import backed_places
from ml.analyses.subsets import split_at_name
from ml.columns.cells import Column
from ml.columns.groups import EMPTY, Grouping, by_value
from ml.columns.numbers import read_numbers
from ml.estimates.regression import INTERCEPT
from ml.estimates.shares import MIN_GROUP_SAMPLE, Undefined
from ml.posts import Posts
from ml.refusal import Refusal

if TYPE_CHECKING:
    from ml.requests import Explaining

MOST_TERMS = 30
MOST_JOINED = 3  # columns in an interaction


@dataclass(frozen=True)
class Variable:
    """A column, as a number or as a category."""

    name: str
    cells: np.ndarray  # each post's number, or its group's place
    grouping: Grouping | None
    is_date: bool
    levels: Mapping[str, int]  # the places of a category's levels, with the reference first

    def terms(self) -> dict[str, np.ndarray]:
        if self.grouping is None:
            return {self.name: self.cells}
        others = list(self.levels.items())[1:]
        return {f"{self.name}={level}": 1.0 * (self.cells == place) for level, place in others}


@dataclass(frozen=True)
class Formula:
    variables: Mapping[str, Variable]
    products: Sequence[tuple[str, ...]]  # the variables of each effect; several in an interaction

    def terms(self, /, **fixed: np.ndarray) -> dict[str, np.ndarray]:
        """By name. Variables take the `fixed` cells in place of their own."""
        own = {
            name: replace(it, cells=fixed.get(name, it.cells)).terms()
            for name, it in self.variables.items()
        }
        return {
            ":".join(name for name, _ in parts): reduce(mul, (cells for _, cells in parts))
            for names in self.products
            for parts in product(*(own[name].items() for name in names))
        }

    def take(self, rows: np.ndarray) -> "Formula":
        variables = {name: replace(it, cells=it.cells[rows]) for name, it in self.variables.items()}
        return replace(self, variables=variables)

    @property
    def joined(self) -> frozenset[str]:
        """The names of the interactions' terms."""
        products = [it for it in self.products if len(it) > 1]
        return frozenset(replace(self, products=products).take(np.arange(0)).terms())


def build_formula(
    posts: Posts, whole: Evidence, request: "Explaining", is_known: np.ndarray | bool = True
) -> tuple[Formula, np.ndarray]:
    """On the rows of the evidence whose cells are all filled, which the second result flags."""
    products = list(dict.fromkeys(_product(posts, it) for it in request.on))
    # An interaction says nothing without the effects that it joins.
    products += [(name,) for own in products for name in own]
    products = sorted({frozenset(it): it for it in reversed(products)}.values(), key=products.index)
    products.sort(key=len)
    references = dict(
        split_at_name(it, posts.column_names, "reference") for it in request.reference
    )
    factors = {posts.column(it).name for it in request.factor} | references.keys()
    names = list(dict.fromkeys(name for own in products for name in own))
    for name in sorted(factors.difference(names)):
        raise Refusal(f"“{name}” is not among the columns that explain the outcome.")
    variables = [_read(posts.column(it), it in factors, request.dates) for it in names]
    is_complete = np.ones(len(posts), bool) & is_known
    for it in variables:
        is_complete &= ~(it.grouping.holds(EMPTY) if it.grouping else np.isnan(it.cells))
    evidence = whole.where(is_complete := is_complete[whole.rows])
    found = {
        it.name: replace(
            it, cells=it.cells[evidence.rows], levels=_levels(evidence, it, references.get(it.name))
        )
        for it in variables
    }
    count = sum(np.prod([max(len(found[it].levels) - 1, 1) for it in own]) for own in products)
    if count > MOST_TERMS or INTERCEPT in found:
        raise Refusal(f"A regression takes up to {MOST_TERMS} terms, and none called “intercept”.")
    return Formula(found, products), is_complete


def _product(posts: Posts, words: str) -> tuple[str, ...]:
    """A column's own name may hold a colon."""
    if ":" not in words or words.casefold() in map(str.casefold, posts.column_names):
        return (posts.column(words).name,)
    names = tuple(posts.column(it.strip()).name for it in words.split(":", MOST_JOINED))
    if len(set(names)) < len(names) or len(names) > MOST_JOINED:
        raise Refusal(f"An interaction joins up to {MOST_JOINED} different columns, as in A:B.")
    return names


def _read(column: Column, is_factor: bool, dates: str) -> Variable:
    if not is_factor and (numbers := column.numbers(dates, "year")) is not None:
        return Variable(column.name, numbers, None, column.has_dates, {})
    grouping = by_value(column)
    return Variable(column.name, grouping.of_post, grouping, False, {})


def _levels(evidence: Evidence, variable: Variable, reference: str | None) -> dict[str, int]:
    """In the order of the alphabet, or of their numbers, but for the reference."""
    if not (grouping := variable.grouping):
        return {}
    name, places = variable.name, grouping.places_of(evidence.rows)
    if len(places) < 2:
        raise Undefined(f"“{name}” is the same for every post, so it can explain nothing.")
    if len(places) > MOST_TERMS:
        raise Undefined(
            f"“{name}” has {len(places):,} different values, and the most is {MOST_TERMS}."
        )
    names = [grouping.groups[place].name for place in places]
    for place in sorted(set(places).difference(backed_places(evidence, grouping))):
        raise Undefined(
            f"“{name}={grouping.groups[place].name}” has under {MIN_GROUP_SAMPLE} labelled posts "
            "in the random sample."
        )
    numbers = read_numbers(names)
    levels = [(names[at], places[at]) for at in np.argsort(names if numbers is None else numbers)]
    if reference is not None and (first := grouping.find(reference)) not in places:
        raise Refusal(f"“{name}” has no level “{reference}”. It has: {', '.join(dict(levels))}.")
    return dict(sorted(levels, key=lambda level: reference is not None and level[1] != first))
