from collections.abc import Callable
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from annotator.labelling.history import load_answers
from annotator.projects.models import Project

P = ParamSpec("P")
T = TypeVar("T")


def until_labels_change(
    compute: Callable[Concatenate[Project, P], T],
) -> Callable[Concatenate[Project, P], T]:
    @wraps(compute)
    def lookup(project: Project, /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = compute.__name__, *args, *kwargs.values()
        return load_answers(project).memo(key, lambda: compute(project, *args, **kwargs))

    return lookup
