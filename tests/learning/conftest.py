import pytest
from django.db import transaction

from annotator.projects.models import Project, Role
from tests.factories import add_labels, add_posts, debate_texts, make_member, make_project
from tests.learning.studies import label, retrain

ODD_ONE = f"{debate_texts(1)[0]} <b>100%</b> right, at the Café."


@pytest.fixture(scope="module")
def trained_once(django_db_setup, django_db_blocker):
    """Made once for a module's tests, each of which is rolled back to it.

    Posts p0 to p29 are labelled, p4 wrongly; p6 is disputed; p30 to p40 are open.
    """
    with django_db_blocker.unblock(), transaction.atomic():
        project = make_project("trained", annotators_per_post=1)
        texts = [*debate_texts(40), ODD_ONE]
        posts = add_posts(project, texts, is_test=False, columns={"forum": "secret forum"})
        project.imports.update(columns=["forum"])
        label(project, [post for post in posts[:30] if post.key != "p4"])
        label(project, [posts[4]], shift=1)
        add_labels(project, "ben", posts[6], {"topic:bus": "oppose"})
        retrain(project)
        yield project.pk
        transaction.set_rollback(True)


@pytest.fixture
def trained(trained_once, db):
    return Project.objects.get(pk=trained_once)


@pytest.fixture
def admin_of(client_of):
    return lambda project: client_of(make_member(project, "owner", Role.ADMIN))
