"""Results that are kept for as long as the table that they were worked out from."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    """Holds the `size` results that were used last. Threads share them, so nobody changes one."""

    def __init__(self, size: int = 24) -> None:
        self._size, self._lock = size, threading.Lock()
        self._results: dict[Hashable, Any] = {}

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        result: Any = self._results.get(key, self)
        if result is self:
            result = compute()
        with self._lock:
            self._results.pop(key, None)
            self._results[key] = result
            if len(self._results) > self._size:
                del self._results[next(iter(self._results))]
        return result

    def clear(self) -> None:
        with self._lock:
            self._results.clear()
