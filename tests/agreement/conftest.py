import pytest

from tests.factories import add_labels, add_posts, debate_texts

STANCES = {"f": "for", "a": "against"}


@pytest.fixture
def posts(project):
    return add_posts(project, debate_texts(10))


@pytest.fixture
def stances(project, posts):
    """Gives someone's stances, a letter for each post and a dot for none."""

    def give(name, letters, **fields):
        for post, letter in zip(posts, letters, strict=False):
            if letter != ".":
                add_labels(project, name, post, {"stance": STANCES[letter]}, **fields)

    return give


@pytest.fixture
def merged(project, posts):
    """On the first post, alice's answers on two merged topics conflict, and bob's do not."""
    add_labels(project, "alice", posts[0], {"topic:bus": "support", "topic:coach": "oppose"})
    add_labels(project, "bob", posts[0], {"topic:bus": "support", "topic:coach": "support"})
    project.questions.filter(name="coach").update(merged_into=project.questions.get(name="bus"))
    project.mark_changed()
    return posts[0]
