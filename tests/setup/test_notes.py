import pytest

from annotator.labelling.consensus import read_units
from annotator.labelling.flags import raise_flag
from tests.agreement.figures import independent_stances
from tests.factories import add_posts, debate_texts, label_next, submit
from tests.setup.pages import address


@pytest.fixture
def flag(project, alice):
    add_posts(project, debate_texts(1))
    return raise_flag(alice, label_next(alice), "Is <i>this irony?")


def test_reviewers_see_a_note_and_other_annotators_do_not(flag, reviewer, bob, client_of):
    assert "Answer the notes" in client_of(reviewer).get(address("overview")).text
    assert "Is &lt;i&gt;this irony?" in client_of(reviewer).get(address("notes")).text
    assert "irony" not in client_of(bob).get(address("notes")).text


def test_an_empty_reply_is_refused(flag, reviewer, client_of):
    assert client_of(reviewer).post(address("reply", flag.pk), {"reply": " "}).status_code == 400


def test_a_change_after_reading_the_reply_is_not_independent(flag, reviewer, alice, client_of):
    client_of(reviewer).post(address("reply", flag.pk), {"reply": "Yes: answer against."})
    client = client_of(alice)
    assert "Read the replies" in client.get(address("overview")).text
    assert "Yes: answer against." in client.get(address("notes")).text
    assert "Read the replies" not in client.get(address("overview")).text
    submit(alice, flag.post_id, {"stance": "against"})
    [unit] = read_units(flag.project)
    assert (unit.answers, independent_stances(flag.project)) == (
        {alice.pk: "against"},
        {alice.pk: "for"},
    )
