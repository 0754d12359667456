import json

import pytest
from django.db.models import F

from annotator.core.bulk import ROWS_IN_STATEMENT, insert, update
from annotator.corpus.models import Post, PostTopics

pytestmark = pytest.mark.django_db
COUNT = 2 * ROWS_IN_STATEMENT + 3


@pytest.fixture
def posts(project):
    source, keys = project.imports.create(), [(str(n), n / 7) for n in range(COUNT)]
    insert(Post, ["key", "draw"], keys, project_id=project.pk, source_id=source.pk, is_test=False)
    return Post.objects.order_by("id")


def test_an_update_gives_each_row_its_own_values(posts):
    names = "thread", "is_test", "draw", "columns", "subject"
    ids = list(posts.values_list("id", flat=True))
    given = [
        (pk, None, n % 2 == 0, 1 / (n + 3), {"é": "100% '"}, "007") for n, pk in enumerate(ids)
    ]
    update(Post, names, [(*it[:4], json.dumps(it[4]), it[5]) for it in given], "draw > 0")
    assert list(posts.values_list("id", *names))[1:] == given[1:]
    assert posts[0].subject == ""


def test_an_insert_replaces_only_what_it_is_told_to(posts):
    PostTopics.objects.create(post=posts[0], candidates={}, frozen=["tax"], is_stale=True)
    rows = [(post.pk, '{"bus": []}') for post in posts]
    insert(PostTopics, ["post_id", "candidates"], rows, replacing=["candidates", "is_stale"])
    found = PostTopics.objects.order_by("post").values_list("candidates", "is_stale", "frozen")
    assert list(found) == [
        ({"bus": []}, False, ["tax"]),
        *[({"bus": []}, False, None)] * (COUNT - 1),
    ]


@pytest.mark.parametrize("padding", [0, 600])
def test_a_list_finds_the_same_rows_however_its_values_are_given(posts, padding):
    first, second, more = posts[0], posts[1], range(-padding, 0)
    PostTopics.objects.create(post=second, candidates={})
    for values in ([second.pk, second.pk], [str(second.pk)], [second.pk, None]):
        assert list(posts.filter(pk__in=iter([*values, *more]))) == [second]
        assert list(posts.filter(topics__in=[*values, *more])) == [second]
    for values in ([second.pk], [second]):
        assert PostTopics.objects.filter(post__in=[*values, *more]).count() == 1
    for values in (["0", "it's 100%"], [0]):
        assert list(posts.filter(key__in=[*values, *map(str, more)])) == [first]
    assert posts.filter(pk__in=[F("pk")]).count() == COUNT == posts.exclude(pk__in=[]).count()
