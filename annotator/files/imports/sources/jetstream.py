"""Bluesky's Jetstream is a log of events, in which a later one may edit or delete a post."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from annotator.files.imports.reading.paths import lookup
from annotator.files.imports.reading.records import Record

MARK = re.compile(r'"operation"\s*:\s*"(create|update|delete)"')
MAY_CHANGE = re.compile(r'"(update|deleted?)"')  # only such lines are parsed twice
POSTS = "app.bsky.feed.post"
FATE, DELETED, EDITED = "later", "deleted", "edited"


def with_fates(changes: Iterable[Record], events: Iterable[Record]) -> Iterator[Record]:
    """Each event says what became of it. `changes` is read to its end before `events` starts."""
    last: dict[str, tuple[int, str]] = {}
    for number, event in changes:
        operation = lookup(event, "commit.operation")
        if lookup(event, "account.status") == DELETED:
            last[str(event.get("did"))] = number, DELETED
        elif operation in ("update", "delete") and (post := _post(event)):
            last[post] = number, EDITED if operation == "update" else DELETED
    for number, event in events:
        if lookup(event, "commit.record") and (post := _post(event)):
            for key in (post, str(event.get("did"))):
                place, fate = last.get(key, (0, ""))
                if place > number:
                    event[FATE] = fate
        yield number, event


def _post(event: dict[str, Any]) -> str:
    is_post = lookup(event, "commit.collection") in (POSTS, None)
    return f"{event.get('did')}/{lookup(event, 'commit.rkey')}" if is_post else ""
