"""What the agreement pages read from their address: the group of questions, and an order."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from django.http import HttpRequest

from annotator.core.pages.paging import page_of
from ml.agreement.answers import by_group
from ml.agreement.groups import group_noun
from ml.answers import Answers
from ml.questions import name_of

T = TypeVar("T")


def group_context(request: HttpRequest, given: Answers) -> dict[str, Any]:
    """The group in `?kind=`, or else the first with answers. None if the scheme asks nothing."""
    answers = by_group(given)
    usual = max(answers, key=lambda group: len(answers[group].standing) > 0, default=None)
    group = request.GET["kind"] if request.GET.get("kind") in answers else usual
    tabs = {it: (name_of(it) or it) + "s" * (not own.is_single) for it, own in answers.items()}
    context: dict[str, Any] = {"groups": tabs, "group": group}
    if group:
        own = answers[group]
        context |= {"noun": group_noun(group), "values": own.values, "is_single": own.is_single}
    return context


def sorted_page(
    request: HttpRequest, rows: Sequence[T], orders: Mapping[str, Callable[[T], Any] | None]
) -> dict[str, Any]:
    """A page of rows in the order that `?order=` names. Ties keep the order that they came in."""
    order = request.GET.get("order", "")
    if order not in orders:
        order = next(iter(orders))
    key = orders[order]
    page = page_of(request, sorted(rows, key=key) if key else rows)
    return {"page": page, "orders": list(orders), "order": order}


def chosen_id(request: HttpRequest, name: str) -> int | None:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 19 else None
