import pytest

from annotator.core.jobs.inline import finish_jobs
from annotator.labelling.assignment import next_posts
from annotator.setup import curation, examples, hints
from annotator.setup.topics import add_kappas, list_topics
from ml.refusal import Refusal
from tests.agreement.figures import agreement_document
from tests.factories import add_labels, add_posts, answer_all, label_next, make_project, submit
from tests.setup.pages import address, asked, consensus, settle

TEXTS = [
    "The bus is the thing, and the coach is clean.",
    "I hate the bus, and the coach is not my thing.",
    "We need the bus to run at night, for free.",
    "The coach is late, and I want to ride for free.",
]


@pytest.fixture
def posts(project):
    return add_posts(project, TEXTS)


@pytest.fixture
def curate(owner, client_of):
    client = client_of(owner)

    def send(change, *phrases, **data):
        data |= {"change": change, "phrase": phrases}
        return client.post(address("curate"), data, follow=True).text

    return send


def undo_last(owner, is_undone=True):
    curation.set_undone(owner, curation.topic_changes(owner.project).first(), is_undone)


def test_the_list_has_counts_examples_neutral_share_and_kappa(project, posts, owner, client_of):
    for name, values in (("alice", "support oppose neutral"), ("bob", "support oppose oppose")):
        for post, value in zip(posts, values.split(), strict=False):
            add_labels(project, name, post, {"topic:bus": value})
    add_labels(project, "alice", posts[3], {"topic:<b>fares": "oppose"})
    bus, coach, thing, fares = list_topics(project)
    add_kappas(project, [bus, coach])
    assert (bus.name, bus.posts, bus.answers, bus.neutral_share) == ("bus", 3, 6, 1 / 6)
    assert (bus.kappa.value, bus.kappa.n) == (pytest.approx(0.5), 3)
    assert (coach.kappa, coach.neutral_share, thing.posts, fares.posts) == (None, None, 2, 1)
    client = client_of(owner)
    text = client.get(address("topics"), {"q": "Bus, <b>"}).text
    assert "<mark>bus</mark>" in text and "Choose coach" not in text
    assert "&lt;b&gt;fares" in text and "<b>" not in text
    assert client.get(address("topic"), {"phrase": "bus"}).text.count("<mark>bus</mark>") == 3


def test_a_hidden_topic_is_not_asked_and_its_answers_wait(project, posts, owner, curate):
    add_labels(project, "alice", posts[0], {"topic:thing": "neutral"})
    before = consensus(project)
    assert "Hid “thing”." in curate("hide", "thing")
    assert asked(project, posts[0]) == ["topic:bus", "topic:coach", "stance"]
    assert consensus(project) == {}
    undo_last(owner)
    assert consensus(project) == before != {}


def test_a_merge_asks_once_and_its_undoing_strands_nothing(project, posts, owner, alice, curate):
    curate("merge", "bus", "coach")
    settle(project)
    assert asked(project, posts[3]) == ["topic:bus", "stance"]
    while label_next(alice):
        pass
    undo_last(owner)
    found = consensus(project)
    assert found[posts[0].pk, "topic:bus"] == found[posts[0].pk, "topic:coach"] == "support"
    assert (posts[3].pk, "topic:coach") in found and (posts[3].pk, "topic:bus") not in found


def test_a_merge_that_makes_a_conflict_says_so(project, posts, curate):
    add_labels(project, "alice", posts[0], {"topic:bus": "support", "topic:coach": "oppose"})
    text = curate("merge", "bus", "coach")
    assert "On 1 post, one person" in text and "1 conflict</a>" in text
    assert consensus(project) == {(posts[0].pk, "topic:bus"): None}
    curate("split", "coach")
    assert sorted(consensus(project).values()) == ["oppose", "support"]


def test_merging_a_group_and_undoing_it_gives_the_group_back(project, posts, owner):
    first = curation.merge_topics(owner, ["coach", "thing"])
    curation.merge_topics(owner, ["bus", "thing"])
    assert [len(topic.synonyms) for topic in list_topics(project)] == [2]
    with pytest.raises(Refusal, match="Undo the later change first"):
        curation.set_undone(owner, first, True)
    undo_last(owner)
    groups = [[each.name for each in topic.group] for topic in list_topics(project)]
    assert groups == [["coach", "thing"], ["bus"]]


def test_answers_follow_a_new_name(project, posts, owner, curate):
    for name in ("alice", "bob"):
        add_labels(project, name, posts[0], {"topic:bus": "support"})
    curate("rename", "bus", name=" Public  Transport")
    project.refresh_from_db()
    assert list(agreement_document(project)["topic"]["questions"]) == ["topic:public transport"]
    assert asked(project, posts[2]) == ["topic:public transport", "stance"]


def test_an_added_phrase_reopens_the_posts_that_hold_it(project, posts, owner, alice, curate):
    while label_next(alice):
        pass
    curate("pin", "For free")
    settle(project)
    states = next_posts(alice, 4)
    assert {state.row.post_id for state in states} == {posts[2].pk, posts[3].pk}
    assert [each.key for each in states[0].open_to(alice.pk)] == ["topic:for free"]
    assert [t.posts for t in list_topics(project) if t.is_pinned] == [2]
    undo_last(owner)
    assert "topic:for free" not in asked(project, posts[2])


def test_a_large_corpus_is_sampled_and_says_so(project, posts, owner, client_of, monkeypatch):
    monkeypatch.setattr(examples, "SAMPLE", 2)
    curation.set_pinned(owner, "the", True)
    assert "about 4" in client_of(owner).get(address("topics")).text


def test_a_topic_that_an_annotator_added_can_be_taken_back(project, posts, owner, alice, client_of):
    [state] = next_posts(alice)
    answers = answer_all(state) | {"topic:fares": "oppose"}
    submit(alice, state.row.post_id, answers, added_topics=["fares"])
    before, client = consensus(project), client_of(owner)
    undo = address("undo", curation.topic_changes(project).get().pk)
    for _ in range(2):
        client.post(undo)
    assert before.keys() - consensus(project).keys() == {(state.row.post_id, "topic:fares")}
    assert "topic:fares" not in asked(project, state.row.post)
    client.post(undo, {"redo": ""})
    assert consensus(project) == before and project.actions.filter(kind="undo").count() == 1


def test_a_bad_change_names_its_cause_and_changes_nothing(project, posts, curate):
    curate("hide", "thing")
    for cause, change, phrases, name in [
        ("Choose a topic first", "hide", [], ""),
        ("no topic “banana”", "hide", ["bus", "banana"], ""),
        ("two different topics", "merge", ["bus", "Bus"], ""),
        ("“thing” is hidden", "merge", ["bus", "thing"], ""),
        ("“coach” is a topic already", "rename", ["bus"], "coach"),
        ("printable characters", "rename", ["bus"], "a\x00"),
        ("No post holds “100%”", "pin", ["100%"], ""),
    ]:
        assert cause in curate(change, *phrases, name=name)
    assert curation.topic_changes(project).count() == 1
    assert asked(project, posts[0]) == ["topic:bus", "topic:coach", "stance"]


def test_a_form_returns_only_to_a_page_of_topics(posts, owner, client_of):
    hidden, data = address("hidden_topics"), {"change": "hide", "phrase": "bus"}
    for back, expected in ((hidden, hidden), ("//elsewhere.invalid/", address("topics"))):
        assert client_of(owner).post(address("curate"), data | {"back": back}).url == expected


def test_general_words_and_neutral_topics_are_offered_for_hiding(project, posts):
    for number in range(10):
        add_labels(
            project, f"p{number}", posts[0], {"topic:coach": "neutral", "topic:bus": "oppose"}
        )
    found = {hint.topics[0].name: hint.reason for hint in hints.hiding_hints(list_topics(project))}
    assert found == {"coach": "10 of 10 answers are neutral", "thing": "A general word"}


@pytest.mark.slow
def test_synonyms_are_offered_by_spelling_and_by_the_real_encoder(db):
    project = make_project()
    [post] = add_posts(project, ["No."])
    names = ["gun", "firearm", "tax", "2nd amendment", "second amendment", "e-mail", "emails"]
    add_labels(project, "alice", post, {f"topic:{name}": "support" for name in names})
    hints.request_synonyms(project)
    finish_jobs(project.jobs.all())
    found = hints.merging_hints(list_topics(project), hints.synonyms_job(project))
    assert {tuple(topic.name for topic in hint.topics): hint.reason[:8] for hint in found} == {
        ("2nd amendment", "second amendment"): "The same",
        ("e-mail", "emails"): "The same",
        ("firearm", "gun"): "Close in",
    }
