from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from annotator.core.caching import cached
from annotator.labelling.answers import labels_version
from annotator.projects.models import Project

P = ParamSpec("P")
T = TypeVar("T")


def until_labels_change(
    compute: Callable[Concatenate[Project, P], T],
) -> Callable[Concatenate[Project, P], T]:
    @wraps(compute)
    def lookup(project: Project, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = ".".join(map(str, [compute.__name__, project.pk, *args, *kwargs.values()]))
        return cached(key, labels_version(project), lambda: compute(project, *args, **kwargs))

    return lookup
