"""The subject, the parent and the chain above a post."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from annotator.corpus.context import LONGEST_CHAIN, post_context
from tests.factories import add_labels, add_posts
from tests.labelling.pages import answers_after, press


def add_chain(project, first_parent=""):
    """Three posts, each a reply to the one before. The last is the only one left to label."""
    add_posts(project, ["Close the <b>centre</b> to cars."], parent_key=first_parent)
    add_posts(project, ["Shops would suffer."], parent_key="p0")
    project.queue_rows.update(slots=0)
    fields = {"subject": "Car-free Sundays", "author": "kim", "columns": {"party": "Green"}}
    return add_posts(project, ["No, that's nonsense."], parent_key="p1", **fields)[0]


def test_a_post_without_context_costs_no_query(project, django_assert_num_queries):
    [post] = add_posts(project, ["Cars are fine."], author="kim", columns={"party": "Green"})
    with django_assert_num_queries(0):
        assert post_context(project, post) is None


@pytest.mark.parametrize(
    ("first_parent", "note"), [("", ""), ("gone", "not in the project"), ("p2", "form a loop")]
)
def test_a_chain_ends_at_its_start_a_missing_post_or_a_loop(project, first_parent, note):
    shown = post_context(project, add_chain(project, first_parent), LONGEST_CHAIN)
    assert shown.chain == ["Close the <b>centre</b> to cars.", "Shops would suffer."]
    assert note in shown.note and bool(note) == bool(shown.note)


def test_an_admin_is_warned_and_chooses_columns(project, owner, client_of):
    post = add_chain(project)
    project.imports.update(columns=["party"])
    client, url = client_of(owner), reverse("setup:context", args=[project.slug])
    assert "may give the answer away" in client.get(url).text
    assert post_context(project, post).columns == {}
    client.post(url, {"shown_columns": ["party", "author"]})
    project.refresh_from_db()
    assert post_context(project, post).columns == {"party": "Green", "author": "kim"}


@pytest.mark.parametrize("route", ["agreement:adjudicate", "results:post"])
def test_reviewers_see_the_chain(project, reviewer, client_of, route):
    post = add_chain(project)
    add_labels(project, "Ada", post, {"stance": "for"})
    page = client_of(reviewer).get(reverse(route, args=[project.slug, post.pk])).text
    for words in ("Car-free Sundays", "Shops would suffer.", "Close the &lt;b&gt;centre"):
        assert words in page
    assert "Green" not in page


@pytest.mark.django_db(transaction=True)
def test_an_annotator_sees_the_parent_and_asks_for_the_chain(project, alice, open_page):
    add_chain(project)
    page = open_page(alice)
    expect(page.locator("#text")).to_have_text("No, that's nonsense.")
    expect(page.locator("#context")).to_contain_text("Car-free Sundays")
    expect(page.locator("#context blockquote")).to_have_text(["Shops would suffer."])
    page.get_by_role("button", name="Show the whole chain").click()
    expect(page.locator("#context blockquote").first).to_contain_text("<b>centre</b>")
    expect(page.locator("#chain")).to_be_hidden()
    press(page, "1", "Enter")
    assert answers_after(project, 1) == {"stance": "for"}
