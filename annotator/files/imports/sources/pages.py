"""Take the posts out of an API's pages of results, and the replies out of a thread."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, TextIO

from annotator.files import limits
from annotator.files.imports.reading import records
from annotator.files.imports.reading.paths import lookup, objects_at
from annotator.files.imports.reading.records import Record
from annotator.files.imports.sources.platforms import CHAT_TYPE, PLATFORMS, Platform

# Only a record with one of these keys can hold other posts.
LIST_KEYS = {path.partition(".")[0] for each in PLATFORMS for path in each.lists.split()}
X_PAGE_KEYS = ("includes", "__twarc", "matching_rules", "meta.result_count")
TELEGRAM = (re.compile(r'"messages"\s*:\s*\['), re.compile(r'"(from_id|actor_id|text_entities)"'))
TELEGRAM_ACCOUNT = re.compile(r'"(left_)?chats"\s*:\s*\{')


def document_records(text: TextIO) -> Iterator[Record]:
    """A JSON document is a page, one post, Telegram's chats, or else a list."""
    text.seek(0)
    start = text.read(limits.ROW_CHARACTERS).lstrip("\ufeff \t\r\n")
    if start.startswith("{"):
        if all(mark.search(start) for mark in TELEGRAM):
            context = {"id": "chat_id", "name": "chat"}
            # A chat that was exported alone was chosen, and an account's other chats were not.
            context |= {"type": CHAT_TYPE} if TELEGRAM_ACCOUNT.search(start) else {}
            return records.records_under(text, "messages", context)
        with suppress(ValueError, RecursionError):  # it is broken or long
            page = records.DECODER.decode(start)
            if not records.is_too_deep(page) and (posts := _posts_in(page)) is not None:
                return enumerate(posts, 1)
            if any(_is_post(platform, page) for platform in PLATFORMS):
                return iter([(1, page)])
    return records.list_records(text)


def unnest(found: Iterable[Record]) -> Iterator[Record]:
    for number, record in found:
        posts = _posts_in(record) if isinstance(record, dict) else None
        yield from ((number, post) for post in ([record] if posts is None else posts))


def _posts_in(record: dict[str, Any]) -> list[dict[str, Any]] | None:
    """None unless the record is a page, or a post with replies."""
    if "meta" in record and lookup(record, "meta.result_count") == 0:
        return []
    if LIST_KEYS.isdisjoint(record) or "annotations" in record:  # that is Label Studio's task
        return None
    if "data" in record and any(lookup(record, key) is not None for key in X_PAGE_KEYS):
        return _tweets(record)
    for platform in PLATFORMS:
        lists = [objects_at(record, path) for path in platform.lists.split()]
        items = [it for each in lists if any(_is_post(platform, it) for it in each) for it in each]
        if items:
            # Without its replies, so that no later step takes them out again.
            keys = {path.partition(".")[0] for path in platform.lists.split()}
            own = {key: value for key, value in record.items() if key not in keys}
            inner = [post for item in items for post in _posts_in(item) or [item]]
            return [own, *inner] if _is_post(platform, own) else inner
    return None


def _is_post(platform: Platform, record: dict[str, Any]) -> bool:
    return platform.marked(lambda path: lookup(record, path) is not None)


def _tweets(page: dict[str, Any]) -> list[dict[str, Any]]:
    """In X's API v2, authors and the originals of retweets stand apart, under `includes`."""
    users, tweets = (
        {str(each.get("id")): each for each in objects_at(page, f"includes.{name}")}
        for name in ("users", "tweets")
    )
    return [
        {
            "author": users.get(str(tweet.get("author_id"))),
            **tweet,
            "referenced_tweets": [
                tweets.get(str(other.get("id")), {}) | other
                for other in objects_at(tweet, "referenced_tweets")
            ],
        }
        for tweet in objects_at(page, "data")
    ]
