"""A study of 600 posts, and an outside model that is right on 85% of them."""

import numpy as np
import pytest

from tests.api.conftest import api_of  # noqa: F401
from tests.factories import make_project
from tests.learning.corpora import store_posts
from tests.results.conftest import run

POSTS = 600
SIDES = np.array(["for", "against"])
_rng = np.random.default_rng(0)
_is_against = _rng.random(POSTS) < 0.58
TRUTH = SIDES[1 * _is_against].tolist()
# It errs one way, so its own share is far off.
GOOD = SIDES[1 * (_is_against & (_rng.random(POSTS) > 0.26))].tolist()
NOISE = _rng.choice(SIDES, POSTS).tolist()


@pytest.fixture
def project(db):
    return make_project(topics=None)


@pytest.fixture
def posts(project):
    return store_posts(project, POSTS)


@pytest.fixture
def imported(project, tmp_path):
    """Gives a function that imports a text as a file of predictions."""

    def import_text(text, *options, name="gpt"):
        (path := tmp_path / "answers.csv").write_text(text, "utf-8")
        return run("import_predictions", project, str(path), "--name", name, *options)

    return import_text


def column(values, first=0):
    return "id,stance\n" + "".join(f"p{n},{it}\n" for n, it in enumerate(values, first))


def stored(project):
    models = project.outside_models.filter(is_ready=True)
    return {
        (it.post.key, it.question.key): (it.value, it.probability)
        for model in models
        for it in model.answers.select_related("post", "question")
    }
