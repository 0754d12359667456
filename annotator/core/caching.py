"""The one cache: each process keeps the posts and the answers of the projects that it last read.

Whatever is worked out from one of those tables is kept in that table's `memo`, and goes with it.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from ml.memo import Memo

T = TypeVar("T")
MOST_PROJECTS = 6

_projects = Memo(MOST_PROJECTS)


def cached(project_id: int, table: str, version: object, load: Callable[[T | None], T]) -> T:
    """Keep a table until its version changes. `load` is given the one before, to top it up."""
    tables: dict[str, tuple[object, Any]] = _projects(project_id, dict)
    kept = tables.get(table)
    if kept is None or kept[0] != version:
        kept = tables[table] = version, load(kept[1] if kept else None)
    return kept[1]


def forget() -> None:
    _projects.clear()
