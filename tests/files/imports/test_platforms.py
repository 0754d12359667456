import io
import json
import zipfile

import pytest

from ml.refusal import Refusal
from tests.files.imports.samples import CUT, DAY, LONG, QUALTRICS, SAMPLES, lines, message, tweet


@pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)
def test_a_platforms_file_gives_its_texts_ids_authors_dates_and_parents(read, sample):
    found = read(sample.content, sample.name)
    assert found.source == sample.source
    assert [(e.id, e.text, e.author, e.parent_id) for e in found.entries] == sample.posts
    is_guessed = sample.source.startswith("YouTube, by")  # from “2 years ago”
    assert found.entries[0].extra.get("date") == (None if is_guessed else DAY)
    assert not found.entries[0].extra.keys() & {"timestamp", "time_parsed"}


def test_a_first_reply_far_down_a_file_has_its_parent(read):
    content = lines(*(tweet(str(key), "Hi") for key in range(2001)))
    content += lines(tweet("9999", "So", in_reply_to_status_id_str="1"))
    assert read(content, "a.jsonl").entries[-1].parent_id == "1"


def test_a_retweet_of_a_reply_has_that_replys_parent(read):
    v1 = tweet("3", "RT @ann: So", retweeted_status=tweet("2", "So", in_reply_to_status_id_str="1"))
    reply = {"id": "2", "text": "So", "referenced_tweets": [{"type": "replied_to", "id": "1"}]}
    v2 = {"id": "3", "text": "RT @ann: So", "referenced_tweets": [{"type": "retweeted", "id": "2"}]}
    toot = {"id": "2", "content": "So", "account": {"acct": "ann"}, "in_reply_to_id": "1"}
    boost = toot | {"id": "3", "content": "", "in_reply_to_id": None, "reblog": toot}
    for record in (v1, {"data": [v2], "includes": {"tweets": [reply]}}, boost):
        [entry] = read(lines(record), "a.jsonl").entries
        assert (entry.id, entry.text, entry.parent_id) == ("3", "So", "1")


def test_a_written_line_break_is_a_tables_doing_and_never_a_platforms(read):
    flat = {"id": "1", "text": r"One\ntwo", "conversation_id": "1", "__twarc": {"version": "2"}}
    retweet = flat | {"id": "2", "referenced_tweets": [{"type": "retweeted", "id": "1"}]}
    assert read(lines(flat, retweet), "a.jsonl").texts == [r"One\ntwo"] * 2
    assert read("id_str,text\n1,One\\ntwo\n").texts == ["One\ntwo"]


def test_what_is_no_post_is_counted(read):
    assert read(SAMPLES["telegram-chat"].content, "a.json").left_out == [
        "Left out 1 row without a text.",
        "Left out 1 row of service messages.",
    ]
    found = read("text\n[deleted]\n[removed]\nMine says [deleted] now\n")
    assert found.texts == ["Mine says [deleted] now"]
    assert found.left_out == ["Left out 2 rows whose text was deleted or removed."]


def test_the_posts_are_found_in_an_accounts_zip_file(read):
    file, content = io.BytesIO(), SAMPLES["x-archive"].content
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("data/README.txt", "Your archive")
        package.writestr("data/tweets.js", content)
        package.writestr("data/tweets-part1.js", content.replace("41", "42"))
    assert [key for key, _ in read(file.getvalue(), "twitter.zip").posts] == ["41", "42"]


def test_a_researchers_own_columns_win_over_a_platforms(read):
    content = "id,text,title,selftext,stance\n1,My summary,Trams?,Yes.,for\n"
    assert read(content).posts == [("1", "My summary")]
    assert read("id,id_str,text\n1,1655800000000000101,Hi\n").posts == [("1", "Hi")]
    assert read("id,id_str,text\n1.6558E+18,1655800000000000101,Hi\n").posts[0][0].endswith("101")


def test_a_survey_loses_its_extra_headers_and_its_trial_runs(read, workbook):
    found = read(QUALTRICS)
    assert found.posts == [("R_1", "It would get me to work on time.")]
    assert "Left out 2 rows of Qualtrics’ extra header." in found.left_out
    rows = [["StartDate", "ResponseId", "Q1"], ["Startdatum", "Antwort-ID", "Und Sie?"]]
    sheet = workbook(A=[*rows, ["2024-03-01", "R_1", "Ich bin dafür"]])
    assert read(sheet, "a.xlsx").texts == ["Ich bin dafür"]


def test_a_cut_text_is_taken_whole_from_any_column_of_its_row(read):
    content = f'text,original\n"RT @bo: {CUT} https://t.co/a","{LONG}"\nLate again…,"{LONG}"\n'
    assert read(content).texts == [LONG, "Late again…"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Bus &amp;amp; tram &#8211; &quot;soon&quot;", 'Bus & tram – "soon"'),
        ("RT @ann: RT @bo: Trams", "Trams"),
        (r"One\n\nTwo", "One\n\nTwo"),
        *(
            (text, text)
            for text in (r"In C:\new", r"See a\b\nc", "B&B <b> ?a=1&copy=2 &nosuch;", "[1] {a}")
        ),
    ],
)
def test_a_text_is_stored_as_people_read_it(read, written, shown):
    assert read(f"id,text\n1,{written}\n").texts == [shown]
    assert read(f"id,text\n1,{written}\n", verbatim=True).texts == [written]


def test_a_nested_field_is_mapped_by_its_path(read):
    content = lines({"id": 1, "form": {"why": "It is quick", "lines": [{"a": "First line"}]}})
    assert read(content, "a.jsonl", columns={"form.why": "text"}).texts == ["It is quick"]
    assert read(content, "a.jsonl", columns={"form.lines.0.a": "text"}).texts == ["First line"]
    with pytest.raises(Refusal, match=r"The likeliest is “form.why”"):
        read(content, "a.jsonl")
    with pytest.raises(Refusal, match=r"JSON object or list.*such as “form.why”"):
        read(content, "a.jsonl", columns={"form": "text"})


def test_an_object_is_never_a_text(read):
    assert read(lines({"post": {"body": "It is quick"}}), "a.jsonl").texts == ["It is quick"]
    with pytest.raises(Refusal, match="Row 2, column “text”: it holds a JSON object or list"):
        read(json.dumps([{"text": "One"}, {"text": ["Two"]}]), "a.json")


def test_an_import_says_that_it_left_nested_fields_out_and_how_to_add_them(project, store):
    content = lines(tweet("1", "Hi", place={"name": "Downtown"}))
    assert "upload the file again" in store(project, content, name="a.jsonl").message
    assert "nested" not in store(project, "id,text\n2,Hello\n").message


def test_only_public_posts_are_imported(read):
    everyone = "https://www.w3.org/ns/activitystreams#Public"
    audiences = {
        "Open": ([everyone], []),
        "Short": (["as:Public"], []),
        "Unlisted": (["ed/followers"], [everyone]),
        "Followers": (["ed/followers"], []),
        "Direct": (["https://a.example/users/Public"], []),
        "To self": ([], []),
    }
    notes = [{"id": it, "content": it, "to": to, "cc": cc} for it, (to, cc) in audiences.items()]
    outbox = {"orderedItems": [{"type": "Create", "actor": "ed", "object": it} for it in notes]}
    found = read(json.dumps(outbox), "outbox.json")
    assert found.texts == ["Open", "Short"]
    assert found.left_out == ["Left out 4 rows of posts that are not public."]
    kinds = ("direct", "public", "private", "unlisted")
    statuses = [{"id": it, "content": it, "spoiler_text": "", "visibility": it} for it in kinds]
    assert read(json.dumps(statuses), "a.json").texts == ["public"]
    table = "content,spoiler_text,visibility,text\n" + "".join(f"x,,{k},{k}\n" for k in kinds)
    assert read(table).texts == ["public"]
    locked = tweet("2", "Locked") | {"user": {"screen_name": "bo", "protected": True}}
    assert read(lines(tweet("1", "Open"), locked), "a.jsonl").texts == ["Open"]


def test_an_accounts_private_chats_stay_out_unless_one_is_exported_alone(read):
    chats = [
        {"type": kind, "id": number, "messages": [message(1, kind)]}
        for number, kind in enumerate(["personal_chat", "public_channel", "private_group"], 1)
    ]
    assert read(json.dumps({"chats": {"list": chats}}), "result.json").texts == ["public_channel"]
    assert read(json.dumps(chats[2]), "result.json").texts == ["private_group"]
