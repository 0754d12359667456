"""What both sides of the comparison share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

BASE = 1000  # distinct posts
PEOPLE = [f"person{number}" for number in range(10)]
PASSWORD = "only for the benchmark 7"
SCHEME = {
    "title": "Speed",
    "overlap_share": 1,
    "stance": {"for": "The author likes the plan.", "against": "The author dislikes the plan."},
    "topics": {"top": 5},
}


class Worker(Protocol):
    """Someone who has a post in hand after `fetch`."""

    def fetch(self) -> None: ...

    def step(self) -> None: ...


@dataclass(frozen=True)
class Contender:
    name: str
    worker: Callable[[str], Worker]  # by the person's name
    over_overlap: Callable[[], int]  # posts with more annotations than were asked for
