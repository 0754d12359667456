import csv
from itertools import count

import numpy as np
import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.agreement.exclusion import set_excluded
from annotator.files.archive.writing import archive
from annotator.files.exports.exporting import export
from annotator.files.exports.writers import FORMATS, write_jsonl
from annotator.files.imports.importing import restore_file
from annotator.files.layout import clean
from annotator.labelling.progress import project_progress
from tests.agreement.figures import agreement_document
from tests.factories import add_labels, add_posts, debate_texts, label_next, make_project
from tests.files.archive.contents import exported, results
from tests.files.exports.test_writers import AWKWARD
from tests.learning.studies import label, retrain
from tests.results.conftest import label_at_random

EVERY_KIND = {"targets": ["@mayor"], "tags": {"sure": "Is sure.", "=joke": "Jokes."}}
OPINIONS = ["support", "oppose", "neutral"]
QUESTIONS = {
    "stance": ["for", "against"],
    "target:@mayor": OPINIONS,
    'topic:tax: "local", né': OPINIONS,
    "tag:=joke": ["yes", "no"],
}
TEXT = AWKWARD.map(clean).filter(bool)
POST = st.tuples(TEXT, st.sampled_from(["", "for"]), st.sampled_from(["", "none", "sure"]), TEXT)
PEOPLE = [("-ann", "annotator"), ("Bo, Jr.", "annotator"), ("Ève", "adjudicator")]
numbers = count()


def new_project():
    return make_project(f"p{next(numbers)}", **EVERY_KIND)


@pytest.mark.parametrize("way", [*FORMATS, "archive"])
@settings(max_examples=3)
@given(st.lists(POST, min_size=3, max_size=8), st.randoms(use_true_random=True))
@pytest.mark.slow
def test_a_study_comes_back_with_equal_agreement_and_consensus(db, store, save, way, posts, chance):
    first, ids = new_project(), [f"={number}" for number in range(len(posts))]
    rows = [(key, *post) for key, post in zip(ids, posts, strict=True)]
    content = b"".join(write_jsonl(["id", "text", "stance", "tags", "+note"], rows))
    store(first, content, name="a.jsonl")
    answers = [
        (key, name, question, chance.choice(values), chance.choice(["no", "no", "yes"]), role)
        for key in ids
        for name, role in PEOPLE[: chance.choice([2, 2, 3])]
        for question, values in QUESTIONS.items()
    ]
    columns = ["id", "annotator", "question", "value", "suggested", "role"]
    store(first, b"".join(write_jsonl(columns, answers)), "labels", "a.jsonl")
    if way == "archive":
        second = restore_file(save(b"".join(archive(first).chunks)), f"p{next(numbers)}").project
    else:
        second = new_project()
        for table in ("posts", "labels"):
            store(second, b"".join(export(first, table, way).chunks), table, f"{table}.{way}")
    found = results(second)
    assert [(post["text"], post["+note"]) for post in found["posts"]] == [p[::3] for p in posts]
    assert found == results(first)


def test_an_excluded_annotator_stays_out_of_the_consensus_of_a_copy(owner, store):
    first, second = owner.project, make_project("copy")
    for project in (first, second):
        store(project, "id,text\n1,One\n")
    store(first, "id,annotator,stance\n1,ann,for\n1,bo,against\n", "labels")
    set_excluded(owner, first.annotators.get(name="bo"), True)
    store(second, b"".join(export(first, "labels").chunks), "labels")
    assert [row["value"] for row in exported(second, "consensus")] == ["for"]
    assert results(second) == results(first)


def test_no_tag_and_never_seen_differ_in_every_table(db, store):
    project = new_project()
    store(project, "id,text,tags\n1,One,none\n2,Two,\n")
    assert [row["tags"] for row in exported(project, "posts")] == ["none", ""]
    assert [row["tag:sure"] for row in exported(project, "wide")] == ["no", ""]
    assert {row["id"] for row in exported(project, "consensus")} == {"1"}
    assert exported(project, "labels") == []


def test_three_finished_posts_count_as_three_everywhere(project, alice, bob):
    add_posts(project, debate_texts(5))
    for person in [alice] * 3 + [bob] * 3:
        label_next(person)
    assert project_progress(project).finished == agreement_document(project)["stance"]["n"] == 3
    for table in ("labels", "consensus"):
        assert len({row["id"] for row in exported(project, table)}) == 3


def test_pseudonyms_replace_every_name(project, alice, bob):
    [post] = add_posts(project, ["A post."])
    for name in ("bob", "alice"):
        add_labels(project, name, post, {"stance": "for"})
    names = [row["annotator"] for row in exported(project, "labels", pseudonyms=True)]
    assert names == ["Annotator 2", "Annotator 1"]


def test_a_files_column_gives_way_to_one_of_ours(project, store):
    store(project, "id,text,test\n1,One,kept\n")
    [row] = exported(project, "wide")
    assert (row["test"] in ("yes", "no"), row["test (file)"]) == (True, "kept")


def test_the_command_predicts_every_question_of_every_post(project, tmp_path, capfd):
    label(project, add_posts(project, debate_texts(30))[:24])
    retrain(project)
    add_posts(project, ["I love the bus and I support the tax, truly."])
    capfd.readouterr()
    call_command("export", "town", "predictions")
    rows = list(csv.DictReader(capfd.readouterr().out.splitlines()))
    assert list(rows[0])[:5] == ["id", "question", "value", "probability", "model"]
    stances = {row["id"]: row["value"] for row in rows if row["question"] == "stance"}
    assert (len(stances), stances["p30"], stances["p29"]) == (31, "for", "against")
    assert {row["question"] for row in rows if row["id"] == "p30"} >= {"topic:bus", "topic:tax"}
    wide = exported(project, "wide")
    assert (wide[1]["stance"], wide[1]["topics:oppose"]) == ("against", "bus|tax")
    assert (wide[30]["stance"], wide[30]["predicted:stance"]) == ("", "for")
    call_command("export", "town", "wide", "--output", tmp_path / "wide.xlsx")
    assert (tmp_path / "wide.xlsx").read_bytes().startswith(b"PK")


def test_the_wide_table_gives_what_a_correction_of_ones_own_needs(project):
    posts = add_posts(project, [f"Remark w{n}x w{n}y" for n in range(60)], is_test=False)
    values = np.random.default_rng(0).choice(["for", "against"], 40).tolist()
    label_at_random(project, posts[:40], values)
    run = retrain(project, "unigram")
    wide = exported(project, "wide")
    held_out = run.held_out.filter(question__kind="stance").order_by("post")
    assert [row["predicted:stance"] for row in wide[:40]] == [it.value for it in held_out]
    for row, it in zip(wide, held_out, strict=False):
        assert float(row["probability:stance"]) == pytest.approx(it.probability, abs=1e-5)
        assert float(row["probability:stance=for"]) == pytest.approx(it.probabilities[0], abs=1e-5)
    assert [row["sampled:stance"] for row in wide] == values + [""] * 20
    assert [float(row["chance:stance"]) for row in wide] == pytest.approx([2 / 3] * 60)
    assert all(row["predicted:stance"] for row in wide)
