import io
import json
import zipfile

import pytest

from ml.refusal import Refusal
from tests.codebooks import make_codebook
from tests.files.archive.contents import exported
from tests.files.imports.samples import MTURK, PRODIGY, lines

TOPICS = [{"name": "fares"}, {"name": "tax: local, new"}]
TOPICS_CELL = json.dumps(TOPICS).replace('"', '""')
ANSWERS = {"topic:fares": "oppose", "topic:tax: local, new": "support", "stance": "for"}
SIDES_AND_TOPICS = make_codebook(sides={"for": "", "against": ""}, has_topics=True)


def annotation(who, cancelled=False, **controls):
    results = [
        {"from_name": name, "to_name": "post", "type": "choices", "value": {"choices": chosen}}
        for name, chosen in controls.items()
    ]
    return {"completed_by": who, "result": results, "was_cancelled": cancelled, "lead_time": 2.5}


def task(key, *annotations, **data):
    return {
        "id": 90,
        "data": {"id": key, "text": f"Post {key}", **data},
        "annotations": annotations,
    }


def said(found):
    return [(entry.id, entry.annotator, entry.answers) for entry in found.entries]


def ticked(found):
    return [
        (entry.annotator, [key for key, value in entry.answers.items() if value == "yes"])
        for entry in found.entries
        if "tag:humour" in entry.answers
    ]


def test_label_studio_topics_are_joined_to_their_names(read):
    done = annotation(1, stance_0=["oppose"], stance_1=["support"], post_stance=["for"])
    tasks = [task("a", done, annotation(2, cancelled=True), topics=TOPICS), task("b")]
    found = read(json.dumps(tasks), "a.json", values={"annotator:1": "Ann"})
    assert said(found) == [("a", "Ann", ANSWERS), ("b", "", {})]
    assert found.entries[0].seconds == 2.5


def test_label_studio_csv_with_topic_columns_is_read(read):
    found = read(
        "annotation_id,annotator,id,post_stance,stance_0,stance_1,stance_2,text,topics\n"
        f'5,1,a,for,oppose,support,,Post,"{TOPICS_CELL}"\n'
    )
    assert said(found) == [("a", "1", ANSWERS)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'annotation_id,annotator,id,text,topics\n5,1,a,Post,"{TOPICS_CELL}"\n'),
        ("a.json", json.dumps([{"annotation_id": 5, "annotator": 1, "topics": TOPICS}])),
    ],
)
def test_a_form_that_lost_labels_names_the_one_to_export(read, name, content):
    with pytest.raises(Refusal, match=r"lost its labels.*Export the project as JSON"):
        read(content, name)


def test_label_studio_choices_are_told_apart_by_their_values(read):
    first = annotation({"id": 1, "email": "a@example.org"}, stance=["humour"], side=["against"])
    found = read(json.dumps([task("a", first, annotation(2, side=["for"]))]), "a.json")
    assert ticked(found) == [("a@example.org", ["tag:humour"]), ("2", [])]
    assert [answers["stance"] for answers in found.answers] == ["against", "for"]


def test_label_studio_csv_holds_several_choices_as_json(read):
    found = read(
        "annotation_id,annotator,id,post_id,kinds,text\n"
        '1,1,90,a,"{""choices"":[""humour"",""certainty""]}",Post\n2,2,90,a,humour,Post\n'
    )
    assert ticked(found) == [("1", ["tag:certainty", "tag:humour"]), ("2", ["tag:humour"])]
    assert found.posts[0] == ("a", "Post")


def test_a_label_that_answers_no_question_is_not_dropped_in_silence(read):
    content = json.dumps([task("a", annotation(1, mood=["calm"], side=["for"]))])
    with pytest.raises(Refusal, match=r"“mood”.*answers no question"):
        read(content, "a.json")
    assert read(content, "a.json", columns={"mood": "ignore"}).answers == [{"stance": "for"}]


def test_flat_labels_that_answer_no_question_are_not_kept_as_a_column(read):
    content = "annotation_id,annotator,id,mood,side,text\n1,1,a,calm,for,Post\n2,2,a,sad,for,Post\n"
    with pytest.raises(Refusal, match=r"“mood”.*answers no question"):
        read(content)


def test_both_potato_exports_give_the_same_labels(read):
    labels = {"views": {"fares": "oppose", "tax: local, new": "support"}, "side": {"for": "for"}}
    lines = json.dumps({"instance_id": "a", "user_id": "ann", "labels": labels, "spans": {}})
    wide = (
        'instance_id,user_id,views.fares,side.against,"views.tax: local, new",side.for\n'
        "a,ann,oppose,,support,for\n"
    )
    for content, name in ((lines, "a.jsonl"), (wide, "a.csv")):
        assert said(read(content, name, "labels", SIDES_AND_TOPICS)) == [("a", "ann", ANSWERS)]


def test_potato_labels_need_their_posts_first(read):
    with pytest.raises(Refusal, match="Import the posts first"):
        read("instance_id,user_id,side.for\na,ann,for\n")


def test_doccano_has_a_file_for_each_annotator(read):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("ann.csv", "id,text,label,Comments\n1,One,,\n2,Two,,\n")
        package.writestr("bo.csv", "id,text,label,Comments\n1,One,humour#certainty,\n2,Two,,\n")
    found = read(file.getvalue(), "export.zip")
    assert ticked(found) == [("bo", ["tag:certainty", "tag:humour"])]
    assert "count as not labelled" in found.notes[0]


def test_doccano_may_have_an_annotator_who_did_nothing(read):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("admin.csv", "")
        package.writestr("ann.csv", "id,text,label,Comments\n1,One,humour,\n")
        package.writestr("bo.csv", "id,text,label,Comments\n")
    assert ticked(read(file.getvalue(), "export.zip")) == [("ann", ["tag:humour"])]


def test_a_data_field_is_not_the_answer_of_whoever_left_its_namesake_blank(read):
    tasks = [
        task("a", annotation(1), stance="against", question="Which side?"),
        task("b", annotation(1, stance=["for"]), stance="against", question="Which side?"),
    ]
    found = read(json.dumps(tasks), "a.json")
    assert found.answers == [{}, {"stance": "for"}]
    assert found.entries[0].extra == {"stance (data)": "against", "question": "Which side?"}


def test_a_corrected_answer_in_label_studio_stands(project, store):
    content = (
        "annotation_id,annotator,id,side,text,updated_at\n"
        "2,1,a,against,Post,2024-03-02T08:00:00Z\n1,1,a,for,Post,2024-03-01T08:00:00Z\n"
    )
    assert "the latest stands" in store(project, content).message
    assert [row["value"] for row in exported(project, "labels")] == ["against"]


def test_potatos_selects_free_text_and_dotted_names_are_no_topics(read):
    labels = {
        "q1.side": {"select-one": "for"},
        "why": {"text_box": "support"},
        "q2.views": {"U.S. fares": "oppose", "tax": "support"},
    }
    record = {"instance_id": "a", "user_id": "ann", "labels": labels}
    machine = record | {"user_id": "bot", "annotator_origin": {"kind": "llm"}}
    wide = (
        "instance_id,user_id,annotator_origin,q1.side.select-one,why.text_box,"
        "q2.views.U.S. fares,q2.views.tax\n"
        "a,ann,human,for,support,oppose,support\na,bot,llm,for,,,\n"
    )
    answers = {"stance": "for", "topic:u.s. fares": "oppose", "topic:tax": "support"}
    for content, name in ((lines(record, machine), "a.jsonl"), (wide, "a.csv")):
        found = read(content, name, "labels", SIDES_AND_TOPICS)
        assert said(found) == [("a", "ann", answers)]
        assert found.left_out == ["Left out 1 row from Potato’s machine raters."]


def test_rejected_assignments_of_mechanical_turk_are_no_answers(read):
    found = read(MTURK)
    assert set(found.texts) == {"Build the tram now"}
    assert [(e.annotator, e.answers, e.seconds) for e in found.entries if e.answers] == [
        ("W1", {"stance": "for"}, 20)
    ]
    assert found.left_out == ["Left out 2 answers of rejected assignments."]


def test_mechanical_turks_crowd_elements_are_read(read):
    start = "WorkerId,AssignmentStatus,Input.text,"
    form = json.dumps([{"side": {"for": False, "against": True}}]).replace('"', '""')
    for content in (
        f"{start}Answer.side.for,Answer.side.against\nW1,Approved,One,false,true\n",
        f'{start}Answer.taskAnswers\nW1,Approved,One,"{form}"\n',
    ):
        assert read(content).answers == [{"stance": "against"}]


def test_only_what_was_accepted_in_prodigy_is_a_stance(read):
    found = read(PRODIGY, "a.jsonl")
    assert found.answers == [{"stance": "for"}, {}, {}]
    assert found.left_out == ["Left out 2 answers that Prodigy marks as rejected or ignored."]


def test_a_decision_on_one_tag_says_nothing_of_the_others(read):
    content = PRODIGY.replace("FOR", "HUMOUR")
    assert read(content, "a.jsonl").answers == [{"tag:humour": "yes"}, {"tag:humour": "no"}, {}]


def test_prodigys_numbered_options_go_by_their_text(read):
    options = [{"id": 0, "text": "For"}, {"id": 1, "text": "Against"}]
    chosen = {"text": "One", "options": options, "accept": [1], "answer": "accept"}
    found = read(lines(chosen, chosen | {"text": "Two", "answer": "ignore"}), "a.jsonl")
    assert found.answers == [{"stance": "against"}, {}]
