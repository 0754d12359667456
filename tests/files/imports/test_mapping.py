import pytest

from annotator.files.imports.faults import FaultyFile
from ml.refusal import Refusal
from tests.codebooks import make_codebook


def yes(answers):
    return [key for key, value in answers.items() if value == "yes"]


def test_our_own_columns_need_no_mapping(read):
    found = read(
        "id,text,stance,split,subject,author,mayor oak,tags,mood\n"
        "1,Hello,For,TEST,Trams,ann, oppose ,humour|Certainty,calm\n"
    )
    (entry,) = found.entries
    assert (entry.split, entry.subject, entry.author) == ("test", "Trams", "ann")
    assert entry.extra == {"mood": "calm"}
    assert entry.answers == {
        "stance": "for",
        "target:Mayor Oak": "oppose",
        "tag:certainty": "yes",
        "tag:cost/benefit": "no",
        "tag:humour": "yes",
    }


def test_no_tag_differs_from_not_labelled(read):
    none, unseen, missing = read("text,tags\na,none\nb,\nc,NA\n").answers
    assert list(none.values()) == ["no", "no", "no"]
    assert unseen == missing == {}


def test_other_columns_are_never_taken_for_labels(read):
    (entry,) = read("text,thread_stance,kind,annotator\nHello,for,humour,ann\n").entries
    assert (entry.answers, entry.annotator) == ({}, "")
    assert list(entry.extra) == ["thread_stance", "kind", "annotator"]


def test_targets_named_in_cells_are_paired_with_their_stances(read):
    found = read(
        "Tweet,Target 1,Stance 1,Target 2,Stance 2,Test/Train/Dev\n"
        "One,Oak,FAVOR,Elm,NONE,Dev\nTwo,Elm,AGAINST,Oak,NONE,Test\n",
        codebook=make_codebook(targets=("Oak", "Elm")),
    )
    assert found.answers == [
        {"target:Oak": "support", "target:Elm": "neutral"},
        {"target:Elm": "oppose", "target:Oak": "neutral"},
    ]
    assert [entry.split for entry in found.entries] == ["dev", "test"]


def test_tags_over_several_columns_are_found_and_slips_reported(read):
    found = read(
        "Utterance ID No,Utterance,Category,second\n"
        "1,One,humour,certainty\n2,Two,certainty,humour\n3,Three,cost/benefit,certaintty\n"
    )
    assert found.posts[2] == ("3", "Three")
    assert yes(found.answers[2]) == ["tag:certainty", "tag:cost/benefit"]
    assert found.notes == ["“certaintty” was read as the tag “certainty”."]


@pytest.mark.parametrize(
    "content",
    [
        "text,tags\nOne,certaintty\n",
        "Utterance,Category\nOne,humour\nTwo,humour\nThree,uncertainty\n",
    ],
)
def test_an_unknown_tag_is_a_fault(read, content):
    with pytest.raises(FaultyFile, match="is not a tag here"):
        read(content)


def test_columns_and_values_can_be_mapped(read):
    found = read(
        "Notes\nnr,said,side,text\n4,Hello,1,x\n5,Bye,?,y\n",
        columns={"NR": "id", "said": "text", "side": "stance", "text": "ignore"},
        values={"1": "for", "stance:?": "ignore"},
    )
    assert found.posts == [("4", "Hello"), ("5", "Bye")]
    assert found.answers == [{"stance": "for"}, {}]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"nope": "text"}, "no column “nope”"),
        ({"a": "banana"}, "cannot be “banana”"),
        ({"a": "text", "b": "text"}, "Only one column can be the text"),
        ({"a": "text", "b": "question"}, "needs a value column"),
    ],
)
def test_a_wrong_mapping_is_refused(read, columns, cause):
    with pytest.raises(Refusal, match=cause):
        read("a,b\n1,2\n", columns=columns)


def test_every_fault_is_listed_by_row(read):
    with pytest.raises(FaultyFile) as refused:
        read("id,text,stance,split\n1,a,banana,\n2,b,for,\n\n,c,,\n4,d,none,later\n")
    assert [(fault.row, fault.column) for fault in refused.value.faults] == [
        (2, "stance"),
        (5, ""),
        (6, "split"),
        (6, "stance"),
    ]
    assert "“banana” is not a value of stance here (use for, against)" in str(refused.value)


def test_posts_without_ids_get_the_same_ones_in_every_file(read):
    first, again, _ = read("text\nSame\nSame\nOther\n").entries
    assert first.id == read('["Other", "Same"]', "a.json").entries[1].id
    assert again.id == f"{first.id}-2"


def test_labels_have_an_answer_on_each_row(read):
    found = read(
        "id,annotator,question,value,suggested,role\n"
        "1,ann,topic:Tax: local,support,yes,\n1,bo,Stance,against,,adjudicator\n",
        kind="labels",
    )
    ann, bo = found.entries
    assert (ann.answers, ann.circumstances.suggested) == ({"topic:tax: local": "support"}, True)
    assert (bo.answers, bo.adjudicated) == ({"stance": "against"}, True)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,ann,tag:rude,yes", "“tag:rude” is not a question here"),
        ("1,ann,stanse,for", "“stanse” is not a question here"),
        ("1,ann,tag:humour,support", "“support” is not a value of tag"),
        ("1,,stance,for", "the annotator is empty"),
        ("1,ann,,for", "“question” is empty"),
    ],
)
def test_a_faulty_label_is_named(read, row, cause):
    with pytest.raises(FaultyFile, match=f"Row 2.*{cause}"):
        read(f"id,annotator,question,value\n{row}\n", kind="labels")
