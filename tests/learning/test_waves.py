"""The live model's score in each wave."""

from types import SimpleNamespace

import numpy as np
import pytest
from django.urls import reverse

from annotator.api.tokens import create_token
from annotator.core.caching import forget
from annotator.labelling.models import Reason
from annotator.learning.predictions.refreshing import finish_predictions
from annotator.learning.sections.waves import WavesRequest, _weights, wave_scores
from annotator.projects.models import Role
from ml.runs.scores import accuracy
from ml.runs.waves import score_waves
from tests.factories import add_labels, add_posts, debate_texts, make_member
from tests.learning.reading import read
from tests.learning.studies import label
from tests.results.conftest import run


def test_a_new_wave_that_the_model_gets_wrong_is_named(trained, admin_of, client):
    posts = add_posts(trained, debate_texts(140)[100:], columns={"forum": "new"})
    label(trained, [it for it in posts if int(it.key[1:]) % 3])
    label(trained, [it for it in posts if not int(it.key[1:]) % 3], shift=1)
    found = run("wave_scores", trained, "--json")
    old, new = found["waves"]
    assert (old["posts"], new["posts"], new["score"]["n"]) == (41, 40, 40)
    assert new["is_lower"] and not old["is_lower"] and new["difference"]["high"] < 0
    assert "worse on “new”" in read(admin_of(trained), trained, "waves", by="forum", period="")
    assert "no column" in read(admin_of(trained), trained, "waves", by="none")
    assert "n = 40" in run("wave_scores", trained, "--kind", "topic")
    token = create_token(make_member(trained, "owner", Role.ADMIN).user, "test")
    headers = {"Authorization": f"Bearer {token}"}
    assert client.get(reverse("api:waves", args=["trained"]), headers=headers).json() == found


def test_training_posts_count_out_of_fold_and_chosen_ones_not_at_all(trained):
    posts = add_posts(trained, debate_texts(300)[100:])
    for post in sorted(posts, key=lambda it: it.draw)[-25:]:
        add_labels(trained, "ann", post, {"stance": "for"}, reason=Reason.AIMED)
    live = finish_predictions(trained)
    live.held_out.filter(question__kind="stance").update(value="for")
    old, new = wave_scores(trained, live, WavesRequest()).waves
    assert old.score.value < 0.4 and new.score.n == 0 and new.score.value is None


def test_hard_posts_that_were_drawn_more_often_are_weighed_back():
    is_hard = np.arange(100) < 50  # a tenth of the corpus
    design = SimpleNamespace(chances=np.where(is_hard, 0.9, 0.1))
    evidence = SimpleNamespace(rows=np.arange(100), is_sampled=np.ones(100, bool), design=design)
    study = SimpleNamespace(posts=range(100), evidence=lambda _: evidence)
    rows = _weights(study, {1: {"stance": "for"}})[:, None] * np.c_[~is_hard, np.ones(100)]
    found = score_waves(accuracy("stance"), {"only": rows})["only"]
    assert found.score.value == pytest.approx(0.9) and found.difference.value is None


def test_intervals_allow_for_authors_who_are_hard_to_read():
    rng, covered, alarms = np.random.default_rng(0), 0, 0
    for _ in range(100):
        authors = {"a": np.arange(120) // 10, "b": 12 + np.arange(120) // 10}
        skill = rng.beta(1.5, 1, 24)  # 0.6 on average
        rows = {k: np.c_[rng.random(120) < skill[it], np.ones(120)] for k, it in authors.items()}
        found = score_waves(accuracy("stance"), rows, [authors])
        covered += found["a"].score.low < 0.6 < found["a"].score.high
        alarms += found["a"].is_lower or found["b"].is_lower
    assert covered >= 90 and alarms <= 10


def test_a_project_s_authors_widen_its_waves(trained):
    posts = add_posts(trained, debate_texts(160)[100:])
    label(trained, posts[:30])
    label(trained, posts[30:], shift=1)
    live = finish_predictions(trained)
    alone = wave_scores(trained, live, WavesRequest()).waves[1].score
    for place, post in enumerate(posts):
        trained.posts.filter(pk=post.pk).update(author=f"user{place // 10}")
    forget()
    together = wave_scores(trained, live, WavesRequest()).waves[1].score
    assert together.value == pytest.approx(alone.value)
    assert together.high - together.low > 2 * (alone.high - alone.low)
