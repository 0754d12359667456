"""Scripted people who use a server over HTTP, as a browser would."""

import json
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from typing import Any
from urllib.parse import urlencode, urlsplit


class HttpError(Exception):
    def __init__(self, status: int, body: bytes) -> None:
        super().__init__(f"{status}: {body[:300].decode(errors='replace')}")
        self.status = status


class Session:
    """A cookie jar for a Django site. It is thin, so that timings are the server's."""

    def __init__(self, url: str, csrf_cookie: str, keep_alive: bool = True) -> None:
        self.connection = HTTPConnection(urlsplit(url).netloc, timeout=600)
        self.csrf_cookie = csrf_cookie
        self.keep_alive = keep_alive
        self.cookies: dict[str, str] = {}

    def get(self, path: str) -> bytes:
        return self.request("GET", path, None, {})

    def post_form(self, path: str, **fields: str) -> bytes:
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        return self.request("POST", path, urlencode(fields).encode(), form)

    def post_json(self, path: str, body: object) -> Any:
        headers = {"Content-Type": "application/json", "Accept": "application/json"}
        return json.loads(self.request("POST", path, json.dumps(body).encode(), headers))

    def request(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        headers = headers | {
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "X-CSRFToken": self.cookies.get(self.csrf_cookie, ""),
        }
        try:
            self.connection.request(method, path, body, headers)
            response = self.connection.getresponse()
            content = response.read()
        except Exception:
            self.connection.close()
            raise
        if not self.keep_alive:
            self.connection.close()
        for header in response.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: each.value for name, each in SimpleCookie(header).items()}
        if response.status >= 400:
            raise HttpError(response.status, content)
        return content


def sign_in(url: str, username: str, password: str) -> Session:
    session = Session(url, "stanceloop_csrf", keep_alive=False)
    session.get("/sign-in/")
    session.post_form("/sign-in/", username=username, password=password)
    return session


class ScriptedAnnotator:
    """Does what the labelling page does, with no pause and no post fetched ahead."""

    def __init__(self, session: Session, slug: str) -> None:
        self.session = session
        self.path = f"/projects/{slug}/label"
        self.card: dict[str, Any] | None = None

    def fetch(self) -> None:
        self._send("next", {})

    def answers(self) -> dict[str, str]:
        """Answers to the post in hand. They depend on the post alone, so a retry repeats them."""
        assert self.card
        choice = self.card["post"]
        return {q["key"]: q["values"][choice % len(q["values"])] for q in self.card["questions"]}

    def step(self) -> None:
        """Submit the post in hand, and take the next."""
        assert self.card
        self._send("save", {"post": self.card["post"], "answers": self.answers(), "seconds": 9})

    def _send(self, action: str, body: dict[str, Any]) -> None:
        cards = self.session.post_json(f"{self.path}/{action}/", body | {"count": 1})["cards"]
        self.card = cards[0] if cards else None
