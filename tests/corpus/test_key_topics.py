from hypothesis import given
from hypothesis import strategies as st

from annotator.corpus import split
from annotator.corpus.models import Post, StoredParse
from annotator.corpus.topics import key_phrases, lacks_key_topics, parsed_count, store_candidates
from annotator.labelling.assignment import next_posts
from tests.factories import add_posts, make_member, make_project


def topics_of(post):
    post = Post.objects.select_related("topics", "project").get(pk=post.pk)
    return sorted(key_phrases(post.project, [post.topics])[0])


def test_a_phrase_becomes_a_key_topic_once_enough_posts_hold_it(project):
    [first] = add_posts(project, ["The bus lanes and the park are fine."])
    assert topics_of(first) == []
    assert lacks_key_topics(project)
    add_posts(project, ["I paid for a bus lane."])
    assert topics_of(first) == ["bus lane"]
    assert not lacks_key_topics(project)


def test_a_later_import_leaves_the_topics_of_a_post_that_was_handed_out(project):
    posts = add_posts(project, ["The tax and the park are fine.", "The tax and the tram are fine."])
    [state] = next_posts(make_member(project, "alice"))
    add_posts(project, ["The park and the tram are gone."])
    handed_out, waiting = sorted(posts, key=lambda post: post.pk != state.row.post_id)
    assert topics_of(handed_out) == ["tax"]
    assert len(topics_of(waiting)) == 2


def test_a_chunk_that_runs_twice_is_counted_once(project):
    [post] = add_posts(project, ["The tax is fine."])
    store_candidates(project, {post.pk: {"tax": [(4, 7)]}})
    assert parsed_count(project) == project.frequencies.get(phrase="tax").posts == 1


def test_a_text_is_parsed_once_for_all_projects(project):
    add_posts(project, ["The tax is fine."])
    add_posts(make_project("other"), ["The tax is fine."])
    assert StoredParse.objects.count() == 1


@given(st.lists(st.text("abcé", min_size=1), min_size=1), st.sampled_from(["  ", "\n", "\u00a0"]))
def test_case_and_spacing_never_split_duplicates(words, space):
    assert split.text_group(" ".join(words)) == split.text_group(space.join(words).upper() + space)


def test_the_test_share_holds_at_the_head_of_the_random_order():
    groups = sorted((split.text_group(f"Post {n}") for n in range(20_000)), key=split.draw)
    assert 0.18 < sum(split.is_test(group, 0.2) for group in groups[:4000]) / 4000 < 0.22
