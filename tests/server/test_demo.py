import pytest

from annotator.learning.predictions.packing import finish_packing
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.projects.models import Project, Role
from annotator.results.study import load_study
from annotator.server import demo_projects
from ml.requests import CompareRequest, PlanRequest
from tests.factories import make_member


@pytest.mark.slow
def test_the_demo_shows_a_difference_and_a_models_worth(transactional_db, monkeypatch, client_of):
    monkeypatch.setattr(demo_projects, "FIRST_RUNS", {"car-free": "unigram"})
    monkeypatch.setattr(demo_projects, "end_with_parent", lambda: None)
    demo_projects.load_demo()
    project = Project.objects.get()
    finish_predictions(project)
    finish_packing(project)
    [precision] = load_study(project).plan(PlanRequest()).plans
    assert precision.worth > 1.5 * precision.n
    asked = CompareRequest(
        question="stance", value="for", by="district", groups=("Riverside", "Villages")
    )
    [found] = load_study(project).compare(asked).pairs
    assert found.effect.low > 0
    page = client_of(make_member(project, "owner", Role.ADMIN)).get("/projects/car-free/").text
    assert all(word in page for word in ("model-written", "model-labelled", "invented"))
