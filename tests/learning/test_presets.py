import pytest
from django.urls import reverse

from annotator.learning.context import model_settings, project_context
from annotator.learning.predictions.staleness import live_run
from annotator.learning.reading.pace import note_pace
from annotator.projects.models import Role
from annotator.setup.configuration import change_settings
from ml.readers import ENTAILMENT_MODEL, REVISIONS, SENTENCE_MODEL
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
    assert names[1] == model_settings(make_project())["entailment_model"] == ENTAILMENT_MODEL


def test_the_operators_model_serves_every_preset(settings):
    encoders = project_context(make_project(models="best")).encoders
    assert encoders.entailment == settings.ENTAILMENT_MODEL
    assert encoders.sentence == settings.SENTENCE_ENCODER


def test_an_unknown_preset_is_refused_with_the_known_ones():
    with pytest.raises(Refusal, match="'quick', 'balanced' or 'best'"):
        check_scheme({"title": "Buses", "targets": ["buses"], "models": "huge"})


def test_settings_give_each_presets_score_and_this_machines_time(no_operators_choice, client_of):
    project = make_project(topics=None)
    add_posts(project, debate_texts(10))
    client = client_of(make_member(project, "owner", Role.ADMIN))
    address = reverse("setup:settings", args=[project.slug])
    assert "Balanced: macro-F1 70<" in client.get(address).text
    note_pace(project, 60)
    page = client.get(address).text
    assert "Balanced: macro-F1 70, about 10 minutes to read 10 of your posts" in page
    assert "Quick: macro-F1 63, about 4 minutes" in page
    change_settings(project.annotators.get(name="owner"), model_preset="best")
    assert "Best: macro-F1 78, about 30 minutes" in client.get(address).text


def test_a_run_follows_a_change_of_models(settings):
    project = make_project(topics=None)
    add_posts(project, debate_texts(2))
    settle(project)
    settings.IS_SENTENCE_ENCODER_SET = False
    change_settings(make_member(project, "owner", Role.ADMIN), model_preset="best")
    settle(project)
    assert live_run(project).settings["sentence_encoder"] == SENTENCE_MODEL
    assert project.runs.count() == 2
