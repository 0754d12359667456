import datetime
import io
import json
import zipfile

import pytest

from ml.refusal import Refusal

POSTS = [("1", "Yes, ban it"), ("2", 'A café; "the best"\nin town')]
CLEAN = 'id,text\n1,"Yes, ban it"\n2,"A café; ""the best""\nin town"\n'
OBJECTS = [{"id": int(key), "text": text} for key, text in POSTS]
LINES = "".join(f"{json.dumps(one)}\n" for one in OBJECTS)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_any_usual_encoding_gives_the_same_posts(read, encoding):
    assert read(CLEAN.encode(encoding)).posts == POSTS


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("café", "cp1252"),
        ("It is naïve to think that people will take the bus", "cp1252"),
        ("It’s “fine” – only £5…", "cp1252"),
        ("Señor Müller won’t pay €20", "cp1252"),
        ("これは日本語の文です", "cp932"),
        ("👨‍🎨 ✅", "utf-8"),
        ("a +AGE- ~{ab~} \x1b[31mred", "utf-8"),
    ],
)
def test_a_few_letters_are_enough_to_tell_the_encoding(read, text, encoding):
    assert read(f"id;text\n1;{text}\n".encode(encoding)).texts == [text]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [("Władze znowu kłamią", "cp1250"), ("C’est une très bonne idée", "cp1252")],
)
def test_an_export_full_of_english_and_addresses_keeps_its_letters(read, text, encoding):
    rows = "".join(f"{n};https://example.org/status/{n};Web App;{text} {n}\n" for n in range(20))
    assert read(f"id;url;source;text\n{rows}".encode(encoding)).texts[0] == f"{text} 0"


def test_an_accent_far_down_a_file_is_read(read):
    rows = "".join(f"{number},plain words and many more of them\n" for number in range(5000))
    assert read(f"id,text\n{rows}last,café\n".encode("cp1252")).texts[-1] == "café"


def test_a_guessed_code_page_is_reported(read):
    assert "Read as Windows-1250" in read("text\nZażółć\n".encode("cp1250")).notes[0]


def test_a_rare_encoding_can_be_named(read):
    assert read("text\nZażółć\n".encode("cp1250"), encoding="cp1250").texts == ["Zażółć"]


@pytest.mark.parametrize(
    "content",
    [
        'id;text\n1;Yes, ban it\n2;"A café; ""the best""\nin town"',
        'id\ttext\n1\tYes, ban it\n2\t"A café; ""the best""\nin town"\n',
        'text|id\nYes, ban it|1\n"A café; ""the best""\nin town"|2\n',
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("id,text", " ID , Text "),
        CLEAN.replace(',"', ', "'),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("\n2", "\n\n  \n,\n2") + ",\n,\n",
        CLEAN.replace("\n2", "\nid,text\n2"),
        f"Tram comments; spring, 2031\n\n{CLEAN}",
        f"Comment\nSource,the council\n{CLEAN}",
        f"sep=,\n{CLEAN}",
    ],
)
def test_the_way_a_table_is_saved_makes_no_difference(read, content):
    assert read(content).posts == POSTS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(OBJECTS, indent=2)),
        ("a.json", json.dumps({"about": {"tags": [{}]}, "keys": ["id"], "posts": OBJECTS})),
        ("a.json", LINES),
        ("a.JSONL", f"\n{LINES}  \n"),
        ("a.jsonl", json.dumps(OBJECTS)),
        ("a.jsonl", LINES.replace('"text"', '"Text"', 1)),
        ("export", LINES),
        ("a.json", json.dumps(OBJECTS, ensure_ascii=False).encode("utf-16")),
        ("unicode.txt", 'id\ttext\n1\tYes, ban it\n2\t"A café; ""the best""\nin town"\n'),
    ],
)
def test_every_format_gives_the_same_posts(read, name, content):
    assert read(content, name).posts == POSTS


def test_a_zipped_file_is_read(read):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("posts.csv", CLEAN)
        package.writestr("__MACOSX/._posts.csv", "")
    assert read(file.getvalue(), "posts.zip").posts == POSTS


def test_plain_text_has_a_post_on_each_line(read):
    lines = ["Yes, comment, please", '"No" she said', "id like that; really"]
    assert read("\r\n\r\n".join(lines), "posts.txt").texts == lines


def test_one_column_keeps_its_commas(read):
    assert read('text\nYes, ban it\n"No, don\'t"\n').texts == ["Yes, ban it", "No, don't"]


def test_a_header_with_two_marks_is_told_by_the_rows_even_with_a_nul(read):
    assert read("Age, in years;text\n1;Ye\0s\n2;No\n").texts == ["Yes", "No"]


def test_tabs_without_quoting_keep_their_quotes(read):
    content = 'id\ttext\n1\t"Never" she said\n2\t"Open to the end\n3\tLast\n'
    assert read(content, "a.tsv").texts == ['"Never" she said', '"Open to the end', "Last"]


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl"])
def test_ids_and_texts_are_kept_exactly(read, name):
    posts = [("007", "NA"), ("1234567890123456789", "null"), ("1.10", "123")]
    content = "id,text\n" + "".join(f"{key},{text}\n" for key, text in posts)
    if name == "a.jsonl":
        content = '{"id":"007","text":"NA"}\n{"id":1234567890123456789,"text":"null"}\n'
        content += '{"id":1.10,"text":123}\n'
    assert read(content, name).posts == posts


def test_what_no_database_stores_is_dropped(read):
    assert read('{"text": "a\\u0000b \\ud83d"}\n', "a.jsonl").texts == ["ab ?"]


def test_a_workbook_gives_its_numbers_and_dates_as_text(read, workbook):
    rows = [["Tram survey"], [], ["ID", "Text", "day"], [7, 123, datetime.date(2031, 2, 1)]]
    found = read(workbook(About=[["Read me"]], Data=rows), "a.xlsx")
    assert found.posts == [("7", "123")]
    assert found.entries[0].extra == {"day": "2031-02-01"}
    assert found.entries[0].row == 4
    assert "Only “Data” was read, of the sheets About, Data." in found.notes


def test_a_sheet_can_be_named(read, workbook):
    content = workbook(One=[["text"], ["first"]], Two=[["text"], ["second"]])
    assert read(content, "a.xlsx", sheet="two").texts == ["second"]


def test_an_id_that_a_spreadsheet_rounded_is_refused(read, workbook):
    with pytest.raises(Refusal, match=r"Row 2: a spreadsheet has rounded the id"):
        read(workbook(A=[["id", "text"], [1234567890123456789, "Hello"]]), "a.xlsx")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "id,text\n", "no rows"),
        ("a.csv", "id,colour\n1,red\n", "no text column.*“colour”"),
        ("a.csv", 'id,text\n1,"open\n2,next\n', "Row 2 has a double quote"),
        ("a.csv", "id,text\n1,Yes, ban it\n", "Row 2: it has 3 cells"),
        ("a.csv", "id,text\n1,fine\n2,\n", "Row 3: the text is empty"),
        ("a.csv", "```\nid,text\n1,a\n```", "code fence"),
        ("a.csv", b"\x89PNG\r\n\x1a\n" + bytes(range(32)) * 9, "not text"),
        ("a.csv", b"text\n" + "é\n".encode() * 50_000 + b"caf\xe9\n", "one encoding"),
        ("a.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0 locked", "without a password"),
        ("a.json", '[{"text": "a"}, {"text": "b"', "broken at item 2"),
        ("a.json", '{"text": {"0": "a"}}', "no list of objects"),
        ("a.json", '{"train": [{"text": "a"}], "test": [{"text": "b"}]}', "several lists"),
        ("a.jsonl", '{"text": "a"}\n{"text": b}\n', "Row 2: it is not valid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_broken_file_is_refused_with_its_cause(read, name, content, cause):
    with pytest.raises(Refusal, match=cause):
        read(content, name)


@pytest.mark.parametrize("header", ["text", "said"])
def test_a_row_of_familiar_words_is_not_taken_for_the_header(read, header):
    content = f"{header},type,parent\nOne,comment,post\nTwo,comment,post\n"
    assert read(content, columns={} if header == "text" else {header: "text"}).texts == [
        "One",
        "Two",
    ]
    with pytest.raises(Refusal, match="no text column"):
        read(content.replace(header, "words"))


def test_a_file_without_a_header_keeps_its_first_row(read):
    found = read('1,"Yes, ban it"\n2,text\n', no_header=True, columns={"column 2": "text"})
    assert [(entry.row, entry.text) for entry in found.entries] == [(1, "Yes, ban it"), (2, "text")]


def test_an_open_document_sheet_is_read(read):
    cells = "".join(
        f'<table:table-row><table:table-cell office:value-type="string"><text:p>{text}</text:p>'
        "</table:table-cell></table:table-row>"
        for text in ("text", "Hello")
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        package.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        package.writestr("content.xml", f'<table:table table:name="A">{cells}</table:table>')
    assert read(file.getvalue(), "upload").texts == ["Hello"]
