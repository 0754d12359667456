from annotator.learning.reading.pace import note_pace
from annotator.projects.models import Role
from tests.factories import add_posts, debate_texts, make_member, make_project


def test_the_models_are_listed_with_their_times_and_can_be_changed(db, settings, api_of):
    settings.IS_SENTENCE_ENCODER_SET = settings.IS_ENTAILMENT_MODEL_SET = False
    project = make_project(topics=None, models="balanced")
    add_posts(project, debate_texts(10))
    note_pace(project, 60)
    api = api_of(make_member(project, "owner", Role.ADMIN))
    address = f"/api/v1/projects/{project.slug}/models/"
    state = api.get(address).json()
    quick, balanced, best = state["options"]
    assert (state["models"], balanced["posts"], balanced["seconds"]) == ("balanced", 10, 600)
    assert quick["seconds"] < 600 < best["seconds"] and quick["macro_f1"] < best["macro_f1"]
    assert api.post(address, {"models": "huge"}).status_code == 400
    assert api.post(address, {"models": "best"}).json()["models"] == "best"
    project.refresh_from_db()
    assert project.model_preset == "best"
