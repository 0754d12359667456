import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotator.labelling.assignment import next_posts
from annotator.projects.invites import accept_invite, create_invite, find_invite
from annotator.projects.models import Role
from annotator.setup.team import remove_member, set_role
from ml.refusal import Refusal
from tests.agreement.figures import agreement_document
from tests.factories import PASSWORD, add_posts, debate_texts, label_next, make_member, make_project
from tests.setup.pages import address


def link_in(page):
    return re.search(r'id="link">http://testserver([^<]+)', page.text)[1]


def sign_up(link, name, client=None):
    data = {"username": name, "password1": PASSWORD, "password2": PASSWORD}
    return (client or Client()).post(link, data, follow=True)


def test_an_invite_link_is_shown_once_and_lets_one_person_in(project, owner, client_of):
    admin = client_of(owner)
    link = link_in(admin.post(address("invite"), {"role": "reviewer", "note": "Cy"}, follow=True))
    assert link not in admin.get(address("team")).text
    assert sign_up(link, "cy").request["PATH_INFO"] == address("overview")
    assert project.annotators.get(user__username="cy").role == Role.REVIEWER
    assert sign_up(link, "dee").status_code == 404
    assert not User.objects.filter(username="dee").exists()


def test_a_link_expires_or_is_withdrawn(project, owner, client_of):
    expired = create_invite(owner, Role.ANNOTATOR)
    project.invites.update(expires_at=timezone.now() - timedelta(seconds=1))
    withdrawn = create_invite(owner, Role.ANNOTATOR)
    client_of(owner).post(address("withdraw_invite", project.invites.latest("id").pk))
    for link in (expired, withdrawn):
        assert "no longer works" in sign_up(link, "cy").text
    assert project.annotators.count() == 1


def test_a_taken_name_leaves_the_link_unused(project, owner):
    link = create_invite(owner, Role.ANNOTATOR)
    assert "already exists" in sign_up(link, "Owner").text
    assert sign_up(link, "cy").status_code == 200 and project.annotators.count() == 2


def test_of_two_who_opened_one_link_only_the_first_joins(project, owner, outsider):
    token = create_invite(owner, Role.ANNOTATOR).split("/")[-2]
    first, second = find_invite(token), find_invite(token)
    accept_invite(first, outsider)
    with pytest.raises(Refusal, match="has been used"):
        accept_invite(second, User.objects.create_user("late"))


def test_an_account_joins_but_a_member_gains_nothing(project, owner, alice, outsider, client_of):
    link = create_invite(owner, Role.ADMIN)
    assert "in this project already" in client_of(alice).post(link).text
    client_of(outsider).post(link)
    roles = dict(project.annotators.values_list("name", "role"))
    assert roles == {"owner": "admin", "alice": "annotator", "outsider": "admin"}


def test_someone_from_a_file_carries_on_their_work(project, owner, alice, client_of):
    person = project.annotators.create(name="rater 7")
    admin, data = client_of(owner), {"role": "annotator"}
    sign_up(link_in(admin.post(address("invite_annotator", person.pk), data, follow=True)), "cy")
    assert project.annotators.get(user__username="cy") == person
    assert admin.post(address("invite_annotator", alice.pk), data).status_code == 400


def test_removal_ends_access_and_keeps_work_and_kappa(project, owner, alice, bob, client_of):
    add_posts(project, debate_texts(4))
    for mine, theirs in ((0, 0), (1, 1), (0, 1)):
        label_next(alice, mine)
        label_next(bob, theirs)
    [held] = next_posts(alice)
    before, session = agreement_document(project), client_of(alice)
    client_of(owner).post(address("remove", alice.pk))
    assert session.get(address("overview")).status_code == 404
    project.mark_changed()
    assert agreement_document(project) == before and before["stance"]["n"] == 3
    assert project.queue_rows.get(post=held.row.post).slots == 2
    client_of(owner).post(address("role", alice.pk), {"role": "reviewer"})
    assert session.get(reverse("agreement:dashboard", args=["town"])).status_code == 200


def test_the_last_admin_stays(project, owner):
    for change in (lambda: remove_member(owner, owner), lambda: set_role(owner, owner, "reviewer")):
        with pytest.raises(Refusal, match="last admin"):
            change()


def test_a_removed_admins_links_die(project, owner):
    second = make_member(project, "second", Role.ADMIN)
    link = create_invite(second, Role.ADMIN)
    remove_member(owner, second)
    assert Client().get(link).status_code == 404


def test_another_projects_people_are_not_found(owner, client_of):
    stranger = make_member(make_project("other"), "stranger", Role.ADMIN)
    link = create_invite(stranger, Role.ANNOTATOR)
    client_of(owner).post(address("withdraw_invite", stranger.issued_invites.get().pk))
    assert Client().get(link).status_code == 200
    for name in ("role", "remove", "reset_link", "invite_annotator"):
        response = client_of(owner).post(address(name, stranger.pk), {"role": "admin"})
        assert response.status_code == 404
