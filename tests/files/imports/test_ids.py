import pytest

from ml.refusal import Refusal


@pytest.mark.parametrize(
    "header",
    [
        "_id,id",
        "_id,tweet_id",
        "post_id,comment_id",
        "x,status_id",
        "x,tweetId",
        "status_id,doc_id",
    ],
)
def test_the_id_is_the_column_that_tells_the_posts_apart(read, header):
    assert read(f"{header},text\n7,a,One\n7,b,Two\n").posts == [("a", "One"), ("b", "Two")]


def test_a_workflows_status_is_no_id(read):
    assert read("status_id,text\n1,One\n1,Two\n").entries[0].extra == {"status_id": "1"}


@pytest.mark.parametrize(
    "name", ["in_reply_to_status_id", "reply_to_status_id", "parentId", "reply_to", "parent"]
)
def test_the_usual_names_of_a_parent(read, name):
    found = read(f"id,text,{name}\na,One,0\nb,Two,a\n")
    assert [it.parent_id for it in found.entries] == ["", "a"]


@pytest.mark.parametrize("name", ["parent", "reply_to", "in_reply_to_user_id"])
def test_a_column_that_names_no_post_is_no_parent(read, name):
    assert not any(it.parent_id for it in read(f"id,text,{name}\na,One,yes\nb,Two,yes\n").entries)


def test_rs_short_numbers_are_whole_ids_and_rounded_ones_are_not(read):
    found = read("id,text,parent_id\n1e+05,One,\n1.2e+07,Two,1e+05\n")
    assert [(e.id, e.parent_id) for e in found.entries] == [("100000", ""), ("12000000", "100000")]
    for key in ("1e+18", "1.23457e+11", "1.2E+11"):
        with pytest.raises(Refusal, match="rounded"):
            read(f"id,text\n{key},One\n")


@pytest.mark.parametrize("mark, name", [("\t", "a.tsv"), (",", "a.csv"), (" ", "a.txt")])
@pytest.mark.parametrize("names", [("", "", ""), ("", '"1"|', '"5"|'), ("", '"x"|', '"y"|')])
def test_a_table_that_r_wrote(read, mark, name, names):
    content = '{}"id"|"text"|"stance"\n{}"a"|"Say \\"no\\", I"|"for"\n{}"b"|"Two"|NA\n'
    found = read(content.format(*names).replace("|", mark), name)
    assert found.posts == [("a", 'Say "no", I'), ("b", "Two")]
    assert found.answers == [{"stance": "for"}, {}]


def test_an_unquoted_comma_is_not_taken_for_a_row_name(read):
    with pytest.raises(Refusal, match="needs double quotes"):
        read("id,text\n1,Yes, do\n2,No, never\n")


FILE = "ref,nr,text,to\na,1,Yes,\nb,2,Yes,\nc,3,Why,b\n"


@pytest.mark.parametrize("first", [{}, {"nr": "id"}])
def test_the_same_file_with_another_id_adds_no_post(project, store, first):
    store(project, FILE, columns=first)
    keys = list(project.posts.order_by("pk").values_list("key", flat=True))
    source = store(project, FILE, columns={"ref": "id", "to": "parent_id"})
    assert "3 posts of this file under other ids" in source.message
    posts = project.posts.order_by("pk").values_list("key", "parent_key")
    assert list(posts) == list(zip(keys, ["", "", keys[1]], strict=True))


def test_a_file_that_has_gained_ids_and_rows_adds_only_those_rows(project, store):
    store(project, "text\nOne\nTwo\n")
    assert store(project, "id,text\n1,One\n2,Two\n3,Three\n").post_count == 1


def test_another_file_keeps_a_post_that_only_repeats_a_text(project, store):
    store(project, "text\nYes\nOne\n")
    assert store(project, "id,text\n1,Yes\n2,Two\n3,Three\n").post_count == 3
