import json

import pytest
from django.core.management import call_command

from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from ml.refusal import Refusal
from ml.scheme_file import check_scheme
from tests.factories import CODEBOOK, make_project
from tests.files.archive.contents import exported

SCHEME = check_scheme(
    {"title": "Town", "stance": CODEBOOK["stance"], "choices": CODEBOOK["choices"]}
).codebook()
POSTS = (
    "id,text,parent_id,stance,relevant,frame,strength\n"
    "1,Shut it,,for,yes,cost,4\n2,Nice day,1,,no,,1\n"
)
LABELS = "id,annotator,question,value\n1,ann,choice:relevant,yes\n1,ann,choice:frame,safety\n"


def test_a_column_named_after_a_choice_answers_it(read):
    found = read("text,Relevant,choice:frame,strength\nOne,TRUE,Cost,3.0\n", codebook=SCHEME)
    assert found.answers == [
        {"choice:relevant": "yes", "choice:frame": "cost", "choice:strength": "3"}
    ]


def test_yes_is_not_the_first_point_of_a_scale(read):
    with pytest.raises(Refusal, match=r"“yes” is not a value of choice:strength here \(use 1, 2"):
        read("text,strength\nOne,yes\n", codebook=SCHEME)


def test_a_tools_question_finds_its_choice_by_its_values(read):
    result = {"from_name": "appeal", "type": "choices", "value": {"choices": ["safety"]}}
    task = {
        "data": {"text": "One"},
        "id": 1,
        "annotations": [{"completed_by": 1, "result": [result]}],
    }
    assert read(json.dumps([task]), "a.json", codebook=SCHEME).answers == [
        {"choice:frame": "safety"}
    ]


def test_choices_and_parents_survive_an_export_and_an_archive(db, store, tmp_path):
    project, second = make_project(**CODEBOOK), make_project("second", **CODEBOOK)
    store(project, POSTS)
    store(project, LABELS, "labels")
    assert project.posts.get(key="2").parent_key == "1"
    for table in ("posts", "labels"):
        call_command("export", "town", table, "--output", tmp_path / f"{table}.out")
        store(second, (tmp_path / f"{table}.out").read_text(), table)
    assert (tmp_path / "posts.out").read_text() == POSTS
    call_command("archive_project", "town", tmp_path / "town.zip")
    call_command("restore_project", "copy", tmp_path / "town.zip", "--no-wait")
    copy = Project.objects.get(slug="copy")
    assert load_codebook(copy) == load_codebook(project)
    assert [row["value"] for row in exported(copy, "labels")] == ["yes", "safety"]
    for table in ("posts", "labels", "consensus"):
        assert exported(copy, table) == exported(second, table) == exported(project, table)
    assert exported(project, "wide")[0]["choice:strength"] == "4"
