"""Cutting texts into batches whose memory does not depend on how long the texts are."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
# What is read or parsed in one go.
BATCH_TEXTS = 200
BATCH_CHARACTERS = 300_000


def sized_batches(
    items: Iterable[T], count: int, characters: int, length: Callable[[Any], int] = len
) -> Iterator[list[T]]:
    """At most `count` items and `characters` in each batch. A longer item goes alone."""
    batch: list[T] = []
    size = 0
    for item in items:
        if batch and (len(batch) == count or size + length(item) > characters):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += length(item)
    if batch:
        yield batch
