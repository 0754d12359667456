import pytest

from annotator.files import limits
from annotator.files.imports.storing.summary import imported_parts
from ml.refusal import Refusal
from tests.files.archive.contents import exported
from tests.files.imports.test_choices import SCHEME as WITH_CHOICES

POSTS = "id,text\n1,One\n2,Two\n"
TARGETS = "Target,Tweet,Stance\nTram,One,FAVOR\nTram,Two,AGAINST\nTolls,Three,FAVOR\n"
DUMP = "id,text,lang\n" + "".join(f"{n},Post {n},{'en' if n % 2 else 'de'}\n" for n in range(400))


def said(found):
    return [(entry.id, entry.annotator, entry.answers) for entry in found.entries if entry.answers]


def test_each_coders_column_is_an_annotator(read):
    found = read("id,Ann,Bo,majority,notes\n1,for,,for,hm\n2,for,against,for,\n", kind="labels")
    assert [(key, name, *answers.values()) for key, name, answers in said(found)] == [
        ("1", "Ann", "for"),
        ("2", "Ann", "for"),
        ("2", "Bo", "against"),
    ]


def test_coders_unknown_codes_are_named(read):
    with pytest.raises(Refusal, match="column “coder1”: “7” is not a value of stance"):
        read("id,coder1,coder2\n1,7,8\n", kind="labels")


def test_a_labels_file_with_its_texts_makes_each_post_once(read):
    found = read("text,annotator,question,value\nOne,ann,stance,for\nOne,bo,stance,for\n")
    assert [(key, name) for key, name, _ in said(found)] == [
        (found.entries[0].id, name) for name in ("ann", "bo")
    ]


def test_labels_that_come_as_posts_are_named_as_labels(read):
    with pytest.raises(Refusal, match="it holds labels only"):
        read("id,annotator,question,value\n1,Ann Lee,topic:bus lane,oppose\n")


def test_a_coder_may_have_a_column_for_each_question(read):
    content = "id,stance_ann,frame_ann,bo frame\n1,for,cost,safety\n"
    assert said(read(content, kind="labels", codebook=WITH_CHOICES)) == [
        ("1", "ann", {"stance": "for"}),
        ("1", "ann", {"choice:frame": "cost"}),
        ("1", "bo", {"choice:frame": "safety"}),
    ]


def test_among_posts_a_coders_column_needs_a_coders_name_or_a_mapping(read):
    content = "id,text,coder1,coder2,thread\n1,One,for,against,for\n"
    assert [name for _, name, _ in said(read(content))] == ["coder1", "coder2"]
    assert said(read(content, columns={"thread": "stance by Cy"}))[0][1] == "Cy"


@pytest.mark.parametrize("kind", ["posts", "labels"])
@pytest.mark.parametrize("first", ["nr", "id"])
def test_a_sheet_of_text_annotator_and_label_makes_each_post_once(project, store, kind, first):
    content = "text,annotator,label\nOne,ann,for\nOne,bo,against\nTwo,ann,for\nTwo,bo,for\n"
    if kind == "posts":
        content = "".join(f"{n or first},{row}\n" for n, row in enumerate(content.splitlines()))
    assert store(project, content, kind).message.startswith("Imported 2 posts and 4 answers.")
    assert {row["annotator"] for row in exported(project, "labels")} == {"ann", "bo"}


def test_new_columns_reach_the_posts_that_are_there(project, store):
    store(project, "id,text,ward\n1,One,East\n2,Two,\n")
    message = store(project, "id,ward,party,author\n1,West,Red,ann\n2,West,,\n").message
    assert "Filled in “author”, “party”, “ward” on 1 earlier post." in message
    assert "differs in 1 cell" in message
    rows = [(row["ward"], row["party"], row["author"]) for row in exported(project, "posts")]
    assert rows == [("East", "Red", "ann"), ("West", "", "")]


def test_a_text_that_was_stored_verbatim_is_still_the_same_post(project, store):
    store(project, "id,text\n1,A &amp; B\n", verbatim=True)
    assert "already had 1 post" in store(project, "id,text\n1,A &amp; B\n").message


def test_several_targets_are_not_pooled_unless_that_is_asked_for(read):
    with pytest.raises(Refusal, match=r"several targets \(“Tram”, “Tolls”\)"):
        read(TARGETS)
    assert read(TARGETS, where=["target=tram"]).texts == ["One", "Two"]
    assert len(read(TARGETS, columns={"Target": "subject"}).texts) == 3
    assert "stances are pooled" in read(TARGETS.replace("Target", "claim")).notes[0]


def test_a_filter_keeps_the_rows_that_pass(read):
    assert read(DUMP, where=["lang!=de", "text~post 39"]).texts[:2] == ["Post 39", "Post 391"]
    assert read(DUMP, where=["id=7", "id=8"]).texts == ["Post 7", "Post 8"]
    with pytest.raises(Refusal, match=r"no column “langg”. Did you mean “lang”"):
        read(DUMP, where=["langg=en"])


def test_a_sample_is_fixed_by_its_seed_and_spread_over_the_file(read):
    header, *rows = DUMP.splitlines()
    drawn = [{int(key) for key, _ in read(DUMP, sample=50, seed=s).posts} for s in range(8)]
    backwards = read("\n".join([header, *reversed(rows)]), sample=50)
    assert {int(key) for key, _ in backwards.posts} == drawn[0] != drawn[1]
    assert {len(each) for each in drawn} == {50}
    assert 170 < sum(key < 200 for each in drawn for key in each) < 230


def test_a_sample_keeps_all_the_answers_on_a_post(read):
    rows = "".join(f"Post {n},{name},for\n" for name in ("ann", "bo") for n in range(20))
    found = read(f"text,annotator,label\n{rows}", sample=3)
    assert (len(found.entries), len(set(found.texts))) == (6, 3)


def test_a_part_may_come_from_a_file_past_the_limits(project, store, monkeypatch):
    for limit in ("FILE_BYTES", "ROWS"):
        monkeypatch.setattr(limits, limit, 10)
    source = store(project, DUMP, where=["lang=en"], sample=5, seed=3)
    assert source.post_count == 5
    assert imported_parts(project)[0].endswith(
        "A filter kept 200 of 400 rows: “lang” is “en”. "
        "A random sample of 5 was drawn from 200 rows, with the seed 3."
    )
    with pytest.raises(Refusal, match="limit of 10 rows"):
        store(project, DUMP, where=["lang=en"])
    with pytest.raises(Refusal, match="None of the 400 rows passes the filter"):
        store(project, DUMP, where=["lang=fr"])


def test_a_file_can_be_stated_to_be_a_random_sample_later(project, store):
    first = store(project, "id,text,stance\n1,One,for\n")
    assert not first.is_random
    assert "You stated" in store(project, "id,text,stance\n1,One,for\n", random=True).message
    first.refresh_from_db()
    assert first.is_random


def test_the_same_answers_under_a_second_name_get_a_warning(project, store):
    store(project, POSTS)
    labels = "id,annotator,stance\n1,ann,for\n2,ann,against\n"
    assert "Warning" not in store(project, labels, "labels").message
    differing = labels.replace("ann,", "bo,").replace("against", "for")
    assert "Warning" not in store(project, differing, "labels").message
    again = store(project, labels.replace("ann,", "Anna,"), "labels").message
    assert "2 of 2 new answers of “Anna” are the same as those of “ann”" in again


def test_a_title_of_two_cells_is_not_the_header(read):
    content = "Tram survey,2024\nnr,said,ward\n1,It is on,East\n2,It is off,West\n"
    for title in ("Tram survey", "Comment"):
        with pytest.raises(Refusal, match=r"likeliest is “said”\. Its columns are “nr”"):
            read(content.replace("Tram survey", title))


def test_a_cell_that_reads_post_is_not_the_header(read):
    rows = "".join(f"{n},Some words {n},{'post' if n == 11 else 'reply'}\n" for n in range(1, 15))
    with pytest.raises(Refusal, match="likeliest is “said”"):
        read(f"nr,said,kind\n{rows}")


def test_the_header_row_can_be_chosen(read):
    content = "id;text\nmade by;us\n\nnr,body\n1,One\n"
    assert read(content, header_row=4).texts == ["One"]
    with pytest.raises(Refusal, match="Row 9 is empty"):
        read(content, header_row=9)


def test_the_likeliest_column_is_sought_among_all(read):
    header, row = ",".join(f"c{n}" for n in range(30)), "1," * 29 + "What we said about it"
    with pytest.raises(Refusal, match=r"likeliest is “c29”.* and 18 more"):
        read(f"{header}\n{row}\n")
