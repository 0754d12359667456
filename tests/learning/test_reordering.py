import pytest

from ml.models.debate.classifiers import TopicClassifier
from ml.runs import pipeline
from tests.factories import add_posts, debate_texts, make_project
from tests.learning.studies import label, retrain


def test_the_next_posts_are_reordered_before_the_run_is_scored(db, monkeypatch):
    project = make_project(aim="classify", annotators_per_post=1)
    posts = add_posts(project, debate_texts(30), is_test=False)
    label(project, posts[:16])
    retrain(project)
    label(project, posts[16:20], shift=1)
    waiting = project.queue_rows.filter(post__in=posts[20:]).order_by("post")

    def ranks():
        return list(waiting.values_list("priority", flat=True))

    old, at_scoring, fits = ranks(), [], []
    score, fit = pipeline.group_report, TopicClassifier.fit
    monkeypatch.setattr(
        pipeline, "group_report", lambda *args: at_scoring.append(ranks()) or score(*args)
    )
    monkeypatch.setattr(
        TopicClassifier, "fit", lambda self, it: fits.append(len(it)) or fit(self, it)
    )
    retrain(project)
    assert max(at_scoring[0]) < min(old)
    assert at_scoring[0] == pytest.approx(ranks())
    assert fits.count(20) == 1
