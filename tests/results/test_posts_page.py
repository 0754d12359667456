import html
import re

import numpy as np
import pytest

from annotator.labelling.consensus import read_units
from annotator.learning.models import PredictedAnswer
from annotator.projects.models import Role
from annotator.results.sections.posts import excerpt
from tests.factories import make_member, question_for
from tests.learning.reading import address, listed, read, words


def keys(*numbers):
    return [f"p{number}" for number in numbers]


@pytest.fixture
def client(trained, client_of):
    return client_of(make_member(trained, "reviewer", Role.REVIEWER))


@pytest.fixture
def find(trained, client):
    return lambda **query: listed(client.get(address(trained, "posts"), query))


@pytest.mark.races
@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("CAFÉ", [40]),
        ("right café", [40]),
        ('"say 12 times"', [12]),
        ("p7", [7]),
        ("100%", [40]),
        ("%", [40]),
        ("s_y", []),
        ("' OR 1=1 -- \\ !", []),
    ],
)
def test_search_takes_words_as_they_are(find, typed, found):
    assert find(q=typed) == keys(*found)


def test_filters(trained, find):
    assert find(label="missing") == keys(*range(30, 41))
    assert find(label="against", prediction="against", q="say 1") == keys(1, *range(11, 22, 2))
    assert find(label="missing", prediction="for") == keys(*range(30, 41, 2))
    assert find(topic="Bus", label="support") == keys(0, 2, *range(8, 30, 2))
    assert find(annotator=trained.annotators.get(name="ben").pk) == keys(6)
    assert find(disputed="on") == keys(6)


def test_filter_and_order_by_confidence(trained, find):
    rows = PredictedAnswer.objects.filter(question=question_for(trained, "stance"))
    surest = sorted(rows.values_list("probability", "post__key"), reverse=True)
    least = round(100 * surest[10][0])
    sure = {key for probability, key in surest if round(100 * probability) >= least}
    assert set(find(least=least) + find(least=least, page=2)) == sure
    assert set(find(most=least - 1) + find(most=least - 1, page=2)) == {k for _, k in surest} - sure
    assert find(order="least-sure")[0] == surest[-1][1]


@pytest.mark.parametrize("order", ["", "surest"])
def test_paging_through_equal_keys_gives_each_post_once(find, order):
    pages = [find(order=order, topic="tax", page=page) for page in (1, 2)]
    assert sorted(pages[0] + pages[1]) == sorted(keys(*range(41)))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"topic": "zeppelin"}, "“zeppelin” is not a key topic"),
        ({"label": "support"}, "“support” is no answer to the stance"),
        ({"least": "400"}, "less than or equal to 100"),
        ({"annotator": "9" * 30}, "Select a valid choice"),
        ({"q": "a\0b"}, "Null characters"),
        ({"column": "forum", "group": "secret forum"}, "Select a valid choice"),
    ],
)
def test_a_bad_filter_names_its_cause(trained, client, query, cause):
    assert cause in read(client, trained, "posts", **query)


def test_an_excerpt_shows_the_match():
    pieces = excerpt("far " * 200 + "The\nBus " + "away " * 200, ["bus"])
    assert [piece.text for piece in pieces if piece.question] == ["Bus"]
    assert pieces[0].text.startswith("…") and pieces[-1].text.endswith("…")


def test_a_post_explains_its_prediction(trained, client):
    post = trained.posts.get(key="p40")
    stance = post.predicted.get(question__kind="stance")
    response = client.get(address(trained, "post", post.pk))
    page = words(response)
    assert "classifier gives for {:.0%}, against {:.0%}".format(*stance.probabilities) in page
    assert (
        "to support “tax”, and 14 of 14 training posts that do so are for. This rule fires" in page
    )
    assert "The ILP weighed these and kept for" in page
    assert "<mark>tax</mark>" in response.text and "<b>" not in response.text
    post.predicted.filter(pk=stance.pk).update(before_ilp="against")
    assert "changed the stance from against to for" in read(client, trained, "post", post.pk)


def test_an_answer_that_is_not_the_likeliest_says_why(trained, client):
    post = trained.posts.get(key="p40")
    assert "all the same" not in read(client, trained, "post", post.pk)
    stance = post.predicted.filter(question__kind="stance")
    stance.update(value="for", probability=0.45, probabilities=np.array([0.45, 0.55]))
    assert "It answers for all the same" in read(client, trained, "post", post.pk)
    listing = words(client.get(address(trained, "posts"), {"q": "p40"}))
    assert "predicted for 45% not the likeliest answer" in listing


def test_only_admins_see_a_files_columns(trained, client, admin_of):
    post = trained.posts.get(key="p6")
    page = read(client, trained, "post", post.pk)
    assert "ann: support" in page and "ben: oppose" in page and "secret forum" not in page
    assert "forum: secret forum" in read(admin_of(trained), trained, "post", post.pk)


def test_another_projects_post_is_not_found(trained, project, admin_of):
    link = address(project, "post", trained.posts.first().pk)
    assert admin_of(project).get(link).status_code == 404


@pytest.mark.parametrize("value", ["for", "against"])
def test_a_wrong_label_is_doubted_until_it_is_settled(trained, client, value):
    def doubted():
        rows = client.get(address(trained, "doubts")).context["doubts"]
        return [(post.key, doubt.unit.question.key) for doubt, post in rows]

    assert set(doubted()[:3]) == {("p4", "stance"), ("p4", "topic:bus"), ("p4", "topic:tax")}
    post = trained.posts.get(key="p4")
    client.post(address(trained, "settle_doubt", post.pk), {"question": "stance", "value": value})
    assert ("p4", "stance") not in doubted() and ("p4", "topic:tax") in doubted()
    unit = next(it for it in read_units(trained, [post.pk]) if it.question.key == "stance")
    assert (unit.consensus, list(unit.answers.values())) == (value, ["against"])


def test_a_doubt_takes_only_a_real_value(trained, client):
    link = address(trained, "settle_doubt", trained.posts.get(key="p4").pk)
    response = client.post(link, {"question": "stance", "value": "banana"})
    assert response.status_code == 400 and "banana" in response.text


def test_a_decision_from_a_page_with_the_models_answer_is_a_doubt(trained, client):
    post = trained.posts.get(key="p6")
    page = client.get(address(trained, "post", post.pk)).text
    sheet = client.get(re.search(r'href="([^"]*)">Adjudicate', page)[1])
    action = html.unescape(re.search(r'id="decisions"[^>]*action="([^"]*)"', sheet.text)[1])
    form = sheet.context["form"]
    client.post(action, {it.html_name: it.value() or "oppose" for it in form})
    assert trained.annotations.get(role="adjudicator").purpose == "doubt"
