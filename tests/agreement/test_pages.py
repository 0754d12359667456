import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator.labelling.answers import add_annotation
from tests.factories import add_labels, add_posts, debate_texts, make_project, question_for

PAGES = ["dashboard", "questions", "pairs", "annotators", "disputes"]


def address(project, name, *arguments):
    return reverse(f"agreement:{name}", args=[project.slug, *arguments])


def add_crowd(project, posts, people, topics):
    """Everyone answers everything, and any two posts, topics or people look the same."""
    ids = [question_for(project, f"topic:thing {number}").pk for number in range(topics)]
    for number in range(people):
        person, _ = project.annotators.get_or_create(name=f"person {number}")
        for post in posts:
            add_annotation(person, post.pk, dict.fromkeys(ids, ["support", "oppose"][number % 2]))
    project.mark_changed()


@pytest.mark.parametrize("name", PAGES)
def test_an_empty_page_says_what_to_do(project, owner, client_of, name):
    query = {"question": "²"} if name == "disputes" else {"kind": "x"}
    page = client_of(owner).get(address(project, name), query)
    assert 'class="empty"' in page.text and 'class="button' in page.text


def test_annotators_see_nobodys_answers(project, posts, alice, client_of):
    addresses = [address(project, name) for name in PAGES]
    addresses.append(address(project, "adjudicate", posts[0].pk))
    assert {client_of(alice).get(each).status_code for each in addresses} == {403}


def test_another_projects_post_is_not_found(project, reviewer, client_of):
    [post] = add_posts(make_project("other"), debate_texts(1))
    for name in ("adjudicate", "one_more"):
        assert client_of(reviewer).post(address(project, name, post.pk)).status_code == 404


def test_the_dashboard_opens_with_a_sentence(project, reviewer, stances, client_of):
    stances("alice", "ffffaaaa")
    stances("bob", "fffaaaaa")
    text = client_of(reviewer).get(address(project, "dashboard")).text
    sentence = "Substantial agreement on 8 stance questions: κ = 0.75"
    assert text.index(sentence) < text.index("<svg") < text.index("<table")
    assert address(project, "adjudicate", project.posts.get(key="p3").pk) in text


def test_markup_stays_text_and_topics_are_marked_exactly(project, owner, client_of):
    [post] = add_posts(project, ["🚀 tax <i>x</i>"], key="<i>key")
    for name, value in (("<i>ann", "support"), ("<i>bo", "oppose")):
        add_labels(project, name, post, {"topic:<i>topic": value, "topic:tax": value})
    client = client_of(owner)
    for name in PAGES:
        text = client.get(address(project, name)).text
        assert "&lt;i&gt;" in text and "<i>" not in text
    text = client.get(address(project, "adjudicate", post.pk)).text
    assert ">tax</mark> &lt;i&gt;" in text and "🚀 <mark" in text and "<i>" not in text


@pytest.mark.slow
def test_rows_with_equal_sort_keys_come_once(project, reviewer, client_of):
    posts = add_posts(project, debate_texts(30))
    add_crowd(project, posts, people=2, topics=30)
    add_crowd(project, posts[:1], people=27, topics=1)
    client = client_of(reviewer)
    for name, count in (("disputes", 30), ("questions", 30), ("annotators", 27), ("pairs", 351)):
        query = {} if name == "disputes" else {"order": "lowest agreement"}
        pages = range(1, -(-count // 25) + 1)
        shown = [client.get(address(project, name), query | {"page": n}) for n in pages]
        rows = [repr(row) for page in shown for row in page.context["page"]]
        assert len(rows) == len(set(rows)) == count


@pytest.mark.slow
def test_query_counts_do_not_grow(project, owner, posts, client_of):
    client = client_of(owner)
    addresses = [address(project, name) for name in PAGES]
    addresses.append(address(project, "adjudicate", posts[0].pk))

    def count_queries():
        owner.assignments.all().delete()  # so that each is a first look at the post's answers
        with CaptureQueriesContext(connection) as queries:
            assert {client.get(each).status_code for each in addresses} == {200}
        return len(queries)

    add_crowd(project, posts[:1], people=2, topics=1)
    few = count_queries()
    add_crowd(project, posts, people=8, topics=6)
    assert count_queries() <= few
