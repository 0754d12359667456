from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from annotator.api.tokens import create_token
from annotator.projects.access import find_member
from annotator.projects.models import Role
from annotator.projects.resets import issue_reset
from annotator.setup.team import remove_member
from ml.refusal import Refusal
from tests.factories import PASSWORD, make_member, make_project

NEW = {"new_password1": "another long phrase", "new_password2": "another long phrase"}


def use(link):
    """Whether the link set a password."""
    client = Client()
    opened = client.get(link)
    return opened.status_code == 302 and client.post(opened.url, NEW).status_code == 302


def is_signed_in(client):
    return client.get(reverse("projects:list")).status_code == 200


def test_a_password_change_ends_every_other_way_in(alice, client_of):
    create_token(alice.user, "script")
    here, there, page = client_of(alice), client_of(alice), reverse("projects:account")
    assert "incorrectly" in here.post(page, NEW | {"old_password": "wrong"}).text
    here.post(page, NEW | {"old_password": PASSWORD})
    assert is_signed_in(here) and not is_signed_in(there) and not alice.user.tokens.exists()


def test_a_reset_link_works_once_and_ends_every_other_way_in(owner, alice, client_of):
    session = client_of(alice)
    create_token(alice.user, "made by whoever had the account")
    link = issue_reset(owner, alice)
    assert use(link) and not use(link)
    assert User.objects.get(username="alice").check_password(NEW["new_password1"])
    assert not is_signed_in(session) and not alice.user.tokens.exists()


@pytest.mark.parametrize("role", Role.values)
def test_no_link_for_an_account_with_a_place_in_anothers_project(owner, alice, role):
    other = make_project("other")
    make_member(other, "owner", Role.REVIEWER)
    elsewhere = make_member(other, "alice", role)
    for is_removed in (False, True):
        other.annotators.filter(pk=elsewhere.pk).update(is_removed=is_removed)
        with pytest.raises(Refusal, match="reaches beyond your projects"):
            issue_reset(owner, alice)


def test_only_the_servers_admin_resets_anyone(project, owner, alice):
    root = find_member(User.objects.create_superuser("root"), "town", Role.ADMIN)
    make_member(make_project("other"), "alice")
    with pytest.raises(Refusal, match="reaches beyond your projects"):
        issue_reset(owner, root)
    assert use(issue_reset(root, alice))


def test_a_link_ends_when_its_account_joins_another_project(owner, alice):
    client = Client()
    form = client.get(issue_reset(owner, alice)).url
    make_member(make_project("other"), "alice")
    assert "no longer works" in client.post(form, NEW).text
    assert User.objects.get(username="alice").check_password(PASSWORD)


def test_a_link_ends_with_its_issuers_rights(owner, alice):
    other = make_project("other")
    second, there = (make_member(other, name, Role.ADMIN) for name in ("second", "owner"))
    make_member(other, "alice")
    link = issue_reset(owner, alice)
    remove_member(second, there)
    assert not use(link)


def test_the_command_prints_a_link_for_the_servers_admin(db):
    User.objects.create_superuser("root")
    printed = StringIO()
    call_command("reset_password", stdout=printed)
    assert use(printed.getvalue().strip().removeprefix("http://127.0.0.1:8000"))
