import json

import krippendorff
import pytest
from django.core.management import call_command
from django.urls import reverse
from playwright.sync_api import expect

from annotator.agreement.disputes import open_disputes
from annotator.agreement.quality import annotator_quality
from tests.factories import CODEBOOK, add_labels, make_project
from tests.setup.pages import consensus

SCALE = {"ann": "1223345514", "ben": "1233445412"}


@pytest.fixture
def project(db):
    return make_project(**CODEBOOK)


@pytest.fixture
def labelled(project, posts):
    """Ben alone finds the first post irrelevant, and both the second."""
    for name, strengths in SCALE.items():
        for number, (post, strength) in enumerate(zip(posts, strengths, strict=True)):
            answers = {"choice:relevant": "no", "choice:strength": strength}
            if number > 1 or (number, name) == (0, "ann"):
                frame = "other" if (number, name) == (2, "ben") else "cost"
                answers |= {"choice:relevant": "yes", "stance": "for", "choice:frame": frame}
            add_labels(project, name, post, answers)


def test_each_choice_has_its_figures_and_a_shut_gate_counts_nowhere(labelled):
    found = json.loads(call_command("agreement", "town", "--json"))
    sizes = {"stance": 8, "choice:relevant": 10, "choice:frame": 8, "choice:strength": 10}
    assert {group: figures["n"] for group, figures in found.items()} == sizes
    scale, table = found["choice:strength"], [list(map(int, own)) for own in SCALE.values()]
    expected = krippendorff.alpha(table, level_of_measurement="ordinal")
    assert scale["alpha"] == pytest.approx(expected) and scale["weighted_kappa"] > scale["cohen"]
    assert list(scale["questions"]) == ["choice:strength"]
    assert not {"masi", "weighted_kappa"} & set(found["choice:relevant"])
    assert f"“strength” questions: ordinal α = {expected:.2f}" in call_command("agreement", "town")


@pytest.mark.slow
def test_every_page_shows_a_choice(project, labelled, reviewer, client_of):
    def page(name):
        query = {} if name == "disputes" else {"kind": "choice:strength"}
        address = reverse(f"agreement:{name}", args=["town"], query=query)
        return client_of(reviewer).get(address).text

    assert all("Weighted κ" in page(name) for name in ("dashboard", "pairs", "questions"))
    assert "are of “strength” answers" in page("annotators") and "1 × other" in page("disputes")
    ben = annotator_quality(project, "choice:frame")[1]
    assert ben.mix == [7 / 8, 0, 0, 0, 0, 1 / 8]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("key, frame", [("1", "cost"), ("2", None)])
def test_deciding_a_gate_shows_or_hides_what_is_behind_it(
    project, posts, labelled, reviewer, page_of, key, frame
):
    reviewer.user.username = "a" * 150
    reviewer.user.save()
    page = page_of(reviewer, viewport={"width": 390, "height": 800})
    page.goto(reverse("agreement:adjudicate", args=["town", posts[0].pk]))
    expect(page.locator("#undecided")).to_have_text("1 to decide")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.keyboard.press(key)
    expect(page.locator("[data-question='choice:frame']")).to_be_visible(visible=bool(frame))
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved 1 decision")).to_be_visible()
    assert consensus(project).get((posts[0].pk, "choice:frame")) == frame
    assert posts[0].pk not in [dispute.post_id for dispute in open_disputes(project)]
