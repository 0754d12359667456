"""Dotted paths into nested records, such as `post.record.text`."""

from collections.abc import Iterator
from typing import Any


def lookup(value: Any, path: str) -> Any:
    """The value at a path, or None. A flattened record has the whole path as its key.

    In a list, a step is an item's place from 0, or its `type`: `referenced_tweets.quoted.id`.
    """
    while path:
        if isinstance(value, dict) and path in value:
            return value[path]
        step, _, path = path.partition(".")
        if isinstance(value, dict):
            value = value.get(step)
        elif not isinstance(value, list):
            return None
        elif step.isdecimal():
            value = value[int(step)] if int(step) < len(value) else None
        else:
            value = next((item for item in value if lookup(item, "type") == step), None)
    return value


def objects_at(value: Any, path: str) -> list[dict[str, Any]]:
    """The object, or the list's objects, at a path. The step `*` goes on in each of them."""
    start, _, rest = path.partition(".*.")
    found = lookup(value, start)
    items = [it for it in (found if isinstance(found, list) else [found]) if isinstance(it, dict)]
    return [inner for item in items for inner in objects_at(item, rest)] if rest else items


def nested_paths(record: dict[str, Any], start: str = "") -> Iterator[str]:
    """The path of each field of the objects inside a record."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from nested_paths(value, f"{start}{key}.")
        elif start and value is not None:
            yield f"{start}{key}"
