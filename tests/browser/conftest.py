"""A real server with real workers, of the same size as the database under the other tests."""

import os

import pytest

from benchmarks.stack import running_stack
from tests.browser.steps import sign_in


@pytest.fixture(scope="session")
def server():
    team = bool(os.environ.get("TEST_DATABASE_URL"))
    with running_stack(*(["web", "quick", "bulk", "beat"] if team else ["serve"]), team=team) as it:
        yield it


@pytest.fixture
def admin(server, new_page):
    """A tab in which the server's first admin is signed in."""
    page = new_page(server.url)
    sign_in(page, "admin", server.admin_password())
    return page
