"""One fixed cast for every test: an owner, a reviewer, two annotators and an outsider."""

import gc
import os
import shutil
import sqlite3
import string

import pytest
from django.contrib.auth.models import User
from django.db.backends.signals import connection_created
from django.dispatch import receiver
from django.test import Client
from hypothesis import HealthCheck, settings

from annotator.core.caching import forget
from annotator.projects.models import Role
from annotator.settings import SIGN_IN_BACKEND
from tests.factories import PASSWORD, make_member, make_project

pytest_plugins = ["tests.selection"]

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")
# At its usual pace, the collector spends a tenth of a run on the objects of imported libraries.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()


@receiver(connection_created)
def keep_to_the_stock_limit(connection, **_):
    """Some builds of SQLite, such as Debian's, allow more variables than most users' do."""
    if connection.vendor == "sqlite":
        connection.connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)


@pytest.fixture(autouse=True)
def empty_cache():
    """Rolled-back ids come again, also in a module's fixture, which is made between two tests."""
    forget()
    yield
    forget()


@pytest.fixture
def project(db):
    return make_project()


@pytest.fixture
def owner(project):
    return make_member(project, "owner", Role.ADMIN)


@pytest.fixture
def reviewer(project):
    return make_member(project, "reviewer", Role.REVIEWER)


@pytest.fixture
def alice(project):
    return make_member(project, "alice")


@pytest.fixture
def bob(project):
    return make_member(project, "bob")


@pytest.fixture
def outsider(db):
    return User.objects.create_user("outsider", password=PASSWORD)


@pytest.fixture
def client_of():
    """Gives a client that is signed in as a member or a user."""

    def sign_in(person):
        client = Client()
        user = getattr(person, "user", person)
        client.force_login(user, SIGN_IN_BACKEND)
        return client

    return sign_in


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "The browser tests need Chromium: install it, or name it in CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_page(browser):
    """Gives a tab in a browser of its own. A script error or a breach of the CSP fails the test."""
    contexts, errors = [], []

    def note_breach(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    def open_tab(base_url, **options):
        contexts.append(browser.new_context(base_url=base_url, **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", note_breach)
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page_of(live_server, client_of, new_page):
    """Gives a browser tab on the test server, signed in."""

    def open_tab(person, **options):
        page = new_page(live_server.url, **options)
        cookies = client_of(person).cookies.items()
        page.context.add_cookies(
            [{"name": name, "value": each.value, "url": live_server.url} for name, each in cookies]
        )
        return page

    return open_tab


@pytest.fixture(scope="session")
def small_encoder(tmp_path_factory):
    """The folder of a real transformer, with three narrow layers of random weights."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    words = "sure maybe must plain love hate like fear bus tax the i"
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words.split(), *string.digits]
    BertTokenizer({token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=32,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)
