"""Where each platform keeps a post's text, id, author, date and parent.

To add a platform, add a declaration. A file gets the first one whose marks it has.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from annotator.files.imports.reading.paths import lookup
from annotator.files.imports.sources import jetstream
from annotator.files.imports.sources.markup import DELETED, from_html, with_line_breaks

Post = Mapping[str, Any]
# Dotted paths between spaces, of which the first that holds something counts; or a function.
Field = str | Callable[[Post], Any]

# In the zip file of a whole account, the members that hold its posts.
ACCOUNT_POSTS = re.compile(r"tweets?(-part\d+)?\.js|outbox\.json|result\.json")
CHAT_TYPE = "chat_type"  # only in the export of a whole Telegram account


@dataclass(frozen=True)
class Platform:
    name: str
    marks: tuple[str, ...]  # a post has every path of one of these
    text: Field
    id: Field
    author: Field
    date: Field
    parent: Field
    text_columns: str = ""  # those that `text` reads, if it is a function
    markup: Callable[[str], str] = str  # makes the text plain
    is_table: bool = False  # its marks also fit the nested form, which is another's
    lists: str = ""  # where a page of results has its posts, and a post its replies
    no_post: Mapping[tuple[str, str], str] = field(default_factory=dict)  # (path, value): why
    has_edits: bool = False  # its ids are unique, so another text under one is an edit
    guessed_date: str = ""  # a column that the collector worked out from “2 years ago”
    # Those never become posts, since a post can reach a crowd and a language model.
    is_private: Callable[[Post], bool] = lambda post: False

    def marked(self, has: Callable[[str], bool]) -> bool:
        return any(all(map(has, mark.split())) for mark in self.marks)


def first(post: Post, paths: str) -> Any:
    found = (lookup(post, path) for path in paths.split())
    return next((value for value in found if value not in (None, "")), None)


def _under(starts: tuple[str, ...], paths: str) -> str:
    return " ".join(f"{start}{path}" for start in starts for path in paths.split())


def _reddit_text(post: Post) -> str:
    """A submission's title stands before its body. Beside a comment, a title is the thread's."""
    if "selftext" not in post and "num_comments" not in post and "body" in post:
        return str(post["body"] or "")
    parts = (post.get("title"), first(post, "selftext body"))
    kept = [str(part) for part in parts if part and part not in DELETED]
    return "\n\n".join(kept) or str(parts[1] or "")


def _bluesky_id(post: Post) -> Any:
    if rkey := lookup(post, "commit.rkey"):
        return f"at://{post.get('did')}/app.bsky.feed.post/{rkey}"
    return first(post, "post.uri uri")


def _telegram_text(post: Post) -> Any:
    if not isinstance(pieces := post.get("text"), list):
        return pieces
    return "".join(str(it.get("text", "") if isinstance(it, dict) else it) for it in pieces)


def _in_chat(key: str) -> Field:
    """Each chat numbers its messages from 1."""
    return lambda post: (
        post.get(key) and "/".join(str(part) for part in (post.get("chat_id"), post[key]) if part)
    )


def _youtube_text(post: Post) -> Any:
    as_html = first(post, _under(YOUTUBE, "textDisplay"))
    return first(post, _under(YOUTUBE, "textOriginal")) or (as_html and from_html(str(as_html)))


def _is_protected(post: Post) -> bool:
    return str(first(post, "user.protected author.protected")).lower() in ("true", "1")


def _is_not_to_all(post: Post) -> bool:
    """ActivityPub lets the public collection be written in three ways."""
    to = first(post, "object.to to")
    return to is not None and not re.search(r"(activitystreams#|as:|^|['\"])Public\b", str(to))


def _is_not_visible(post: Post) -> bool:
    return any(
        first(post, it) not in (None, "public") for it in ("visibility", "reblog.visibility")
    )


def _is_in_private_chat(post: Post) -> bool:
    return not str(post.get(CHAT_TYPE) or "public").startswith("public")


def _captured_text(post: Post) -> Any:
    as_html = first(post, "data.content")
    return first(post, CAPTURED_TEXT) or (isinstance(as_html, str) and from_html(as_html))


def _captured_parent(post: Post) -> Any:
    """TikTok writes 0 for none."""
    paths = _under((*X_RETWEETED, *X_PAGE), "legacy.in_reply_to_status_id_str in_reply_to_id")
    found = (first(post, it) for it in (paths, "data.reply_to_reply_id", "data.reply_id"))
    return next((it for it in found if it not in (None, 0, "0")), None)


def _is_captured_in_private(post: Post) -> bool:
    """A capture has whatever its maker's account could see."""
    locks = _under(X_USER, "legacy.protected privacy.protected")
    locks += " data.user.is_private data.owner.is_private data.author.privateAccount"
    is_locked = any(lookup(post, path) is True for path in locks.split())
    return is_locked or first(post, "data.visibility") in ("private", "direct", "unlisted")


# Zeeschuimer keeps under `data` what each site sent to the browser. 4CAT takes that wrapper off.
X_PAGE = ("data.", "data.tweet.", "")
X_USER = tuple(f"{start}core.user_results.result." for start in X_PAGE)
X_RETWEETED = tuple(
    f"{start}legacy.retweeted_status_result.result.{inner}"
    for start in X_PAGE
    for inner in ("", "tweet.")
)
CAPTURED_TEXT = " ".join(
    [
        _under(
            (*X_RETWEETED, *X_PAGE), "note_tweet.note_tweet_results.result.text legacy.full_text"
        ),
        _under(("data.",), "caption.text edge_media_to_caption.edges.0.node.text"),  # Instagram
        _under(("data.",), "commentary.text.text desc text title"),  # LinkedIn, TikTok and others
    ]
)
CAPTURED_AUTHOR = "user.username owner.username author.uniqueId user.unique_id account.acct"
# A retweet has its original's text and parent, which makes it a copy.
V1_TWEET, V2_TWEET = ("retweeted_status.", ""), ("referenced_tweets.retweeted.", "")
V1_TEXT = _under(V1_TWEET, "extended_tweet.full_text full_text text")
V2_FIELDS: dict[str, Any] = {
    "text": _under(V2_TWEET, "note_tweet.text text"),
    "id": "id",
    "author": "author.username author_id",
    "date": "created_at",
    "parent": _under(V2_TWEET, "referenced_tweets.replied_to.id"),
    "is_private": _is_protected,
}
BLUESKY = ("post.record.", "record.", "value.", "commit.record.")
YOUTUBE = ("snippet.topLevelComment.snippet.", "snippet.", "")

PLATFORMS = (
    Platform(
        "Zeeschuimer",
        marks=("item_id source_platform data", "rest_id legacy.full_text"),
        text=_captured_text,
        text_columns=f"{CAPTURED_TEXT} data.content",
        id=f"{_under(X_PAGE, 'rest_id')} item_id",
        author=" ".join(
            [
                _under(X_USER, "core.screen_name legacy.screen_name"),
                _under(X_PAGE, f"legacy.user_id_str {CAPTURED_AUTHOR}"),
            ]
        ),
        date=_under(X_PAGE, "legacy.created_at created_at taken_at createTime create_time"),
        parent=_captured_parent,
        has_edits=True,
        is_private=_is_captured_in_private,
    ),
    Platform(
        "an X account’s archive",
        marks=("tweet.id_str tweet.full_text",),
        text="tweet.full_text",
        id="tweet.id_str",
        author="",  # the archive is one account's
        date="tweet.created_at",
        parent="tweet.in_reply_to_status_id_str",
    ),
    Platform(
        "X’s API v1.1",
        marks=("id_str text", "id_str full_text"),
        text=V1_TEXT,
        id="id_str",
        author="user.screen_name",
        date="created_at",
        parent=_under(V1_TWEET, "in_reply_to_status_id_str in_reply_to_status_id"),
        lists="statuses results",
        is_private=_is_protected,
    ),
    Platform(
        "twarc-csv",
        marks=("text conversation_id referenced_tweets.retweeted.id __twarc.version",),
        markup=with_line_breaks,
        is_table=True,
        **V2_FIELDS,
    ),
    Platform(
        "X’s API v2 or twarc",
        marks=(
            *("text edit_history_tweet_ids", "text public_metrics.retweet_count"),
            *("text referenced_tweets", "text author_id conversation_id", "text __twarc"),
        ),
        **V2_FIELDS,
    ),
    Platform(
        "Reddit",
        marks=("title selftext", "subreddit body", "link_id body"),
        text=_reddit_text,
        text_columns="title selftext body selftext_html body_html",
        id="id",
        author=lambda post: "" if post.get("author") in DELETED else post.get("author"),
        date="created_utc",
        parent=lambda post: re.sub(r"^t[13]_", "", str(post.get("parent_id") or "")),
        lists="data.children.*.data replies.data.children.*.data data comments",
    ),
    Platform(
        "Bluesky",
        marks=("post.uri post.record.text", "uri record.text", "uri value.text", "did commit.rkey"),
        text=_under(BLUESKY, "text"),
        id=_bluesky_id,
        author="post.author.handle author.handle did",
        date=_under(BLUESKY, "createdAt"),
        parent=_under(BLUESKY, "reply.parent.uri"),
        lists="feed posts records thread replies parent",
        no_post={
            (jetstream.FATE, jetstream.DELETED): "of posts that were deleted later",
            (jetstream.FATE, jetstream.EDITED): "that a later edit replaced",
        },
        has_edits=True,
    ),
    Platform(
        "a Mastodon account’s archive",
        marks=("actor object.content", "actor object published"),
        text="object.content",
        id="object.id",
        author="object.attributedTo actor",
        date="object.published",
        parent="object.inReplyTo",
        markup=from_html,
        lists="orderedItems",
        no_post={("type", "Announce"): "of boosts, which hold only an address"},
        has_edits=True,
        is_private=_is_not_to_all,
    ),
    Platform(
        "Mastodon’s API",
        marks=("content account.acct", "content spoiler_text"),
        text="reblog.content content",
        id="id",
        author="account.acct",
        date="created_at",
        parent="reblog.in_reply_to_id in_reply_to_id",
        markup=from_html,
        lists="statuses ancestors descendants",
        has_edits=True,
        is_private=_is_not_visible,
    ),
    Platform(
        "Telegram",
        marks=("text text_entities", "type date text from_id", "type date text actor_id"),
        text=_telegram_text,
        text_columns="text",
        id=_in_chat("id"),
        author="from_id from",  # two people can share a name, and a deleted account has none
        date="date_unixtime date",
        parent=_in_chat("reply_to_message_id"),
        no_post={("type", "service"): "of service messages"},
        is_private=_is_in_private_chat,
    ),
    Platform(
        "YouTube’s API",
        marks=tuple(_under(YOUTUBE, "textOriginal textDisplay").split()),
        text=_youtube_text,
        text_columns=_under(YOUTUBE, "textOriginal textDisplay"),
        id="snippet.topLevelComment.id id",
        author=_under(YOUTUBE, "authorDisplayName"),
        date=_under(YOUTUBE, "publishedAt"),
        parent=_under(YOUTUBE, "parentId"),
        lists="items replies.comments",
        has_edits=True,
    ),
    Platform(
        "YouTube, by yt-dlp",
        marks=("text parent author_is_uploader",),
        text="text",
        id="id",
        author="author",
        date="",
        guessed_date="timestamp",
        has_edits=True,
        parent=lambda post: post.get("parent") != "root" and post.get("parent"),
        lists="comments",
    ),
    Platform(
        "YouTube, by youtube-comment-downloader",
        marks=("cid text votes channel",),
        text="text",
        id="cid",
        author="author",
        date="",
        guessed_date="time_parsed",
        has_edits=True,
        parent=lambda post: str(post.get("cid")).rpartition(".")[0],
        lists="comments",
    ),
)
