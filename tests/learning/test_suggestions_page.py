import pytest

from annotator.labelling.models import Origin
from annotator.learning.sections.suggestions import suggestions_section
from tests.factories import (
    CODEBOOK,
    add_labels,
    add_posts,
    debate_texts,
    make_project,
    question_for,
)
from tests.learning.corpora import label_from_file, store_posts
from tests.learning.reading import read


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


def test_answers_behind_a_shut_gate_do_not_count(db):
    project = make_project("gated", **CODEBOOK)
    passed, own_no, outvoted, overruled = add_posts(project, debate_texts(4))
    ids = {key: str(question_for(project, key).pk) for key in ("choice:relevant", "stance")}
    # The first person takes the suggestion for the gate, and not the one for the stance.
    for post in (passed, own_no, outvoted, overruled):
        answers = {"choice:relevant": "no" if post == own_no else "yes", "stance": "against"}
        shown = {ids["choice:relevant"]: answers["choice:relevant"], ids["stance"]: "for"}
        add_labels(project, "ann", post, answers, suggestion=shown, suggested=True)
    for name in ("bob", "cleo"):
        add_labels(project, name, own_no, {"choice:relevant": "yes"})
        add_labels(project, name, outvoted, {"choice:relevant": "no"})
    add_labels(project, "judge", overruled, {"choice:relevant": "no"}, role=Origin.ADJUDICATOR)
    found = suggestions_section(project)
    assert (found.shown, found.whole.shown.value, found.answers.shown.value) == (4, 3 / 4, 4 / 5)


def test_it_claims_nothing_from_a_few_posts(project, admin_of):
    annotate(project, store_posts(project, 3), "for", shown=True, seconds=5)
    page = read(admin_of(project), project, "suggestions")
    assert "too early to tell" in page and "They save" not in page and "nan" not in page.split()
