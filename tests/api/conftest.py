import pytest
from django.core.cache import caches
from rest_framework.test import APIClient

from annotator.api.tokens import create_token


@pytest.fixture(autouse=True)
def empty_throttles():
    caches["default"].clear()


@pytest.fixture
def api_of():
    """Gives a client that carries a new token of a member or a user, and sends JSON."""

    def connect(person):
        token = create_token(getattr(person, "user", person), "Tests")
        client = APIClient(headers={"Authorization": f"Bearer {token}"})
        client.default_format = "json"
        return client

    return connect
