"""Ten annotators who, like the labelling page, send a save again until it is answered."""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPException

from benchmarks.client import HttpError, ScriptedAnnotator, Session

PAUSE = 40  # the longest that an annotator reads a post, in seconds; a hold is shorter
PATIENCE = 300  # seconds for which a request is sent again


@dataclass
class Work:
    """What the server told the annotators."""

    # The answers of each save that was acknowledged, by annotator and post.
    saved: dict[tuple[str, int], dict[str, str]] = field(default_factory=dict)
    resent: int = 0
    refusals: Counter[int] = field(default_factory=Counter)  # by status


class Team:
    def __init__(self, sessions: Mapping[str, Session], slug: str, seed: int) -> None:
        self.sessions, self.slug, self.seed = sessions, slug, seed
        self.work = Work()
        self._hurry, self._ended = threading.Event(), threading.Event()

    @contextmanager
    def working(self) -> Iterator[None]:
        with ThreadPoolExecutor(len(self.sessions)) as pool:
            people = [pool.submit(self._label, name) for name in self.sessions]
            try:
                yield
            finally:
                self._ended.set()
                self._hurry.set()
        for person in people:
            person.result()

    def hurry(self, saves: int) -> None:
        """Have everyone save at once, and return amid the saves, so that a kill cuts some short."""
        goal, deadline = len(self.work.saved) + saves, time.monotonic() + 10
        self._hurry.set()
        while len(self.work.saved) < goal and time.monotonic() < deadline:
            time.sleep(0.005)
        self._hurry.clear()

    def _label(self, name: str) -> None:
        chance = random.Random(f"{self.seed} {name}")
        person = ScriptedAnnotator(self.sessions[name], self.slug)
        while not self._ended.is_set():
            if person.card is None:
                self._insist(person.fetch)
                time.sleep(0.3)
            else:
                post, answers = person.card["post"], person.answers()
                if self._insist(person.step):
                    self.work.saved[name, post] = answers
                else:
                    person.card = None
            self._hurry.wait(chance.uniform(0, PAUSE))

    def _insist(self, request: Callable[[], None]) -> bool:
        """Returns whether the server accepted the request, once it answers."""
        deadline, failures = time.monotonic() + PATIENCE, 0
        while time.monotonic() < deadline:
            try:
                request()
                return True
            except HttpError as error:
                if error.status != 503:
                    self.work.refusals[error.status] += 1
                if error.status < 500:
                    return False
            except (OSError, HTTPException, ValueError):  # no answer, or half of one
                pass
            self.work.resent += not failures
            failures += 1
            time.sleep(1)
        raise TimeoutError(f"The server gave no answer for {PATIENCE} s.")
