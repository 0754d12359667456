"""Declaring background work. Each app does so in its `tasks.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from annotator.celery import app
from annotator.core.jobs.models import BEAT, QUICK, Job


def always(job: Job) -> bool:
    return True


def never(job: Job) -> bool:
    return False


@dataclass(frozen=True)
class JobKind:
    """`function(progress, **arguments)` must be safe to run twice; what it returns is kept."""

    name: str
    queue: str
    function: Callable[..., Any]
    # Whether a job may take over ten seconds or so. It then runs in a process of its own.
    is_long: Callable[[Job], bool] = never


KINDS: dict[str, JobKind] = {}
RUN_IN_BEAT: dict[Callable[[], None], float] = {}  # with the seconds between two calls


def job_kind(
    name: str, queue: str, is_long: Callable[[Job], bool] = never
) -> Callable[[Callable[..., Any]], JobKind]:
    def register(function: Callable[..., Any]) -> JobKind:
        KINDS[name] = JobKind(name, queue, function, is_long)
        return KINDS[name]

    return register


def periodic(
    seconds: float, queues: tuple[str, ...] = (QUICK,)
) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Have beat send a function to the workers. It stays a plain function for other callers.

    With `BEAT` as its queue, beat calls it itself, which suits a brief look several times a second.
    """

    def register(function: Callable[[], None]) -> Callable[[], None]:
        if queues == (BEAT,):
            RUN_IN_BEAT[function] = seconds
            return function
        name = f"{function.__module__}.{function.__name__}"
        app.task(name=name)(function)
        for queue in queues:
            # Calls that pile up behind a long job expire, and do not run one after another.
            options = {"queue": queue, "expires": 2 * seconds}
            entry = {"task": name, "schedule": seconds, "options": options}
            app.conf.beat_schedule[f"{name} on {queue}"] = entry
        return function

    return register
