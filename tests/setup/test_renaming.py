from annotator.labelling.assignment import next_posts
from annotator.labelling.history import load_answers
from annotator.setup.curation import rename_topic, set_undone
from tests.factories import add_posts, answer_all, debate_texts, label_next, submit
from tests.setup.pages import consensus, settle


def test_undoing_a_rename_leaves_answers_with_the_phrase_that_posts_hold(project, owner, alice):
    old = add_posts(project, debate_texts(2))
    rename = rename_topic(owner, "bus", "tram")
    new = add_posts(project, [f"I love the tram, I say {number} times." for number in range(3)])
    while label_next(alice):
        pass
    on_screen = next(it for it in next_posts(owner, 5) if it.row.post in new)
    given = answer_all(on_screen)
    load_answers(project)  # so that this process holds the answers as they were
    set_undone(owner, rename, True)
    settle(project)
    submit(owner, on_screen.row.post_id, given)
    for key, posts in (("topic:bus", old), ("topic:tram", new)):
        assert {pk for pk, own in consensus(project) if own == key} == {it.pk for it in posts}
    assert not next_posts(alice)
