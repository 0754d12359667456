import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from ml.refusal import Refusal
from tests.codebooks import make_codebook
from tests.factories import make_project

FORM = {"title": "New", "top_topics": 5, "min_posts": 3, "annotators_per_post": 1, "test_share": 0}
NEW = reverse("projects:new")


def test_the_form_makes_a_project_of_any_mix_of_questions(owner, client_of):
    asks = {"side_for": "Yes.", "side_against": "No.", "has_topics": "on", "targets": " a  b \r\n"}
    response = client_of(owner).post(NEW, FORM | asks | {"tags": "joy: It says: hurray.\r\nhope"})
    project = Project.objects.get(slug="new-2")
    assert response.url == reverse("files:files", args=["new-2"])
    sides, tags = {"for": "Yes.", "against": "No."}, {"joy": "It says: hurray.", "hope": ""}
    assert load_codebook(project) == make_codebook(sides, ("a b",), tags, True)
    assert (project.top_topics, project.min_posts, project.test_share) == (5, 3, 0)
    assert project.annotators.get(user=owner.user).is_admin


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "asks nothing"),
        ({"side_for": "Yes."}, "a sentence for both sides"),
        ({"tags": "joy\nJoy: again"}, "“joy” is there twice"),
        ({"targets": "stance"}, "posts have a column"),
    ],
)
def test_a_bad_form_names_its_cause_and_keeps_what_was_typed(owner, client_of, fields, cause):
    text = client_of(owner).post(NEW, FORM | fields).text
    assert cause in text and 'value="New"' in text and Project.objects.count() == 1


def test_a_scheme_file_may_start_with_a_byte_order_mark(owner, client_of):
    file = SimpleUploadedFile("scheme.toml", 'title = "Café"\r\n[topics]\r\n'.encode("utf-8-sig"))
    client_of(owner).post(NEW, {"from_file": "", "file": file})
    assert Project.objects.get(slug="cafe").title == "Café"


@pytest.mark.parametrize(
    ("slug", "content", "cause"),
    [
        ("a", b'title = "A"\n[topics]\nmin_post = 3', "unknown key, “topics.min_post”"),
        ("a", b'title = "A"\n[stance]\nfor = "Yes."', "needs the key “stance.against”"),
        ("a", b'title = "A"\ntest_share = 0.9\n[topics]', "“test_share” is not valid"),
        ("a", b"title = A", "not valid TOML"),
        ("a", b'title = "Caf\xe9"', "not in UTF-8"),
        ("a b", b'title = "A"\n[topics]', "cannot be a project's short name"),
        ("town", b'title = "A"\n[topics]', "already a project"),
    ],
)
def test_the_command_refuses_a_bad_scheme(project, tmp_path, slug, content, cause):
    (tmp_path / "scheme.toml").write_bytes(content)
    with pytest.raises(CommandError, match=cause):
        call_command("create_project", slug, str(tmp_path / "scheme.toml"))
    assert Project.objects.count() == 1


def test_the_list_has_only_ones_own_projects(alice, outsider, client_of):
    make_project("other", title="Secret")
    text = client_of(alice).get(reverse("projects:list")).text
    assert "Town centre" in text and "Secret" not in text and NEW not in text
    assert "No projects yet" in client_of(outsider).get(reverse("projects:list")).text


def test_a_scheme_names_the_language_of_the_posts(db):
    assert load_codebook(make_project(language="DE")).language == "de"
    assert make_project("other").language == "en"
    with pytest.raises(Refusal, match="two letters of an ISO 639-1 code"):
        make_project("third", language="German")


def test_a_new_project_draws_by_lot_unless_its_aim_is_to_classify(db):
    new, classifying = make_project(), make_project("other", aim="classify")
    assert (new.aim, new.selection, new.show_suggestions) == ("estimate", "random", False)
    assert (classifying.aim, classifying.selection) == ("classify", "uncertain")
    with pytest.raises(Refusal, match="'estimate' or 'classify'"):
        make_project("third", aim="guess")
