"""A scale's mean, through a change of mind about its values."""

import pytest
from django.core.management import call_command

from annotator.projects.models import Project
from tests.api.conftest import api_of  # noqa: F401
from tests.factories import make_project
from tests.learning.corpora import store_posts
from tests.results.conftest import label_at_random, run
from tests.setup.pages import address

KEY = "choice:anger"


@pytest.fixture
def project(db):
    project = make_project(topics=None, choices={"anger": {"values": [*range(5)], "ordered": True}})
    posts = store_posts(project, 60)
    label_at_random(project, posts[:50], list("01234") * 10, KEY)
    return project


def mean(project):
    return next(iter(run("shares", project, "--json")[KEY].values()))["mean"]["mean"]


def test_values_keep_their_scores_on_the_page(project, owner, client_of):
    client, page = client_of(owner), address("choice", project.questions.get(name="anger").pk)

    def send(changes):
        shown = {field.name: field.value() for field in client.get(page).context["form"]}
        data = {name: value for name, value in (shown | changes).items() if value is not None}
        return client.post(page, data | {"meaning": "same"}, follow=True).text

    for changes in ({"values": "don't know"}, {"value:0": "calm"}, {"place:4": -1}):
        assert "is saved" in send(changes) and mean(project) == pytest.approx(2)
    label_at_random(project, list(project.posts.order_by("id")[50:]), ["don't know"] * 10, KEY)
    assert mean(project) == pytest.approx(2)
    assert "is saved" in send({"score:4": 9}) and mean(project) == pytest.approx(3)
    assert "two values" in send({f"score:{it}": "" for it in ("calm", 1, 2, 3)})


def test_they_keep_them_through_the_api_and_an_archive(project, owner, api_of, tmp_path):  # noqa: F811
    route = f"/api/v1/projects/town/choices/{project.questions.get(name='anger').pk}/"
    api = api_of(owner)
    body = {"renamed": {"0": "calm"}, "values": ["unsure", "4", "3", "2", "1", "calm"]}
    [choice] = api.post(route, body | {"changes_meaning": False}).json()["choices"]
    assert choice["scores"] == {"4": 4, "3": 3, "2": 2, "1": 1, "calm": 0}
    assert mean(project) == pytest.approx(2)
    api.post(route, {"scores": {"calm": 0, "4": 1}})
    run("archive_project", project, str(tmp_path / "town.zip"))
    call_command("restore_project", "again", str(tmp_path / "town.zip"), "--no-wait")
    assert mean(Project.objects.get(slug="again")) == mean(project) == pytest.approx(0.5)
