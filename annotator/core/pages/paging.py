from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest


def page_of(request: HttpRequest, rows: Any, size: int = 25) -> "Page[Any]":
    """The page that `?page=` names, for `pages/paging.html`. Order the rows by a unique key."""
    return Paginator(rows, size).get_page(request.GET.get("page"))


def search_words(request: HttpRequest) -> str:
    """What `?q=` asks for, in a form that any database takes."""
    return " ".join(request.GET.get("q", "").replace("\x00", "").split())[:200]
