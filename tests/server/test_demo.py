import csv

import pytest

from annotator.agreement.rounds import round_results
from annotator.labelling.models import Lane
from annotator.learning.predictions.packing import finish_packing
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.projects.models import Project, Role
from annotator.results.study import load_study
from annotator.server import demo_projects
from ml.agreement.reliability import RELIABLE, UNRELIABLE, weakest
from ml.requests import CompareRequest, PlanRequest
from tests.factories import make_member
from tests.learning.reading import words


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
    answer = client_of(make_member(project, "other", Role.ADMIN)).get("/projects/car-free/answer/")
    assert f"This uses {precision.n} of the 225 labelled posts" in words(answer)


@pytest.mark.slow
def test_the_demo_pilots_and_revises_even_if_it_is_interrupted(transactional_db, monkeypatch):
    monkeypatch.setattr(demo_projects, "FIRST_RUNS", {"car-free": "unigram"})
    monkeypatch.setattr(demo_projects, "end_with_parent", lambda: None)
    import_file, interrupted = demo_projects.import_file, set()

    def interrupt_each_pilot(project, kind, path, mapping):
        if "pilot" in path.name and path not in interrupted:
            interrupted.add(path)
            drawn = project.queue_rows.filter(lane=Lane.PILOT).values_list("post__key", flat=True)
            assert {it["id"] for it in csv.DictReader(path.read_text().splitlines())} == set(drawn)
            raise InterruptedError
        return import_file(project, kind, path, mapping)

    monkeypatch.setattr(demo_projects, "import_file", interrupt_each_pilot)
    for _ in range(2):
        with pytest.raises(InterruptedError):
            demo_projects.load_demo()
    demo_projects.load_demo()
    project = Project.objects.get()
    first, second, main = round_results(project)
    assert [weakest(it.groups).verdict for it in (first, second)] == [UNRELIABLE, RELIABLE]
    assert [it.versions for it in (first, second, main)] == [[1], [2], [2]]
    assert not project.is_piloting and project.recodings.count() == 1
