from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Corpus-sized work goes in batches, to keep transactions, queries and memory small."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
