from dataclasses import asdict

import pytest
from django.utils import timezone

from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.models import Status
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.learning.runs.requesting import request_run, run_jobs
from ml.models.multilabel.analyses import Comparison, Spread, Welch
from tests.factories import add_labels, add_posts, debate_texts, make_project
from tests.learning.reading import address, read, words

TAGS = {"warm": "It is warm.", "<b>polite</b>": "It says please.", "rare": "It never applies."}


@pytest.fixture
def project(db):
    project = make_project(stance=None, topics=None, tags=TAGS)
    for number, post in enumerate(add_posts(project, debate_texts(14), is_test=False)[:12]):
        values = ["no" if number % 2 else "yes"] * 2 + ["no"]
        add_labels(project, "ann", post, {f"tag:{t}": v for t, v in zip(TAGS, values, strict=True)})
    request_run(project, forced="powerset-tfidf")
    finish_jobs(run_jobs(project))
    finish_predictions(project)
    return project


def test_it_scores_each_tag_and_pairs_them(project, admin_of):
    client = admin_of(project)
    response = client.get(address(project, "multilabel"))
    page = words(response)
    assert "powerset-tfidf chosen" in page and "warm 6 100.0" in page
    assert "rare 0 undefined It was never predicted" in page
    assert "<b>polite</b> + warm: 6 posts have both, where chance would give 3.0" in page
    for route in ("multilabel", "scores", "models", "learning", "results", "posts"):
        assert "<b>" not in client.get(address(project, route)).text


def test_an_analysis_is_asked_for_stopped_and_shown(project, admin_of):
    client, form = admin_of(project), {"analysis": "splits", "kind": "tag"}
    assert "Stop the splits" in words(client.post(address(project, "analyse"), form, follow=True))
    client.post(address(project, "analyse"), form | {"stop": ""})
    assert project.jobs.get(kind="analyse").status == Status.CANCELLED
    spreads = [Spread("mtl", 10, [0.5, 0.6], 0.55, 0.07), Spread("mtl-lp", 10, [], None, None)]
    found = Comparison("Jaccard", 12, spreads, [Welch("mtl", "mtl-lp", 0.021, 0.0312)])
    for name in ("splits", "curves"):
        stored = {"comparison": asdict(found), "finished_at": timezone.now()}
        project.analyses.create(name=name, kind="tag", **stored)
    page = read(client, project, "multilabel")
    assert "(mtl) against “Network by combination” (mtl-lp) 2.1 0.031" in page
    assert "p-values are optimistic" in page
