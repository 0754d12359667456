"""A server with one project of tweets, and the three doors to it."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import psycopg
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from benchmarks.client import ScriptedAnnotator, Session, sign_in
from benchmarks.stack import Stack, running_stack
from benchmarks.timing.tweets import SCHEME, stance_of

SLUG = "tweets"
DOORS = PAGE, COMMAND, API = ("page", "command", "API")
PEOPLE, PASSWORD = ("ann", "ben"), "only for the benchmark 7"
SETTLE = 5  # seconds for the workers to start, and for beat to ask for what is due
SET_UP = f"""
from annotator.projects.access import join
from annotator.projects.creating import create_project
from ml.scheme_file import check_scheme
project = create_project({SLUG!r}, check_scheme({SCHEME!r}))
for name in {PEOPLE!r}:
    join(project, User.objects.create_user(name, password={PASSWORD!r}), "admin")
"""


class Reader(ScriptedAnnotator):
    name = ""

    def answers(self) -> dict[str, str]:
        assert self.card
        text = "".join(piece["text"] for piece in self.card["pieces"])
        return {"stance": stance_of(text, self.name)}


class Server:
    def __init__(self, stack: Stack, team: bool) -> None:
        self.stack = stack
        self.sqlite_file = None if team else stack.folder / "data" / "stanceloop.sqlite3"
        self.database = self.sqlite_file or stack.database_url

    def set_up(self, models: str) -> None:
        self.stack.manage("shell", "-c", SET_UP)
        if models:
            self.rows(f"UPDATE projects_project SET model_preset = '{models}' RETURNING id")

    def start_at_rest(self) -> None:
        """With no more reading or training, and one web process, which has seen each visit."""
        self.rows(
            "UPDATE projects_project SET encoding_paused = true, retrain_every = 0 RETURNING id"
        )
        self.stack.start("web", "--processes", "1")
        for name in ("quick", "bulk", "beat"):
            self.stack.start(name)
        self.readers[1].fetch()
        _ = self.token
        time.sleep(SETTLE)
        self.wait_until_idle()

    @cached_property
    def readers(self) -> list[Reader]:
        readers = [Reader(sign_in(self.stack.url, name, PASSWORD), SLUG) for name in PEOPLE]
        for reader, name in zip(readers, PEOPLE, strict=True):
            reader.name = name
        return readers

    @cached_property
    def token(self) -> str:
        return self.stack.manage("create_token", PEOPLE[0]).strip()

    def page(self, path: str, **form: Any) -> bytes:
        return self._send(self.readers[0].session, f"/projects/{SLUG}/{path}", {}, form or None)

    def api(self, path: str, body: dict[str, Any] | None = None) -> bytes:
        session = Session(self.stack.url, "", keep_alive=False)
        path, headers = f"/api/v1/projects/{SLUG}/{path}", {"Authorization": f"Bearer {self.token}"}
        if body is None or "file" in body:
            return self._send(session, path, headers, body)
        headers["Content-Type"] = "application/json"
        return session.request("POST", path, json.dumps(body).encode(), headers)

    def command(self, name: str, *arguments: object) -> None:
        self.stack.manage(name, SLUG, *arguments)

    def step_by_api(self) -> None:
        post = json.loads(self.api("next/", {}))["post"]
        answers = {"stance": stance_of(post["text"], PEOPLE[0])}
        self.api("annotations/", {"post": post["id"], "answers": answers})

    def upload(self, door: str, path: Path) -> None:
        """Returns when the file's rows are visible."""
        with path.open("rb") as file:
            if door == COMMAND:
                self.command("import_posts", path, "--no-wait")
            elif door == API:
                self.api("imports/", {"file": file})
            else:
                self.page("files/", file=file)
                self.page(preview := f"files/imports/{self.last_import()}/")
                self.page(preview, kind="posts", start="1")
        own = f"SELECT status, message FROM corpus_import WHERE id = {self.last_import()}"
        self.wait_for(lambda: self.rows(own)[0][0] != "storing")
        assert self.rows(own)[0][0] == "ready", self.rows(own)

    def last_import(self) -> int:
        return int(self.rows("SELECT MAX(id) FROM corpus_import")[0][0])

    def rows(self, sql: str) -> list[Any]:
        """Straight from the database, so that watching the server does not load it."""
        if self.sqlite_file:
            with closing(sqlite3.connect(self.sqlite_file, 60, isolation_level=None)) as database:
                return database.execute(sql).fetchall()
        return self._postgres.execute(sql.encode()).fetchall()

    def wait_for(self, condition: Callable[[], object]) -> None:
        """It looks less often as time goes by, and so is a hundredth late at most."""
        start = time.monotonic()
        while not condition():
            time.sleep(max((time.monotonic() - start) / 100, 0.03))

    def wait_until_idle(self, kind: str = "%") -> None:
        jobs = f"jobs_job WHERE status IN ('waiting', 'running') AND kind LIKE '{kind}'"
        self.wait_for(lambda: not self.rows(f"SELECT 1 FROM {jobs} LIMIT 1"))

    @cached_property
    def _postgres(self) -> psycopg.Connection:
        return psycopg.connect(self.stack.database_url, autocommit=True)

    @staticmethod
    def _send(session: Session, path: str, headers: dict[str, str], form: Any) -> bytes:
        if form is None:
            return session.request("GET", path, None, headers)
        headers = headers | {"Content-Type": MULTIPART_CONTENT}
        return session.request("POST", path, encode_multipart(BOUNDARY, form), headers)


@contextmanager
def stopped_server(folder: Path | None, team: bool) -> Iterator[Server]:
    """Only a team's database and broker run. Without a folder, it gets a temporary one."""
    with running_stack(team=team, folder=folder) as stack:
        yield Server(stack, team)
