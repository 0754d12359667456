import pytest

from annotator.labelling.consensus import read_units
from annotator.labelling.models import Annotation
from tests.agreement.figures import independent_stances
from tests.factories import CODEBOOK, add_posts, make_project

TOWN = "/api/v1/projects/town/"
OFF_TOPIC = {"choice:relevant": "no", "choice:strength": "1"}


@pytest.fixture
def project(db):
    return make_project(**CODEBOOK)


@pytest.fixture
def body(project):
    return {"post": add_posts(project, ["Close it."])[0].pk, "answers": OFF_TOPIC}


def test_a_post_must_be_handed_out_and_its_questions_describe_themselves(body, alice, api_of):
    api = api_of(alice)
    refused = api.post(f"{TOWN}annotations/", body)
    assert refused.status_code == 409 and "not handed to you" in refused.json()["error"]
    _, stance, frame, scale = api.post(f"{TOWN}next/").json()["post"]["questions"]
    assert stance["only_if"] == {"choice:relevant": ["yes"]}
    assert frame["sentences"][0] == "The author writes about money."
    assert (scale["text"], scale["ordered"]) == ("How strongly?", True)
    assert api.post(f"{TOWN}annotations/", body).status_code == 201


def test_a_decision_is_logged_once_and_its_author_is_no_longer_independent(
    project, body, reviewer, api_of
):
    api = api_of(reviewer)
    first, again = (api.post(f"{TOWN}adjudications/", body).json() for _ in range(2))
    assert first == again and first["answers"] == OFF_TOPIC
    assert project.actions.filter(kind="adjudicate").count() == Annotation.objects.count() == 1
    api.post(f"{TOWN}next/")
    api.post(f"{TOWN}annotations/", body)
    assert [len(it.answers) for it in read_units(project)] == [1, 1]
    assert not independent_stances(project)
