from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.core.caching import forget
from annotator.labelling.flags import raise_flag
from annotator.projects.invites import create_invite
from annotator.setup.codebook import add_question
from annotator.setup.curation import set_hidden
from tests.factories import add_labels, add_posts, debate_texts, label_next, make_member
from tests.learning.studies import label, retrain
from tests.routes.table import ROUTES, TABLE
from tests.setup.pages import settle

# These read in chunks, so that their memory does not grow instead.
DOWNLOADS = {"files:export", "files:archive", "files:faults"}
QUERIES = {"setup:topic": "?phrase=bus", "agreement:questions": "?kind=topic"}


def grow(project, owner, start, count):
    """More of everything that a page lists."""
    posts = add_posts(project, debate_texts(project.posts.count() + 4 * count)[-4 * count :])
    label(project, posts)
    label(project, posts[2:4], shift=1)  # for the model to doubt
    for number in range(start, start + count):
        person = make_member(project, f"person {number}")
        raise_flag(person, label_next(person), "Is this irony?")
        label(project, posts[:2], person.name, shift=number)
        topics = {f"topic:{name} {number}": "neutral" for name in ("shown", "hidden")}
        add_labels(project, person.name, posts[0], topics)
        set_hidden(owner, [f"hidden {number}"], True)
        add_question(owner, "tag", f"tag {number}")
        create_invite(owner, "annotator")
    settle(project)
    retrain(project)


def test_no_page_makes_more_queries_as_the_data_grows(project, owner, address_of, client_of):
    client = client_of(owner)
    pages = {
        name: address_of(name) + QUERIES.get(name, "")
        for name, method in TABLE
        if method == "GET" and ROUTES[name].startswith("projects/") and name not in DOWNLOADS
    }

    def count_queries(address):
        forget()
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code in (200, 302), address
        return len(queries)

    grow(project, owner, 0, 1)
    few = {name: count_queries(address) for name, address in pages.items()}
    grow(project, owner, 1, 3)
    many = {name: count_queries(address) for name, address in pages.items()}
    assert {name: (few[name], many[name]) for name in pages if many[name] > few[name]} == {}
