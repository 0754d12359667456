from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

from django.db.models import QuerySet

T = TypeVar("T")


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Corpus-sized work goes in batches, to keep transactions, queries and memory small."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def delete_in_batches(rows: QuerySet, size: int = 500) -> None:
    """Annotators wait for each write to SQLite."""
    while rows.model.objects.filter(pk__in=rows.values("pk")[:size]).delete()[0]:
        pass
