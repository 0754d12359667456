import pytest
from django.core.management import CommandError, call_command

from tests.files.imports.test_choices import SCHEME


def who(found):
    return [(it.annotator, *it.answers.values()) for it in found.entries]


def test_annotators_are_found_beside_a_choice(read):
    found = read("text,coder,frame\nOne,ann,cost\nOne,bo,safety\n", codebook=SCHEME)
    assert who(found) == [("ann", "cost"), ("bo", "safety")]
    assert len(set(found.posts)) == 1


def test_one_empty_name_leaves_the_others_their_answers(read):
    found = read("text,coder,stance\nOne,ann,for\nOne,bo,for\nTwo,,against\n")
    assert who(found) == [("ann", "for"), ("bo", "for"), ("", "against")]
    assert len(set(found.posts)) == 2
    assert "Row 4 is the first whose annotator is empty" in found.notes[0]


@pytest.mark.parametrize("name", ["Coded by", "raterName", "Labeller", "Kodierer", "RA", "xyz"])
@pytest.mark.parametrize("ids", ["", "1122", "1234"])
def test_the_annotators_column_may_have_any_name(read, name, ids):
    rows = ["One,ann,for", "One,bo,for", "Two,ann,for", "Two,bo,against"]
    lines = map(",".join, zip(["id", *ids], [f"text,{name},stance", *rows], strict=False))
    found = read("\n".join(lines if ids else [f"text,{name},stance", *rows]))
    assert [it.annotator for it in found.entries] == ["ann", "bo"] * 2
    assert len(set(found.posts)) == 2


@pytest.mark.parametrize("name", ["party", "username", "wave"])
def test_copies_of_a_text_are_not_one_posts_annotators(read, name):
    last = "for" if name == "party" else "against"
    found = read(f"text,{name},stance\nOne,a,for\nOne,b,for\nTwo,a,for\nTwo,b,{last}\n")
    assert len(set(found.posts)) == 4 and not any(it.annotator for it in found.entries)


@pytest.mark.parametrize("kind", ["posts", "labels"])
def test_each_annotator_may_have_a_sheet(read, workbook, kind):
    def sheet(stance):
        return [["id", "text", "stance"], [1, "One", stance]]

    book = workbook(Ann=sheet("for"), Empty=[], Bo=sheet("against"), Final=sheet("for"))
    assert who(read(book, "a.xlsx", kind)) == [("Ann", "for"), ("Bo", "against")]
    assert who(read(book, "a.xlsx", kind, sheet="Bo", annotator="Bob")) == [("Bob", "against")]


def test_sheets_of_other_posts_are_no_annotators(read, workbook):
    book = workbook(May=[["text", "stance"], ["A", "for"]], June=[["text", "stance"], ["B", "for"]])
    assert who(read(book, "a.xlsx")) == [("", "for")]


def test_each_annotator_may_have_a_file(project, store, save):
    store(project, "id,text\n1,One\n")
    path = save("id,text,stance\n1,One,for\n", "sheet.csv")
    with pytest.raises(CommandError, match="--annotator NAME"):
        call_command("import_labels", "town", path, "--no-wait")
    for name in ("Ann", "Bo"):
        call_command("import_labels", "town", path, "--annotator", name, "--no-wait")
    assert sorted(project.annotations.values_list("annotator__name", flat=True)) == ["Ann", "Bo"]
