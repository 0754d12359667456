import pytest

from tests.factories import make_project, question_for
from tests.training.corpora import label_from_file, store_posts
from tests.training.reading import read


@pytest.fixture
def project(db):
    return make_project(topics=None)


def annotate(project, posts, value, *, shown, seconds):
    """The model would say `for`."""
    suggestion = {str(question_for(project, "stance").pk): "for"}
    label_from_file(project, posts, value, suggestion=suggestion, suggested=shown, seconds=seconds)


def test_it_compares_shown_with_withheld(project, admin_of):
    posts = store_posts(project, 80)
    annotate(project, posts[:36], "for", shown=True, seconds=5)
    annotate(project, posts[36:40], "against", shown=True, seconds=15)
    annotate(project, posts[40:60], "for", shown=False, seconds=10)
    annotate(project, posts[60:], "against", shown=False, seconds=20)
    annotate(project, posts[:10], "against", shown=True, seconds=1)  # second thoughts do not count
    page = read(admin_of(project), project, "suggestions")
    assert "accepted 90% of 40 suggestions" in page and "They save 9.0 seconds a post" in page
    assert "They sway people" in page and "+40.0" in page


def test_it_claims_nothing_from_a_few_posts(project, admin_of):
    annotate(project, store_posts(project, 3), "for", shown=True, seconds=5)
    page = read(admin_of(project), project, "suggestions")
    assert "too early to tell" in page and "They save" not in page and "nan" not in page.split()
