from collections.abc import Callable
from typing import TypeVar

from django.core.cache import cache

T = TypeVar("T")


def cached(key: str, version: object, compute: Callable[[], T]) -> T:
    """Keep a result until its version changes. The new one replaces the old, to save memory."""
    stored = cache.get(key)
    if stored is None or stored[0] != version:
        stored = version, compute()
        cache.set(key, stored)
    return stored[1]
