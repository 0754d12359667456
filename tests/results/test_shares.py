"""Only a random sample backs an interval."""

import json
from io import StringIO

import numpy as np
import pytest
from django.core.management import call_command

from annotator.learning.models import PackedAnswers
from annotator.projects.models import IMPORTED
from ml.estimates.estimator import wilson
from tests.factories import (
    make_project,
    question_for,
)
from tests.learning.corpora import label_from_file, store_posts
from tests.learning.studies import label
from tests.results.figures import shares_document


@pytest.fixture
def project(db):
    return make_project(topics=None, annotators_per_post=1, test_share=0.5)


def share_of_for(project):
    return shares_document(project)["stance"]["for"]


def test_with_nothing_known_a_share_is_null(project):
    store_posts(project, 10)
    assert [share_of_for(project)[name] for name in ("share", "low", "high")] == [None] * 3


def test_the_start_of_the_test_order_gives_wilsons_interval(project):
    posts = store_posts(project, 200)
    sample = sorted((post for post in posts if post.is_test), key=lambda post: post.draw)[:40]
    label_from_file(project, sample[:12], "for")
    label_from_file(project, sample[12:], "against")
    label_from_file(project, [post for post in posts if not post.is_test][::2], "for")
    found = share_of_for(project)
    assert (found["share"], found["n"], found["basis"]) == (pytest.approx(0.3), 40, "sample")
    assert (found["low"], found["high"]) == pytest.approx(wilson(0.3, 40))


@pytest.mark.parametrize("left_out", [2, 4, 30])
def test_a_biased_file_gives_no_interval(project, left_out):
    posts = store_posts(project, 400)
    label_from_file(project, [post for n, post in enumerate(posts) if n % left_out], "for")
    found = share_of_for(project)
    assert (found["low"], found["high"], found["basis"]) == (None, None, "unbacked")


def test_labels_on_one_part_of_a_files_split_give_no_interval(project):
    posts = store_posts(project, 100, split="train", is_test=False)
    project.posts.filter(pk__gt=posts[49].pk).update(split="test", is_test=True)
    label_from_file(project, posts[:50], "for")
    assert share_of_for(project)["low"] is None


@pytest.mark.parametrize("split", ["", "train"])
def test_a_corpus_that_is_all_labelled_is_counted(project, split):
    posts = store_posts(project, 100, split=split)
    label_from_file(project, posts[:37], "for")
    label_from_file(project, posts[37:], "against")
    found = share_of_for(project)
    assert (found["share"], found["basis"]) == (pytest.approx(0.37), "counted")
    assert found["low"] == pytest.approx(wilson(0.37, 100)[0])


def test_each_posts_mean_answer_counts(project):
    posts = store_posts(project, 20, is_test=True)
    store_posts(project, 5, is_test=False)
    for name, value in (("ann", "for"), ("ben", "against"), ("cy", "against"), (IMPORTED, "for")):
        label_from_file(project, posts, value, name)
    assert share_of_for(project)["share"] == pytest.approx(1 / 3)


def test_copies_of_a_text_count_as_one_draw(project):
    posts = store_posts(project, 20, is_test=True)
    for post in posts:
        store_posts(project, 1, is_test=True, draw=post.draw)
    store_posts(project, 5, is_test=False)
    label_from_file(project, posts[:10], "for")
    label_from_file(project, posts[10:], "against")
    found = share_of_for(project)
    assert (found["n"], found["low"]) == (20, pytest.approx(wilson(0.5, 20)[0], abs=0.005))


def test_the_sample_corrects_a_biased_model_that_predicted_every_post(project):
    posts = store_posts(project, 400)
    label_from_file(project, [post for post in posts[:100] if post.is_test], "for")
    label_from_file(project, [post for post in posts[100:] if post.is_test], "against")
    rows = [
        (it.pk, 0, 0.9, False, (1, 0) if n < 100 else (0.5, 0.5), ()) for n, it in enumerate(posts)
    ]
    pack = PackedAnswers(
        question=question_for(project, "stance"),
        values=["for", "against"],
        **{"posts": 400, "answered_by": {}, "is_whole": False, "is_fast": False},
    )
    pack.content = np.array(rows, pack.record).tobytes()
    pack.save()
    alone = share_of_for(project)
    pack.is_whole = True
    pack.save()
    helped = share_of_for(project)
    assert (alone["basis"], helped["basis"]) == ("sample", "assisted")
    assert helped["high"] - helped["low"] < alone["high"] - alone["low"]
    assert helped["low"] < 0.25 < helped["high"]


def test_topics_that_a_file_chose_are_no_sample(trained):
    trained.posts.update(is_test=True)
    label(trained, trained.posts.filter(annotations=None).exclude(key="p40"))
    label_from_file(trained, [trained.posts.get(key="p40")], "support", key="topic:bus")
    found = shares_document(trained, topics=True)
    assert found["topic:bus"]["support"]["low"] is not None
    assert found["topic:tax"]["support"]["basis"] == "unbacked"


def test_the_command(project):
    label_from_file(project, store_posts(project, 30, is_test=True), "for")
    text, document = StringIO(), StringIO()
    call_command("shares", project.slug, stdout=text)
    call_command("shares", project.slug, "--json", stdout=document)
    assert "for      100.0%   95% interval 88.6% to 100.0%, n = 30" in text.getvalue()
    assert json.loads(document.getvalue()) == shares_document(project)
