import pytest
from django.urls import reverse

from annotator.core.pages.navigation import PLACES, navigation_rows, pages_of
from annotator.projects.models import Role
from tests.factories import make_member, make_project

pytestmark = pytest.mark.django_db


def shown(response):
    """Each row's titles, with a star on the current one."""
    request = response.wsgi_request
    rows = navigation_rows(request.member, request.path, request.resolver_match.view_name)
    return [["*" * link.is_current + link.title for link in row] for row in rows]


@pytest.mark.parametrize(
    ("role", "places"),
    [
        (Role.ANNOTATOR, ["*Overview", "Label"]),
        (Role.REVIEWER, ["*Overview", "Label", "Check"]),
        pytest.param(
            Role.ADMIN,
            ["*Overview", "Set up", "Label", "Check", "Results", "Settings"],
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_member_is_shown_exactly_the_pages_that_they_may_open(client, role, places):
    member = make_member(make_project(), "kim", role)
    client.force_login(member.user)
    assert shown(client.get("/projects/town/")) == [places]
    for page in pages_of(PLACES):
        address = reverse(page.route, args=["town"])
        response = client.get(address, follow=True)
        assert response.status_code == (200 if member.has_role(page.role) else 403), page
        if member.has_role(page.role) and not response.redirect_chain:
            assert f'href="{address}" aria-current=' in response.text, page


@pytest.mark.parametrize(
    ("address", "current"),
    [
        ("agreement/pairs/", ["*Check", "*Agreement"]),
        ("posts/doubts/", ["*Check", "*Doubts"]),
        ("scores/runs/", ["*Check", "*Scores", "*Runs"]),
        ("settings/choices/new/", ["*Set up", "*Questions"]),
        ("settings/log/", ["*Settings", "*Log"]),
    ],
)
def test_a_page_shows_where_it_stands(client, address, current):
    client.force_login(make_member(make_project(), "kim", Role.ADMIN).user)
    rows = shown(client.get(f"/projects/town/{address}"))
    assert [title for row in rows for title in row if title.startswith("*")] == current
