import numpy as np
import pytest

from annotator.corpus.models import Import
from annotator.labelling.models import Queue
from annotator.labelling.progress import project_progress
from annotator.labelling.rounds import RoundRequest, start_round
from annotator.projects.models import Role
from annotator.setup.steps import next_steps
from tests.factories import (
    add_labels,
    add_posts,
    debate_texts,
    label_next,
    make_member,
    make_project,
)
from tests.learning.corpora import store_posts
from tests.learning.reading import words
from tests.results.conftest import CELLS, IS_FOR, POSTS, SAMPLED, label_at_random
from tests.setup.pages import address

pytestmark = pytest.mark.django_db


def test_the_next_step_follows_the_work():
    project = make_project(topics=None)
    admin = make_member(project, "owner", Role.ADMIN)

    def first(**options):
        return next(next_steps(admin, project_progress(project), **options)).action

    assert first() == "Upload posts"
    add_posts(project, debate_texts(4))
    assert first() == "Write the guidelines"
    label_next(admin)
    assert first() == "Go on labelling"
    assert first(is_precise=True) == "See the results"


def test_nobody_is_asked_for_posts_while_they_are_being_imported(client):
    project = make_project(topics=None)
    client.force_login(make_member(project, "owner", Role.ADMIN).user)
    project.imports.create(kind=Import.Kind.POSTS, status=Import.Status.STORING)
    page = words(client.get(address("overview")))
    assert "The posts are being imported" in page and "Follow the import" in page
    assert "Upload posts" not in page


@pytest.mark.parametrize(
    ("disputed", "step"), [(2, "Start labelling"), (10, "Settle the disputes")]
)
def test_disputes_come_before_the_results_and_many_come_first(disputed, step):
    project = make_project(topics=None)
    reviewer, annotator = make_member(project, "rae", Role.REVIEWER), make_member(project, "al")
    for post in add_posts(project, debate_texts(12))[:disputed]:
        add_labels(project, "Zelda", post, {"stance": "for"})
        add_labels(project, "Quentin", post, {"stance": "against"})
    progress = project_progress(project)
    assert next(next_steps(reviewer, progress)).action == step
    first = next(next_steps(reviewer, progress, is_precise=True))
    assert first.reason == f"Annotators differ on {disputed} posts."
    assert [it.action for it in next_steps(annotator, progress)] == ["Start labelling"]


def test_the_overview_gives_the_answer_with_its_interval(client_of):
    project = make_project(topics=None)
    posts = store_posts(project, POSTS, CELLS)
    client = client_of(make_member(project, "owner", Role.ADMIN))
    assert words(client.get(address("answer"))) == ""
    label_at_random(project, posts[:SAMPLED], np.where(IS_FOR, "for", "against")[:SAMPLED].tolist())
    Queue.objects.update_or_create(project=project, defaults={"is_open": True})
    assert address("answer") in client.get(address("overview")).text
    answer = words(client.get(address("answer")))
    assert "(95% interval" in answer and f"n = {SAMPLED}" in answer and "Does it differ" in answer
    assert "labelled posts, because" not in answer


def test_the_overview_says_how_its_counts_relate(client_of):
    project = make_project(topics=None)
    posts = add_posts(project, debate_texts(12))
    client = client_of(make_member(project, "owner", Role.ADMIN))
    for name, count in (("Zelda", 5), ("Quentin", 2)):
        for post in posts[:count]:
            add_labels(project, name, post, {"stance": "for"})
    page = words(client.get(address("overview")))
    assert "5 of 12 posts are labelled." in page and "finished" not in page.lower()
    assert "7 posts have no label yet, and 3 labelled posts need another answer." in page


def test_a_team_is_led_to_a_pilot_whose_posts_are_not_counted(client_of):
    project = make_project(topics=None, guidelines="Be fair.", overlap_share="auto", test_share=0)
    add_posts(project, debate_texts(12))
    admin = make_member(project, "owner", Role.ADMIN)
    client = client_of(admin)
    assert "invite a colleague to a pilot" in words(client.get(address("overview")))
    make_member(project, "al")
    page = words(client.get(address("overview")))
    assert "The next step Run a pilot" in page and "Posts go to two annotators" in page
    start_round(project, None, RoundRequest(name="Pilot", pilot=True, posts=2))
    label_next(admin)
    start_round(project, None, RoundRequest(name="Main"))
    page = words(client.get(address("overview")))
    assert "Outside the pilots, 0 of 12 posts are labelled." in page
    assert "12 posts have no label yet." in page and "Pilot → Main" in page


def test_copies_of_a_labelled_text_are_not_counted_as_work(client_of):
    project = make_project(topics=None, annotators_per_post=1)
    first, second = debate_texts(2)
    posts = add_posts(project, [first, second, first, first, first])
    client = client_of(make_member(project, "owner", Role.ADMIN))
    add_labels(project, "Zelda", posts[0], {"stance": "for"})
    page = words(client.get(address("overview")))
    assert "1 post has no label yet." in page and "3 other posts are copies" in page
    assert project_progress(project).missing == 1 and "your file has the answers" not in page


def test_a_corpus_that_is_all_labelled_is_promised_nothing_from_more_labels(client_of):
    project = make_project(topics=None, annotators_per_post=1)
    for number, post in enumerate(add_posts(project, debate_texts(41))):
        add_labels(
            project, "ann", post, {"stance": ["for", "against"][number % 2]}, reason="random"
        )
    answer = words(client_of(make_member(project, "owner", Role.ADMIN)).get(address("answer")))
    assert "too small for ±5 points, even with every post labelled." in answer
