import pytest

from annotator.labelling.assignment import next_posts
from annotator.projects.questions import load_codebook
from tests.codebooks import tag_sentences
from tests.factories import add_posts, answer_all, debate_texts, label_next, make_project, submit
from tests.setup.pages import address, consensus, settle


@pytest.fixture
def project(db):
    tags = {"anger": "The author is angry.", "hope": ""}
    return make_project(stance=None, topics=None, tags=tags, annotators_per_post=1)


@pytest.fixture
def post(project):
    return add_posts(project, debate_texts(1))[0]


@pytest.fixture
def change(project, owner, client_of):
    """Sends the form of the question with this name, or else the form for a new one."""

    def send(question=None, **data):
        pk = question and project.questions.get(name=question).pk
        page = address("question", pk) if pk else address("questions")
        text = client_of(owner).post(page, data, follow=True).text
        settle(project)
        return text

    return send


def test_answers_follow_a_renamed_tag(project, post, alice, change):
    label_next(alice)
    change("anger", name="rage", description="The author rages.", meaning="same")
    assert consensus(project) == {(post.pk, "tag:rage"): "yes", (post.pk, "tag:hope"): "yes"}
    assert tag_sentences(load_codebook(project))["rage"] == "The author rages." and not next_posts(
        alice
    )


def test_an_unused_tag_is_deleted_even_while_it_is_on_screen(project, post, alice, change):
    [state] = next_posts(alice)
    change("hope", change="delete")
    submit(alice, post.pk, answer_all(state))
    assert load_codebook(project).names("tag") == ["anger"]
    assert consensus(project) == {(post.pk, "tag:anger"): "yes"}


def test_a_used_tag_is_retired_and_brought_back_but_not_deleted(project, post, alice, change):
    label_next(alice)
    before = consensus(project)
    assert "Retire it instead" in change("hope", change="delete")
    change("hope", change="retire")
    assert consensus(project) == {(post.pk, "tag:anger"): "yes"}
    change("hope", change="bring back")
    assert consensus(project) == before


def test_a_finished_post_reopens_for_the_new_question_only(project, post, alice, change):
    label_next(alice)
    change(kind="target", name="the mayor")
    [state] = next_posts(alice)
    assert [each.key for each in state.open_to(alice.pk)] == ["target:the mayor"]
    label_next(alice)
    assert len(consensus(project)) == 3 and not next_posts(alice)


def test_a_bad_name_is_refused_and_what_was_typed_stays(project, change):
    before = load_codebook(project)
    rows = {f"name-{row.pk}": row.name for row in project.questions.all()}
    text = change(**rows, **{"name-tag": "Anger", "description-tag": "Once more."})
    assert "already a tag called “anger”" in text and 'value="Once more."' in text
    assert "cannot be called “none”" in change("hope", name="none")
    assert "posts have a column" in change(kind="target", name="Text")
    assert "Name: This field is required" in change("hope", name=" ")
    assert load_codebook(project) == before


def test_the_last_question_stays(project, change):
    change("hope", change="delete")
    for way in ("retire", "delete"):
        assert "nothing to ask" in change("anger", change=way)
    assert load_codebook(project).names("tag") == ["anger"]
