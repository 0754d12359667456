from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from annotator.caching import cached
from annotator.labelling.answers import labels_version
from annotator.projects.models import Project

T = TypeVar("T")


def until_labels_change(compute: Callable[[Project], T]) -> Callable[[Project], T]:
    @wraps(compute)
    def lookup(project: Project) -> T:
        key = f"{compute.__name__}.{project.pk}"
        return cached(key, labels_version(project), lambda: compute(project))

    return lookup
