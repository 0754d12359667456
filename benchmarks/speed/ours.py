"""Stanceloop's side of the comparison, over HTTP."""

import csv
import io
import json
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from benchmarks.client import ScriptedAnnotator, Session, sign_in
from benchmarks.speed.cast import PASSWORD, SCHEME, Contender
from benchmarks.stack import CHECKOUT, Stack, running_stack, wait_for


class Stanceloop:
    def __init__(self, stack: Stack, name: str = "Stanceloop") -> None:
        self.stack, self.name = stack, name
        self.admin = sign_in(stack.url, "admin", stack.admin_password())
        self.token = stack.manage("create_token", "admin").strip()
        self.session = cache(lambda person: sign_in(stack.url, person, PASSWORD))

    def build(self, slug: str, size: int) -> list[dict[str, Any]]:
        """Make a project of this size, and return its distinct posts with their key topics."""
        code = f"from benchmarks.speed.corpus import build; build({slug!r}, {size})"
        posts = json.loads(self.stack.manage("shell", "--no-imports", "-c", code))
        self.wait_until_idle(slug)
        return list(posts)

    def api(self, path: str, body: object = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        return json.loads(self._request(path, data, "application/json"))

    def wait_until_idle(self, slug: str) -> None:
        wait_for(lambda: not self.is_busy(slug), "the workers", 3600)

    def is_busy(self, slug: str) -> bool:
        # Waiting first: a job that starts between the two requests is then seen by the second.
        path = f"projects/{slug}/jobs/?limit=1&status="
        return any(
            self.api(path + status)["results"] for status in ("waiting", "running", "waiting")
        )

    def store(self, slug: str, texts: Iterable[str], **settings: object) -> float:
        """The seconds from the start of an upload until its posts are visible."""
        self.api("projects/", {"slug": slug, "scheme": SCHEME | settings})
        # Or the workers would not be idle for hours.
        self.stack.manage("shell", "-c", "Project.objects.update(encoding_paused=True)")
        file = io.StringIO()
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
        body = encode_multipart(BOUNDARY, {"file": ContentFile(file.getvalue(), "posts.csv")})
        start = time.perf_counter()
        source = json.loads(self._request(f"projects/{slug}/imports/", body, MULTIPART_CONTENT))
        path = f"projects/{slug}/imports/{source['id']}/"
        wait_for(lambda: self.api(path)["status"] != "storing", "the import", 900)
        seconds = time.perf_counter() - start
        assert self.api(path)["status"] == "ready", self.api(path)["message"]
        return seconds

    def contender(self, slug: str) -> Contender:
        def over_overlap() -> int:
            labels = self._request(f"projects/{slug}/exports/labels.csv", None, "")
            people = defaultdict(set)
            for row in csv.DictReader(io.StringIO(labels.decode("utf-8-sig"))):
                people[row["id"]].add(row["annotator"])
            return sum(len(names) > 2 for names in people.values())

        def worker(person: str) -> ScriptedAnnotator:
            return ScriptedAnnotator(self.session(person), slug)

        return Contender(self.name, worker, over_overlap)

    def _request(self, path: str, body: bytes | None, content_type: str) -> bytes:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": content_type}
        session = Session(self.stack.url, "", keep_alive=False)
        return session.request("POST" if body else "GET", f"/api/v1/{path}", body, headers)


@contextmanager
def running_stanceloop(team: bool, checkout: Path = CHECKOUT) -> Iterator[Stanceloop]:
    processes = ["web", "quick", "bulk", "beat"] if team else ["serve"]
    name = "Stanceloop" if checkout == CHECKOUT else f"`{checkout.resolve().name}`"
    with running_stack(*processes, team=team, checkout=checkout) as stack:
        yield Stanceloop(stack, f"{name} on {'PostgreSQL' if team else 'SQLite'}")
