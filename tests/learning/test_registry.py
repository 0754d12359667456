"""Models describe themselves, and a new one takes a module and a line."""

import re
import sys

import pytest
from django.urls import reverse

from annotator.core.jobs.inline import finish_jobs
from annotator.learning.models import PredictedAnswer
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.learning.runs.requesting import request_run, run_jobs
from ml.models import registry
from ml.models.registry import MODELS, cited_works, describe_system, model_class
from tests.factories import add_labels, add_posts, make_project
from tests.release.interface import versions_of


@pytest.mark.parametrize("blocks", versions_of("architecture.md"))
def test_the_model_in_the_docs_wins_a_run_and_is_shown(db, admin_of, tmp_path, monkeypatch, blocks):
    [example] = [block for block in blocks if "SPECS" in block]
    (tmp_path / "length.py").write_text(example)
    sys.modules.pop("length", None)  # the other version's
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(
        MODELS, "length", registry.load_specs([*registry.MODULES, "length"])["length"]
    )
    project = make_project(topics=None)
    posts = add_posts(project, [f"{n}{'o' * 50 * (n % 2)}" for n in range(12)], is_test=False)
    for number, post in enumerate(posts[:10]):
        add_labels(project, "ann", post, {"stance": ("for", "against")[number % 2]})
    request_run(project)
    finish_jobs(run_jobs(project))
    finish_predictions(project)
    rows = PredictedAnswer.objects.order_by("post").values_list("value", "model")
    assert list(rows)[10:] == [("for", "length"), ("against", "length")]
    admin = admin_of(project)
    page = admin.get(reverse("learning:scores", args=[project.slug])).text
    assert "“Length” (length)" in page and "Length (length)</option>" in page
    details = admin.get(reverse("learning:score_details", args=[project.slug])).text
    assert "the nearest mean length" in details


@pytest.mark.parametrize("spec", MODELS.values(), ids=MODELS)
def test_a_spec_fits_its_class(spec):
    model = model_class(spec.name)
    assert (model.name, model.slow) == (spec.name, bool(spec.reads and spec.reads.is_slow))


def test_a_system_is_described_and_cited_by_its_parts():
    name = "entail with entail-fast+ilp"
    assert re.fullmatch("an entailment .*, with a model of .*, then the ILP", describe_system(name))
    assert cited_works(name, {"entailment_model": "nli"}) == ["nli", "Hasan and Ng, 2012"]
