"""A small model-written file from each platform, with the posts that it holds."""

import json
from typing import NamedTuple

LONG = "The tram would save me an hour a day, and I have said so at every meeting since the spring."
CUT = "The tram would save me an hour a day, and I have sa…"
DAY, UNIX_DAY = "2024-03-01T08:00:00+00:00", 1709280000
X_DAY = "Fri Mar 01 08:00:00 +0000 2024"


class Sample(NamedTuple):
    source: str
    name: str
    content: str
    posts: list  # id, text, author, parent


def lines(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def tweet(key, text, **more):
    own = {"id": int(key), "id_str": key, "created_at": X_DAY, "text": text}
    return own | {"user": {"screen_name": "ann"}} | more


def listing(*things):
    return {"kind": "Listing", "data": {"children": [{"kind": "t1", "data": it} for it in things]}}


def comment(key, body, parent, **more):
    own = {"id": key, "body": body, "parent_id": parent, "author": "bo", "created_utc": UNIX_DAY}
    return own | {"subreddit": "trams", "link_id": "t3_s1"} | more


def skeet(key, text, **more):
    record = {"text": text, "createdAt": DAY, **more}
    return {"uri": f"at://a/{key}", "author": {"handle": "ann.example"}, "record": record}


def youtube(key, **snippet):
    return {"id": key, "snippet": {"authorDisplayName": "@cy", "publishedAt": DAY, **snippet}}


def message(key, text, **more):
    own = {
        "id": key,
        "type": "message",
        "date": "2024-03-01T09:00:00",
        "date_unixtime": "1709280000",
    }
    return own | {"from": "Di", "from_id": "user4", "text": text} | more


X_PAGE = {
    "data": [
        {
            "id": "21",
            "author_id": "7",
            "created_at": DAY,
            "text": f"RT @bo: {CUT}",
            "referenced_tweets": [{"type": "retweeted", "id": "20"}],
        },
        {
            "id": "22",
            "author_id": "7",
            "text": "Short",
            "note_tweet": {"text": "Fares &lt; petrol"},
            "referenced_tweets": [
                {"type": "quoted", "id": "9"},
                {"type": "replied_to", "id": "20"},
            ],
        },
    ],
    "includes": {"users": [{"id": "7", "username": "ann"}], "tweets": [{"id": "20", "text": LONG}]},
}
X_POSTS = [("21", LONG, "ann", ""), ("22", "Fares < petrol", "ann", "20")]
SUBMISSION = {"id": "s1", "title": "Trams?", "selftext": "Yes.", "created_utc": UNIX_DAY}
CHAT = {
    "name": "Trams",
    "id": 50,
    "messages": [
        {"id": 1, "type": "service", "date": DAY, "actor_id": "user4", "text": ""},
        message(2, ["Vote ", {"type": "bold", "text": "yes"}]),
        message(3, "", photo="a.jpg"),
        message(4, "Why?", reply_to_message_id=2),
    ],
}
CHAT_POSTS = [("50/2", "Vote yes", "user4", ""), ("50/4", "Why?", "user4", "50/2")]

SAMPLES = {
    "x-stream": Sample(
        "X’s API v1.1",
        "stream.json",
        lines(
            {"limit": {"track": 3}},
            tweet("11", CUT, extended_tweet={"full_text": LONG}),
            tweet("12", f"RT @ann: {CUT}", retweeted_status=tweet("11", CUT, full_text=LONG)),
            tweet("13", "Bus &amp; tram", in_reply_to_status_id_str="11"),
        ),
        [("11", LONG, "ann", ""), ("12", LONG, "ann", ""), ("13", "Bus & tram", "ann", "11")],
    ),
    "x-page": Sample("X’s API v2 or twarc", "page.json", json.dumps(X_PAGE, indent=1), X_POSTS),
    "twarc": Sample(
        "X’s API v2 or twarc", "a.jsonl", lines(X_PAGE, {"meta": {"result_count": 0}}), X_POSTS
    ),
    "twarc-csv": Sample(
        "twarc-csv",
        "tweets.csv",
        "id,conversation_id,referenced_tweets.replied_to.id,referenced_tweets.retweeted.id,"
        f"created_at,text,author.username,__twarc.version\n31,30,30,,{DAY},One\\ntwo,ann,2.14\n",
        [("31", "One\ntwo", "ann", "30")],
    ),
    "x-archive": Sample(
        "an X account’s archive",
        "tweets.js",
        "window.YTD.tweets.part0 = "
        + json.dumps([{"tweet": {"id_str": "41", "full_text": "A &gt; B", "created_at": X_DAY}}]),
        [("41", "A > B", "", "")],
    ),
    "reddit-dump": Sample(
        "Reddit",
        "RC_2024-03",
        lines(
            comment("c1", "&gt; No\n\nYes", "t3_s1", author="[deleted]"),
            comment("c2", "[removed]", "t1_c1"),
            SUBMISSION | {"selftext": "[deleted]"},
        ),
        [("c1", "> No\n\nYes", "", "s1"), ("s1", "Trams?", "", "")],
    ),
    "reddit-thread": Sample(
        "Reddit",
        "thread.json",
        json.dumps(
            [
                listing(SUBMISSION),
                listing(
                    comment("c1", "No", "t3_s1", replies=listing(comment("c2", "So", "t1_c1")))
                ),
            ]
        ),
        [("s1", "Trams?\n\nYes.", "", ""), ("c1", "No", "bo", "s1"), ("c2", "So", "bo", "c1")],
    ),
    "bluesky": Sample(
        "Bluesky",
        "thread.json",
        json.dumps(
            {
                "thread": {
                    "post": skeet(1, "Trams!"),
                    "replies": [{"post": skeet(2, "Yes", reply={"parent": {"uri": "at://a/1"}})}],
                }
            }
        ),
        [("at://a/1", "Trams!", "ann.example", ""), ("at://a/2", "Yes", "ann.example", "at://a/1")],
    ),
    "mastodon-archive": Sample(
        "a Mastodon account’s archive",
        "outbox.json",
        json.dumps(
            {
                "orderedItems": [
                    {"type": "Announce", "actor": "ed", "published": DAY, "object": "elsewhere"},
                    {
                        "type": "Create",
                        "actor": "ed",
                        "object": {
                            "id": "n1",
                            "published": DAY,
                            "content": "<p>A</p><p>B<br>C</p>",
                        },
                    },
                ]
            }
        ),
        [("n1", "A\n\nB\nC", "ed", "")],
    ),
    "mastodon-api": Sample(
        "Mastodon’s API",
        "home.json",
        json.dumps(
            [
                {
                    "id": "61",
                    "created_at": DAY,
                    "content": "",
                    "account": {"acct": "ed"},
                    "reblog": {"content": '<p><a href="/t">#<span>tram</span></a> 1 &lt; 2</p>'},
                }
            ]
        ),
        [("61", "#tram 1 < 2", "ed", "")],
    ),
    "telegram-chat": Sample("Telegram", "result.json", json.dumps(CHAT), CHAT_POSTS),
    "telegram-account": Sample(
        "Telegram",
        "result.json",
        json.dumps({"contacts": {"list": [{"name": "X"}]}, "chats": {"list": [CHAT]}}),
        CHAT_POSTS,
    ),
    "youtube": Sample(
        "YouTube’s API",
        "comments.json",
        json.dumps(
            {
                "items": [
                    {
                        "id": "y1",
                        "snippet": {"topLevelComment": youtube("y1", textDisplay="It&#39;s<br>on")},
                        "replies": {
                            "comments": [youtube("y1.a", textOriginal="<3", parentId="y1")]
                        },
                    }
                ]
            }
        ),
        [("y1", "It's\non", "@cy", ""), ("y1.a", "<3", "@cy", "y1")],
    ),
    "yt-dlp": Sample(
        "YouTube, by yt-dlp",
        "video.info.json",
        json.dumps(
            {
                "formats": [{"ext": "mp4"}],
                "comments": [
                    {"id": "y1", "text": "Hi", "parent": "root", "author": "@cy"}
                    | {"timestamp": UNIX_DAY, "author_is_uploader": False}
                ],
            }
        ),
        [("y1", "Hi", "@cy", "")],
    ),
    "youtube-downloader": Sample(
        "YouTube, by youtube-comment-downloader",
        "comments.json",
        lines(
            {"cid": "y1.a", "text": "Hi", "author": "@cy", "channel": "U1", "votes": "0"}
            | {"time_parsed": UNIX_DAY + 0.5}
        ),
        [("y1.a", "Hi", "@cy", "y1")],
    ),
}
QUALTRICS = (
    "StartDate,Status,ResponseId,Q1,Q2\n"
    "Start Date,Response Type,Response ID,Comment,What do you think of the tram?\n"
    + ",".join(
        f'"{{""ImportId"":""{name}""}}"' for name in ("startDate", "s", "r", "Q1", "Q2_TEXT")
    )
    + "\n2024-03-01,Survey Preview,R_0,East,Only trying the survey out\n"
    "2024-03-01,IP Address,R_1,East,It would get me to work on time.\n"
    "2024-03-02,IP Address,R_2,West,\n"
)
MTURK = (
    "HITId,Title,WorkerId,AssignmentStatus,WorkTimeInSeconds,Input.passage,Answer.side.label,"
    "Answer.comments,Approve,Reject\n"
    "H1,Pick a side,W1,Approved,20,Build the tram now,for,Nice task,,\n"
    "H1,Pick a side,W2,Rejected,1,Build the tram now,against,,,\n"
    "H1,Pick a side,W3,Submitted,1,Build the tram now,against,,,Too fast\n"
)
PRODIGY = lines(
    *(
        {"text": text, "label": label, "answer": answer, "_task_hash": 1, "_annotator_id": "ann"}
        for text, label, answer in [
            ("One", "FOR", "accept"),
            ("Two", "FOR", "reject"),
            ("Three", "AGAINST", "ignore"),
        ]
    )
)
