"""Chats, streams, browser captures and surveys."""

import json

import pytest

from tests.files.imports.samples import lines


@pytest.mark.parametrize(
    "start, day",
    [
        ("03/02/2025, 18:04 - ", "03/02/2025"),
        ("2/3/25, 6:04\u202fPM - ", "2/3/25"),
        ("3/2/25, 6:04 p. m. - ", "3/2/25"),
        ("[03.02.25, 18:04:59] ", "03.02.25"),
        ("\u200e[2025-02-03 6:04:59 PM] ", "2025-02-03"),
        ("03.02.25, 18:04\xa0–\xa0", "03.02.25"),
        ("3.2.2025 klo 18.04 - ", "3.2.2025"),
        ("2025/2/3 下午6:04 - ", "2025/2/3"),
        ("[18:04, 03/02/2025] ", "03/02/2025"),
    ],
)
def test_a_whatsapp_chat(read, start, day):
    messages = [
        'Di changed the subject to "Road: shut?"',
        "Road: \u200eMessages are end-to-end encrypted.",
        "Di: Note: shut it,\r\n\r\nand soon <This message was edited>",
        "Ed: <Medien ausgeschlossen>",
        "Ed: This message was deleted",
        "~\u202fFay: IMG-20250203-WA0001.jpg (file attached)\nLook",
        "Ed: Se eliminó este mensaje.",
        *["Ed: No <Diese Nachricht wurde bearbeitet.>"] * 2,
    ]
    found = read("".join(f"{start}{it}\r\n" for it in messages), "_chat.txt")
    said = [("Di", "Note: shut it,\n\nand soon"), ("Fay", "Look"), ("Ed", "No"), ("Ed", "No")]
    assert [(it.author, it.text) for it in found.entries] == said
    assert found.entries[0].extra == {"date": day} and len(dict(found.posts)) == 4


def event(operation, key, text=None, did="did:a", collection="app.bsky.feed.post"):
    commit = {"operation": operation, "collection": collection, "rkey": key}
    return {"did": did, "kind": "commit", "commit": commit | {"record": text and {"text": text}}}


@pytest.mark.parametrize("write", [lambda it: lines(*it), json.dumps])
def test_jetstreams_later_events_edit_and_delete_posts(read, write):
    events = [
        *(event("create", key, key) for key in ("Gone", "Typo", "Stays")),
        event("create", "Left", "Left", did="did:b"),
        event("delete", "Gone"),
        event("delete", "Stays", collection="app.bsky.feed.like"),
        event("update", "Typo", "Mended"),
        {"did": "did:b", "kind": "account", "account": {"active": False, "status": "deleted"}},
    ]
    found = read(write(events), "a.json")
    assert found.texts == ["Stays", "Mended"]
    assert "Left out 2 rows of posts that were deleted later." in found.left_out


def captured(data, key="77"):
    return {"id": 1, "item_id": key, "source_platform": "a.example", "data": data}


USER = {"user_results": {"result": {"core": {"screen_name": "di"}}}}
TWEET = {"core": USER, "legacy": {"full_text": "Shut it", "created_at": "2025-02-03"}}
RETWEET = {"full_text": "RT @ed: Sh…", "retweeted_status_result": {"result": TWEET}}


@pytest.mark.parametrize(
    "data",
    [
        TWEET,
        {"tweet": TWEET},
        TWEET | {"legacy": TWEET["legacy"] | RETWEET},
        {"desc": "Shut it", "author": {"uniqueId": "di"}, "createTime": 1738600000},
        {
            "text": "Shut it",
            "user": {"unique_id": "di"},
            "create_time": 1738600000,
            "reply_id": "0",
        },
        {"caption": {"text": "Shut it"}, "user": {"username": "di"}, "taken_at": 1738600000},
        {"content": "<p>Shut it</p>", "account": {"acct": "di"}, "created_at": "2025-02-03"},
    ],
)
def test_a_zeeschuimer_capture(read, data):
    private = captured({"caption": {"text": "Hush"}, "user": {"is_private": True}}, "78")
    [post] = read(lines(captured(data), private), "a.ndjson").entries
    assert (post.id, post.text, post.author, post.parent_id) == ("77", "Shut it", "di", "")
    assert post.extra["date"].startswith("2025-02-03")


def test_a_post_that_was_captured_again_after_an_edit_refuses_no_file(project, store):
    first = store(project, lines(*(captured({"desc": it}) for it in "AB")), name="a.ndjson")
    later = store(project, lines(captured({"desc": "C"})), name="b.ndjson")
    assert project.posts.get().text == "A"
    assert "edited text" in first.message and "edited text" in later.message


@pytest.mark.parametrize("header", ["Respondent ID,Collector ID", "respondent_id,collector_id"])
def test_surveymonkeys_second_header_is_no_post(read, header):
    found = read(f"{header},Town,Why?\n,,Response,Open-Ended Response\n5,9,A b c,Too loud\n")
    assert found.posts == [("5", "Too loud")]


def test_qualtrics_previews_are_left_out_by_their_codes_too(read):
    rows = "".join(f"2025-02-03,{it},R_{it},It is fine\n" for it in (0, 1, 2, 16, 17))
    assert list(dict(read(f"StartDate,Status,ResponseId,Q1\n{rows}").posts)) == ["R_0", "R_16"]


def test_a_backslash_and_an_n_are_a_line_break_only_where_lines_would_break(read):
    typed = [r"Press y\n to agree", r"It is yes\no", r"Answer y\n"]
    assert read("\n".join(["text", *typed]), "a.tsv").texts == typed
    assert read("text\nNo.\\nNever\nA\\n\\nb\nso\\non\n").texts == [
        "No.\nNever",
        "A\n\nb",
        "so\non",
    ]
