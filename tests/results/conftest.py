"""A study of 600 posts whose stance follows from their number."""

import json
from datetime import date, timedelta
from io import StringIO

import numpy as np
import pytest
from django.core.management import call_command
from django.db import transaction

from annotator.corpus.models import Post
from annotator.learning.models import PackedAnswers
from annotator.projects.models import Project
from tests.factories import make_project, question_for
from tests.learning.conftest import admin_of, trained, trained_once  # noqa: F401
from tests.learning.corpora import label_from_file, store_posts

POSTS, SAMPLED = 600, 240
_rng = np.random.default_rng(0)
PARTY = _rng.choice(["left", "right", "Middle & 5%"], POSTS, p=[0.45, 0.35, 0.2])
AGE, DAY = _rng.integers(18, 80, POSTS), _rng.integers(0, 120, POSTS)
IS_FOR = _rng.logistic(size=POSTS) < 1.6 * (PARTY == "left") + (DAY - 90) / 60
CELLS = {
    "party": PARTY.tolist(),
    "age": AGE.astype(str).tolist(),
    "posted": [str(date(2025, 1, 1) + timedelta(int(day))) for day in DAY],
    "size": ["0,5", "2"],
    "same": ["x"],
}


def label_at_random(project, posts, values, key="stance"):
    """As a file that was imported with --random."""
    source = project.imports.create(kind="labels", status="ready", is_random=True)
    for value in set(values):
        own = [post for post, it in zip(posts, values, strict=True) if it == value]
        label_from_file(project, own, value, key=key, source=source)


def predict(project, posts, probabilities, key="stance"):
    question = question_for(project, key)
    pack = PackedAnswers(question=question, values=list(project.describe(question).values))
    pack.posts, pack.answered_by, pack.is_whole, pack.is_fast = len(posts), {}, True, False
    records = np.zeros(len(posts), pack.record)
    records["post"], records["probabilities"] = [post.pk for post in posts], probabilities
    pack.content = records.tobytes()
    pack.save()


def run(command, project, *arguments):
    output = StringIO()
    call_command(command, project.slug, *arguments, stdout=output)
    return json.loads(output.getvalue()) if "--json" in arguments else output.getvalue()


@pytest.fixture(scope="module")
def study_once(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        project = make_project("study", topics=None)
        posts = store_posts(project, POSTS, CELLS)
        for number, post in enumerate(posts):
            post.author = f"Secret {number // 2 if number % 10 else 'busy'}"
        Post.objects.bulk_update(posts, ["author"])
        label_at_random(
            project, posts[:SAMPLED], np.where(IS_FOR, "for", "against")[:SAMPLED].tolist()
        )
        chances = 1 / (1 + np.exp(-2 * np.random.default_rng(1).normal(2 * IS_FOR - 1)))
        predict(project, posts, np.column_stack([chances, 1 - chances]))
        yield project.pk
        transaction.set_rollback(True)


@pytest.fixture
def study(study_once, db):
    return Project.objects.get(pk=study_once)
