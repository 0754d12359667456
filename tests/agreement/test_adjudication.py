import pytest
from django.urls import reverse

from annotator.agreement.disputes import DisputeState, find_disputes, open_disputes
from annotator.agreement.exclusion import set_excluded
from annotator.labelling.adjudication import decide, send_to_one_more
from annotator.labelling.consensus import read_units
from annotator.labelling.history import load_answers
from ml.refusal import Refusal
from tests.agreement.figures import agreement_document
from tests.factories import add_labels, label_next, make_member


def units(project, post):
    return {unit.question.key: unit for unit in read_units(project, [post.pk])}


@pytest.fixture
def disputed(project, posts, alice, bob):
    """Alice and bob differ on the stance and the tax of the first post, and agree on the bus."""
    answers = {"stance": "for", "topic:bus": "support", "topic:tax": "support"}
    add_labels(project, "alice", posts[0], answers)
    add_labels(project, "bob", posts[0], answers | {"stance": "against", "topic:tax": "neutral"})
    return posts[0]


def test_disputes_come_worst_first(project, posts, stances):
    for name, letters in zip("abcde", ["ffff", "fffa", "faf.", "faf.", "fff."], strict=True):
        stances(name, letters)
    stances("e", "..a")
    assert [each.post_id for each in open_disputes(project)] == [posts[n].pk for n in (3, 1, 2)]


def test_a_decision_becomes_the_consensus_and_leaves_kappa(project, reviewer, disputed):
    before = agreement_document(project)
    assert decide(reviewer, disputed, {"stance": "against"}) == 1
    assert units(project, disputed)["stance"].consensus == "against"
    assert [each.state for each in find_disputes(project)] == [DisputeState.OPEN]
    decide(reviewer, disputed, {"topic:tax": "oppose"})
    assert [each.state for each in find_disputes(project)] == [DisputeState.SETTLED]
    assert agreement_document(project) == before


def test_only_new_decisions_are_saved(project, reviewer, disputed):
    answers = {"stance": "for", "topic:bus": "support"}
    assert [decide(reviewer, disputed, answers) for _ in range(2)] == [1, 0]
    assert units(project, disputed)["topic:bus"].adjudicated is None
    assert decide(reviewer, disputed, {"topic:bus": "oppose"}) == 1
    assert project.actions.filter(kind="adjudicate").count() == 2


def test_confirming_an_agreed_answer_is_a_decision(project, reviewer, disputed):
    assert decide(reviewer, disputed, {"topic:bus": "support"}, confirm=True) == 1
    assert units(project, disputed)["topic:bus"].adjudicated == "support"


@pytest.mark.parametrize(
    ("key", "value", "named"), [("stance", "banana", "banana"), ("tag:x", "yes", "tag:x")]
)
def test_a_bad_decision_is_refused_whole(project, reviewer, disputed, key, value, named):
    with pytest.raises(Refusal, match=named):
        decide(reviewer, disputed, {"topic:tax": "oppose", key: value})
    assert not reviewer.annotations.exists()


def test_one_more_annotator_gets_the_post_and_makes_a_majority(project, reviewer, disputed):
    assert not send_to_one_more(reviewer, disputed)
    assert [each.state for each in find_disputes(project)] == [DisputeState.WAITING]
    carol = make_member(project, "carol")
    assert send_to_one_more(reviewer, disputed)
    assert label_next(carol) == disputed.pk
    assert [(each.state, each.deadlocks) for each in find_disputes(project)] == [
        (DisputeState.OPEN, 0)
    ]


def test_a_reviewer_who_read_the_answers_is_not_independent(project, reviewer, disputed):
    send_to_one_more(reviewer, disputed)
    assert label_next(reviewer) == disputed.pk
    unit = units(project, disputed)["stance"]
    assert (
        reviewer.pk in unit.answers
        and reviewer.pk not in load_answers(project).independent.standing["annotator"]
    )


def test_an_excluded_annotator_starts_no_dispute(project, owner, bob, disputed):
    set_excluded(owner, bob, True)
    assert find_disputes(project) == [] and units(project, disputed)["stance"].consensus == "for"
    set_excluded(owner, bob, False)
    assert len(open_disputes(project)) == 1


def test_a_conflict_after_a_merge_is_shown_and_can_be_decided(project, reviewer, merged, client_of):
    address = reverse("agreement:adjudicate", args=[project.slug, merged.pk])
    page = client_of(reviewer).get(address)
    assert "alice answered" in page.text and "“coach”" in page.text
    assert [entry.filled for entry in page.context["sheet"].entries] == [""]
    client_of(reviewer).post(address, {"answer:topic:bus": "oppose"})
    assert units(project, merged)["topic:bus"].consensus == "oppose"
    assert open_disputes(project) == []


@pytest.mark.django_db(transaction=True)
def test_adjudicating_by_keyboard(project, reviewer, posts, disputed, stances, page_of):
    stances("alice", ".ff")
    stances("bob", ".aa")
    page = page_of(reviewer)

    def press(key):
        with page.expect_navigation():
            page.keyboard.press(key)
        return page.inner_text(".progress")

    page.goto(reverse("agreement:next_dispute", args=[project.slug]))
    assert page.locator("[aria-pressed=true]").evaluate_all("all => all.map(b => b.value)") == [
        "support"
    ]
    assert page.inner_text("mark.current") == "tax"
    for key in ("1", "2", "ArrowUp", "3"):
        page.keyboard.press(key)
    assert press("Enter") == "Post p1 · 1 of 2 open disputes"
    assert press("ArrowRight") == "Post p2 · 2 of 2 open disputes"
    assert press("m") == "Post p1 · 1 of 1 open dispute"
    page.keyboard.press("1")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert "No open disputes" in page.inner_text("main")
    decided = {key: unit.adjudicated for key, unit in units(project, disputed).items()}
    assert decided == {"stance": "against", "topic:bus": None, "topic:tax": "neutral"}
    assert [
        each.post_id for each in find_disputes(project) if each.state == DisputeState.WAITING
    ] == [posts[2].pk]
