import pytest
from django.urls import reverse

from annotator.learning.context import model_settings, project_context
from annotator.learning.predictions.staleness import live_run
from annotator.learning.reading.pace import note_pace
from annotator.projects.creating import memory_notice
from annotator.projects.models import Role
from annotator.setup.configuration import change_settings
from ml.readers import (
    BEST_ENTAILMENT_MODEL,
    EIGHT_BITS,
    ENTAILMENT_MODEL,
    REVISIONS,
    SENTENCE_MODEL,
    presets,
)
from ml.readers.presets import PRESETS
from ml.refusal import Refusal
from ml.scheme_file import check_scheme
from tests.factories import add_posts, debate_texts, make_member, make_project
from tests.learning.test_encoding import settle

pytestmark = pytest.mark.django_db


@pytest.fixture
def no_operators_choice(settings):
    settings.IS_SENTENCE_ENCODER_SET = settings.IS_ENTAILMENT_MODEL_SET = False


def test_each_preset_has_a_pinned_entailment_model_of_its_own(no_operators_choice):
    projects = [make_project(slug=it, models=it) for it in PRESETS]
    names = [project_context(project).encoders.entailment for project in projects]
    assert len({it.partition("#")[0] for it in names} & REVISIONS.keys()) == 3
    assert names[1] == ENTAILMENT_MODEL + EIGHT_BITS


def test_a_new_project_gets_the_large_model(no_operators_choice, monkeypatch):
    monkeypatch.setattr(presets, "MEMORY_FOR_BEST", 1)
    project = make_project()
    assert model_settings(project)["entailment_model"] == BEST_ENTAILMENT_MODEL + EIGHT_BITS
    assert not memory_notice(project)


def test_a_small_container_gets_the_smaller_model_and_is_told(
    no_operators_choice, monkeypatch, tmp_path, client_of
):
    (tmp_path / "none").write_text("max\n")
    (tmp_path / "limit").write_text("3000000000\n")
    limits = [tmp_path / it for it in ("missing", "none", "limit")]
    monkeypatch.setattr(presets, "CONTAINER_LIMITS", limits)
    project = make_project()
    assert project.model_preset == "balanced"
    assert make_project("chosen", models="best").model_preset == "best"
    client = client_of(make_member(project, "owner", Role.ADMIN))
    for route in ("setup:settings", "learning:scores"):
        assert "has 3.0 GB of memory" in client.get(reverse(route, args=[project.slug])).text


def test_an_earlier_project_keeps_its_model_until_an_admin_takes_the_offer(
    no_operators_choice, monkeypatch, client_of
):
    monkeypatch.setattr(presets, "MEMORY_FOR_BEST", 1)
    project = make_project(topics=None, models="balanced")
    add_posts(project, debate_texts(2))
    project.reads_in_eight_bits = False  # as the migration leaves it
    project.save()
    admin = make_member(project, "owner", Role.ADMIN)
    change_settings(admin, title="Buses", model_preset="balanced")
    assert model_settings(admin.project)["entailment_model"] == ENTAILMENT_MODEL
    client, offer = client_of(admin), reverse("setup:default_models", args=[project.slug])
    assert offer in client.get(reverse("learning:scores", args=[project.slug])).text
    assert offer not in client.post(offer, follow=True).text
    project.refresh_from_db()
    assert model_settings(project)["entailment_model"] == BEST_ENTAILMENT_MODEL + EIGHT_BITS


def test_the_operators_model_serves_every_preset(settings):
    encoders = project_context(make_project(models="best")).encoders
    assert encoders.entailment == settings.ENTAILMENT_MODEL
    assert encoders.sentence == settings.SENTENCE_ENCODER


def test_an_unknown_preset_is_refused_with_the_known_ones():
    with pytest.raises(Refusal, match="'quick', 'balanced' or 'best'"):
        check_scheme({"title": "Buses", "targets": ["buses"], "models": "huge"})


def test_settings_give_each_presets_score_and_this_machines_time(no_operators_choice, client_of):
    project = make_project(topics=None, models="balanced")
    add_posts(project, debate_texts(10))
    client = client_of(make_member(project, "owner", Role.ADMIN))
    address = reverse("setup:settings", args=[project.slug])
    assert "Balanced: macro-F1 70<" in client.get(address).text
    note_pace(project, 60)
    page = client.get(address).text
    assert "Balanced: macro-F1 70, about 10 minutes to read 10 of your posts" in page
    assert "Quick: macro-F1 63, about 4 minutes" in page
    change_settings(project.annotators.get(name="owner"), model_preset="best")
    assert "Best: macro-F1 79, about 30 minutes" in client.get(address).text


def test_a_run_follows_a_change_of_models(settings):
    project = make_project(topics=None, models="balanced")
    add_posts(project, debate_texts(2))
    settle(project)
    settings.IS_SENTENCE_ENCODER_SET = False
    change_settings(make_member(project, "owner", Role.ADMIN), model_preset="best")
    settle(project)
    assert live_run(project).settings["sentence_encoder"] == SENTENCE_MODEL
    assert project.runs.count() == 2
