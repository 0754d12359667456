from importlib import import_module

from django.apps import apps

from annotator.agreement.exclusion import set_excluded
from annotator.labelling.assignment import next_posts
from annotator.labelling.consensus import read_units
from annotator.labelling.submitting import adjudicate
from annotator.projects.models import Annotator, Role
from tests.factories import CODEBOOK, add_posts, debate_texts, label_next, make_member, make_project


def test_excluding_someone_gives_their_posts_back(project, owner, reviewer, alice, bob):
    [post] = add_posts(project, debate_texts(1))
    assert [label_next(it) for it in (alice, bob, reviewer)] == [post.pk, post.pk, None]
    set_excluded(owner, bob, True)
    assert project.queue_rows.get().missing == 1
    set_excluded(owner, bob, False)
    assert label_next(reviewer) is None
    set_excluded(owner, bob, True)
    assert [label_next(it) for it in (bob, alice, reviewer, owner)] == [None, None, post.pk, None]
    assert set(read_units(project)[0].answers) == {alice.pk, reviewer.pk}


def test_an_upgrade_gives_back_the_posts_of_those_who_were_excluded_before(
    project, owner, reviewer, alice, bob
):
    [post] = add_posts(project, debate_texts(1))
    label_next(alice), label_next(bob)
    Annotator.objects.filter(pk=bob.pk).update(is_excluded=True)
    import_module("annotator.labelling.migrations.0004_reopen_excluded").reopen(apps, None)
    assert [label_next(it) for it in (reviewer, owner)] == [post.pk, None]


def test_an_excluded_adjudicator_shuts_no_gate(db):
    project = make_project(**CODEBOOK)
    owner, judge, alice = (make_member(project, it, Role.ADMIN) for it in ("own", "judge", "alice"))
    [post] = add_posts(project, debate_texts(1))
    adjudicate(judge, post.pk, {"choice:relevant": "no"})

    def asked():
        [state] = next_posts(alice)
        return {each.key for each in state.open_to(alice.pk)}

    assert "stance" not in asked()
    set_excluded(owner, judge, True)
    assert "stance" in asked()
