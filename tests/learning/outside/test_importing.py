import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse

from annotator.learning.outside.models import OutsideAnswer
from annotator.setup.choices import edit_choice
from ml.questions import Description
from tests.factories import CODEBOOK, make_project
from tests.learning.corpora import store_posts
from tests.learning.outside.conftest import stored
from tests.results.conftest import run

BOTH = {("p0", "stance"): ("for", 0.9), ("p1", "stance"): ("against", None)}


@pytest.fixture
def project(db):
    project = make_project(**CODEBOOK)
    store_posts(project, 3)
    return project


@pytest.mark.parametrize(
    "text",
    [
        "id,question,value,probability\np0,stance,for,0.9\np1,stance,against,\np2,stance,,\n",
        "\ufeffID;Stance;Confidence\r\np0;FAVOR;0,9\r\np1; Against ;NA\r\n",
        "id,text,gpt4,probability\np0,Hello,for,90%\np1,,against,\n",
        "id,stance,predicted:stance,probability:stance\np0,against,for,.9\np1,for,against,\n",
        "id,annotator,question,value,probability\np0,x,stance,for,0.9\np1,x,stance,against,\n",
        "id,question,value,probability\np0,stance,against,.1\np0,stance,for,.9\np1,stance,against,",
        '{"id": "p0", "stance": "for", "probability": 0.9}\n{"id": "p1", "stance": "against"}\n',
    ],
)
def test_each_layout_gives_the_same_predictions(project, imported, text):
    assert "Stored 2 predictions of “gpt” on 2 posts." in imported(text)
    assert stored(project) == BOTH
    assert not project.annotations.exists() and not project.annotators.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,stance\np0,for\np9,for\n", "Row 3: no post .* “p9”(.|\n)*--skip-unknown"),
        ("id,stance\np0,maybe\n", "“maybe” is not a value(.|\n)*--value maybe=VALUE"),
        ("id,stance,probability\np0,for,85\n", "“85” is not a probability"),
        ("id,stance\np0,for\np0,against\n", "an earlier row says “for”"),
        ("id,gpt,claude\np0,for,for\n", "Several columns(.|\n)*--column gpt=stance"),
        ("key,stance\np0,for\n", "no id column"),
        ("id,stance\np0,NA\n", "no answer for any post"),
    ],
)
def test_a_faulty_file_names_its_cause_and_keeps_the_earlier_one(project, imported, text, cause):
    imported("id,stance\np2,for\n")
    with pytest.raises(CommandError, match=cause):
        imported(text)
    assert stored(project) == {("p2", "stance"): ("for", None)}


def test_predictions_are_replaced_by_name_follow_a_renaming_and_go(project, owner, imported):
    imported("id,stance\np2,for\n")
    text = "id,stance,gpt,strength\np0,against,for,3\np9,for,for,1\n"
    assert "in place of" in imported(text, "--skip-unknown", "--column", "gpt=stance")
    scale = Description(
        "choice:force", dict.fromkeys(["1", "2", "mid", "4", "5"], ""), ordered=True
    )
    edit_choice(owner, project.questions.get(name="strength"), scale, {"3": "mid"})
    assert stored(project) == {
        ("p0", "stance"): ("for", None),
        ("p0", "choice:force"): ("mid", None),
    }
    run("remove_predictions", project, "--name", "gpt")
    assert not OutsideAnswer.objects.exists() and not project.outside_models.exists()


@pytest.mark.parametrize(
    ("header", "options", "warning"),
    [
        ("gpt_label", ["--column", "gpt_label=stance"], "would count as people’s labels"),
        ("LLM stance", [], "import this file once more"),
        ("email", [], ""),
    ],
)
def test_a_posts_file_with_a_models_column_is_pointed_here(
    project, tmp_path, header, options, warning
):
    (path := tmp_path / "posts.csv").write_text(f"id,text,{header}\na,Ban cars.,for\n")
    said = run("import_posts", project, str(path), "--no-wait", *options)
    assert warning in said and ("import_predictions" in said) == bool(warning)


def test_the_preview_warns_of_a_models_labels(project, owner, client_of):
    file = SimpleUploadedFile("posts_gpt4.csv", b"id,text,stance\na,Ban cars.,for\n")
    page = client_of(owner).post(reverse("files:files", args=["town"]), {"file": file}, follow=True)
    assert "“posts_gpt4.csv” looks like a model’s work" in page.text


def test_the_api_imports_lists_and_removes(project, owner, api_of):
    api, route = api_of(owner), "/api/v1/projects/town/outside-models/"
    rows = [{"id": "p0", "stance": "for", "probability": 0.9}, {"id": "p1", "stance": "against"}]
    assert api.post(route, {"name": "gpt", "rows": rows}).status_code == 201
    assert stored(project) == BOTH
    file = SimpleUploadedFile("a.csv", b"id,stance\np0,for\n")
    assert api.post(route, {"name": "gpt", "file": file}, format="multipart").status_code == 201
    [model] = api.get(route).json()["models"]
    assert (model["posts"], model["origin"]) == (1, "the file a.csv")
    assert api.post(f"{route}{model['id']}/remove/").status_code == 204
    assert api.get(route).json() == {"models": [], "groups": []}
