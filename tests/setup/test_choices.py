import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotator.api.tokens import create_token
from annotator.labelling.assignment import next_posts
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from tests.browser.steps import add_choice
from tests.factories import (
    CODEBOOK,
    SIDES,
    add_posts,
    answer_all,
    debate_texts,
    label_next,
    make_project,
    submit,
)
from tests.setup.pages import address, consensus, settle


@pytest.fixture
def project(db):
    return make_project(**CODEBOOK, annotators_per_post=1)


@pytest.fixture
def post(project, alice):
    """Answered with each question's first value."""
    [post] = add_posts(project, debate_texts(1))
    label_next(alice)
    return post


@pytest.fixture
def send(project, owner, client_of):
    """Sends a page's form as it is shown, with some fields changed."""

    def send(page, changes):
        client = client_of(owner)
        shown = {field.name: field.value() for field in client.get(page).context["form"]}
        data = {name: value for name, value in (shown | changes).items() if value is not None}
        text = client.post(page, data, follow=True).text
        settle(project)
        return text

    return send


def page_for(project, name):
    return address("choice", project.questions.get(name=name).pk)


def answers(project):
    return {key: value for (_, key), value in consensus(project).items()}


def test_answers_and_gates_follow_a_new_name_and_swapped_values(project, post, alice, send):
    before = answers(project)
    changes = {"name": "on topic", "value:yes": "no", "value:no": "yes", "values": "unsure: Hm."}
    assert "is saved" in send(page_for(project, "relevant"), changes | {"meaning": "same"})
    del before["choice:relevant"]
    assert answers(project) == before | {"choice:on topic": "no"} and not next_posts(alice)
    codebook = load_codebook(project)
    assert codebook.describe("choice:on topic").sentences == {"no": "", "yes": "", "unsure": "Hm."}
    assert (
        codebook.gates["stance"] == codebook.gates["choice:frame"] == {"choice:on topic": ("no",)}
    )


def test_values_are_reordered_and_dropped_without_moving_an_answer(project, post, send):
    before = answers(project)
    send(page_for(project, "strength"), {"place:1": 9, "value:5": ""})
    assert load_codebook(project).values("choice:strength") == ("2", "3", "4", "1")
    assert answers(project) == before


@pytest.mark.slow
def test_a_changed_gate_sets_answers_aside_and_brings_them_back(project, post, send):
    before = answers(project)
    send(page_for(project, "frame"), {"only_if": ["“relevant” is no"]})
    send(address("settings"), {"only_if": ["“strength” is 4", "“strength” is 5"]})
    assert set(answers(project)) == {"choice:relevant", "choice:strength"}
    send(page_for(project, "frame"), {"only_if": []})
    send(address("settings"), {"only_if": []})
    assert answers(project) == before


def test_a_new_choice_reopens_a_finished_post_for_it_alone(project, post, alice, send):
    send(address("new_choice"), {"name": "tone", "values": "calm\r\nangry: Shouts.\r\n"})
    [state] = next_posts(alice)
    assert [each.key for each in state.open_to(alice.pk)] == ["choice:tone"]


def test_a_choice_that_is_renamed_while_on_screen_keeps_its_answer(project, alice, send):
    [post] = add_posts(project, debate_texts(1))
    given = answer_all(next_posts(alice)[0])
    send(page_for(project, "strength"), {"name": "force"})
    submit(alice, post.pk, given)
    assert answers(project)["choice:force"] == "1"


def test_a_gate_and_its_value_that_are_renamed_while_on_screen(project, alice, send):
    [post] = add_posts(project, debate_texts(1))
    next_posts(alice)
    page = page_for(project, "relevant")
    assert "Someone is labelling" in send(page, {"value:yes": "no", "value:no": "yes"})
    send(page, {"name": "on topic", "value:no": "off"})
    send(page, {"value:off": "not at all"})
    submit(alice, post.pk, {"choice:relevant": "no", "choice:strength": "2"})
    assert answers(project) == {"choice:on topic": "not at all", "choice:strength": "2"}


def test_what_would_lose_an_answer_or_break_a_gate_is_refused(project, post, send):
    before, relevant = load_codebook(project), page_for(project, "relevant")
    for page, changes, cause in [
        (relevant, {"value:yes": "", "values": "maybe"}, "“yes” has answers"),
        (relevant, {"value:no": "Yes"}, "twice"),
        (relevant, {"value:no": ""}, "2 to 20 values"),
        (relevant, {"name": "Frame"}, "already a choice"),
        (relevant, {"only_if": ["“frame” is cost"]}, "form a circle"),
        (address("questions"), {"name-target": "frame"}, "already a choice"),
        (address("questions"), {"retire": relevant.split("/")[-2]}, "Change that gate first"),
    ]:
        assert cause in send(page, changes)
    assert load_codebook(project) == before and project.actions.count() == 1


def test_a_retired_choice_comes_back_with_its_answers(project, post, send):
    before, pk = answers(project), project.questions.get(name="frame").pk
    send(address("questions"), {"retire": pk})
    assert "choice:frame" not in answers(project)
    send(page_for(project, "relevant"), {"name": "on topic"})
    send(address("questions"), {"bring back": pk})
    assert answers(project)["choice:frame"] == before["choice:frame"]


def test_the_api_describes_the_choices(owner, client):
    headers = {"Authorization": f"Bearer {create_token(owner.user, 'test')}"}
    codebook = client.get("/api/v1/projects/town/", headers=headers).json()["scheme"]
    assert codebook["choices"]["strength"]["values"] == list("12345")
    assert codebook["choices"]["frame"]["only_if"] == {"choice:relevant": ["yes"]}
    assert codebook["stance_only_if"] == {"choice:relevant": ["yes"]}


@pytest.mark.django_db(transaction=True)
def test_the_new_project_form_makes_a_whole_codebook(project, owner, page_of):
    page = page_of(owner)
    page.goto(reverse("projects:new"))
    page.get_by_label("Title").fill("Bridge")
    for side, sentence in SIDES.items():
        page.fill(f"[name=side_{side}]", sentence)
    expect(page.get_by_label("most want answered")).to_be_hidden()
    for name, table in CODEBOOK["choices"].items():
        add_choice(page, name, table)
    page.get_by_role("button", name="Add a choice").click()
    stance = page.locator("[data-question=stance]")
    stance.get_by_label("Ask it").select_option(label="Depending on “relevant”")
    page.get_by_label("most want answered").select_option(label="frame")
    page.get_by_role("button", name="Create and upload").click()
    expect(page.get_by_role("alert")).to_contain_text("Tick the answers to “relevant”")
    stance.get_by_role("checkbox", name="yes").check()
    page.get_by_role("button", name="Create and upload").dblclick()
    page.wait_for_url("**/bridge/files/")
    assert load_codebook(Project.objects.get(title="Bridge")) == load_codebook(project)
    assert load_codebook(Project.objects.get(title="Bridge")).focus.name == "frame"
