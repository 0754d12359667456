import pytest

from annotator.labelling.assignment import next_posts
from annotator.labelling.consensus import read_units
from annotator.projects.questions import load_codebook
from tests.factories import CODEBOOK, add_labels, add_posts, debate_texts, make_project
from tests.setup.pages import settle

ANSWERS = {
    "choice:relevant": "yes",
    "stance": "for",
    "choice:frame": "cost",
    "choice:strength": "1",
}


@pytest.fixture
def project(db):
    project = make_project(**CODEBOOK, annotators_per_post=1)
    add_labels(project, "ann", *add_posts(project, debate_texts(1)), ANSWERS)
    return project


@pytest.fixture
def send(project, owner, api_of):
    """Posts to a route, in which a choice's name stands for its id."""
    api = api_of(owner)

    def send(route, body=None):
        ids = {it.name: it.pk for it in project.questions.filter(kind="choice")}
        return api.post(f"/api/v1/projects/town/{route.format_map(ids)}/", body or {})

    return send


def answers(project):
    return {unit.question.key: unit.consensus for unit in read_units(project)}


def test_a_new_choice_reopens_finished_posts_and_can_be_removed(project, alice, send):
    tone = {"name": "tone", "values": ["calm", "angry"], "only_if": {"stance": ["for"]}}
    shown = send("choices", tone | {"sentences": {"calm": "At ease."}}).json()["choices"][-1]
    assert shown.items() >= tone.items() and shown["sentences"] == {"calm": "At ease.", "angry": ""}
    settle(project)
    [state] = next_posts(alice)
    assert "choice:tone" in state.assignment(alice.pk).asked
    assert len(send("choices/{tone}/remove").json()["choices"]) == 3


def test_answers_sentences_and_gates_follow_new_names(project, send):
    send("choices/{relevant}", {"name": "on topic", "renamed": {"yes": "no", "no": "yes"}})
    shown = send("choices/{frame}", {"renamed": {"cost": "money"}}).json()
    frame = shown["choices"][1]
    assert frame["values"][:2] == ["money", "safety"] and frame["text"].startswith("What does")
    assert frame["sentences"]["money"] == "The author writes about money."
    assert frame["only_if"] == shown["stance_only_if"] == {"choice:on topic": ["no"]}
    assert answers(project).items() >= {"choice:on topic": "no", "choice:frame": "money"}.items()


def test_values_are_reordered_and_a_retired_choice_keeps_its_answers(project, send):
    send("choices/{strength}", {"values": ["3", "2", "1"], "is_retired": True})
    assert "choice:strength" not in answers(project)
    assert send("choices/{strength}", {"text": "How much?"}).json()["choices"][2]["is_retired"]
    send("choices/{strength}", {"is_retired": False})
    strength = load_codebook(project).describe("choice:strength")
    assert strength.values == ("3", "2", "1") and strength.ordered and answers(project) == ANSWERS


def test_the_stance_follows_its_new_gate(project, send):
    send("stance-gate", {"only_if": {"choice:relevant": ["no"]}})
    project.refresh_from_db()
    assert "stance" not in answers(project)
    assert send("stance-gate", {"only_if": {}}).json()["stance_only_if"] == {}
    project.refresh_from_db()
    assert answers(project) == ANSWERS


def test_what_would_lose_an_answer_or_break_a_gate_changes_nothing(project, send):
    before = load_codebook(project)
    for route, body, cause in [
        ("choices", {"name": "Frame", "values": ["a", "b"]}, "already a choice"),
        ("choices", {"name": "tone", "values": ["a", "a"]}, "twice"),
        ("choices", {"name": "tone", "values": ["a"]}, "2 to 20"),
        ("choices/{frame}", {"values": ["safety", "other"]}, "“cost” has answers"),
        ("choices/{frame}", {"renamed": {"cost": "other"}}, "cannot be joined"),
        ("choices/{frame}", {"renamed": {"cost": "other "}, "values": ["other ", "b"]}, "joined"),
        ("choices/{frame}", {"renamed": {"price": "money"}}, "no value “price”"),
        ("choices/{frame}", {"sentences": {"price": "Money."}}, "not among the values"),
        ("choices/{relevant}", {"only_if": {"choice:frame": ["cost"]}}, "circle"),
        ("choices/{relevant}", {"name": "on topic", "is_retired": True}, "would not be asked"),
        ("choices/{frame}/remove", {}, "Retire it instead"),
        ("stance-gate", {"only_if": {"choice:relevant": ["maybe"]}}, "no value “maybe”"),
    ]:
        response = send(route, body)
        assert response.status_code == 422 and cause in response.json()["error"], body
    assert load_codebook(project) == before and answers(project) == ANSWERS
