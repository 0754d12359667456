from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from annotator.agreement.effort import Effort, project_pace
from annotator.agreement.quality import annotator_quality
from annotator.labelling.adjudication import decide
from tests.factories import label_next, make_member, make_project


def test_each_figure_of_an_annotator_has_its_n(project, reviewer, posts, stances):
    stances("alice", "fff", seconds=20)
    stances("alice", "...a", seconds=0.3)
    stances("alice", "f", seconds=0.1)  # a correction, which is rightly quick
    stances("bob", "faa")
    decide(reviewer, posts[1], {"stance": "for"})
    alice, bob = annotator_quality(project, "stance")
    assert (alice.effort, bob.effort) == (Effort(4, 4, 20, 1), Effort(3, 0, None, 0))
    assert (alice.answers, alice.mix) == (4, [0.75, 0.25])
    assert (alice.with_others.value, alice.with_others.n) == (pytest.approx(1 / 3), 3)
    assert (alice.with_adjudicated.value, bob.with_adjudicated.value) == (1, 0)


def test_time_left_follows_the_last_weeks_pace(project, posts, alice):
    assert (project_pace(project).days_left, project_pace(project).hours_left) == (None, None)
    for days in (30, 2, 1, 1, 0):
        own = alice.annotations.filter(post=label_next(alice))
        own.update(created_at=timezone.now() - timedelta(days=days))
    pace = project_pace(project)
    assert (pace.missing, pace.recent) == (15, 4)
    assert (pace.days_left, pace.hours_left) == pytest.approx((7.5, 150 / 3600), rel=0.01)


def test_an_admin_excludes_and_undoes_it(project, owner, alice, stances, client_of):
    stances("alice", "f")
    client, address = (
        client_of(owner),
        reverse("agreement:exclusion", args=[project.slug, alice.pk]),
    )
    client.post(address, {"exclude": ""})
    assert "Undo the exclusion of alice" in client.post(address, {"exclude": ""}, follow=True).text
    assert "Exclude alice" in client.post(address, follow=True).text
    assert [action.kind for action in project.actions.order_by("id")][-2:] == ["exclude", "include"]
    assert project.actions.filter(kind="exclude").count() == 1


def test_another_projects_annotator_cannot_be_excluded(project, owner, client_of):
    stranger = make_member(make_project("other"), "stranger")
    address = reverse("agreement:exclusion", args=[project.slug, stranger.pk])
    assert client_of(owner).post(address, {"exclude": ""}).status_code == 404
