"""What models read of the links between posts. No label is among it."""

from collections import Counter
from collections.abc import Iterable

from django.db.models import OuterRef, Subquery

from annotator.corpus.models import Post
from annotator.projects.models import Project

MOST_REPLIES = 50_000  # every fold of a run solves a graph of them


def parent_texts(project: Project, posts: Iterable[Post]) -> dict[str, str]:
    """By key, for the parents that the project has."""
    keys = {post.parent_key for post in posts if post.parent_key not in ("", post.key)}
    return dict(Post.objects.visible(project).filter(key__in=keys).values_list("key", "text"))


def count_replies(project: Project) -> Counter[tuple[str, str]]:
    """How often each author replies to each other, in a random sample of the replies."""
    posts = Post.objects.visible(project)
    parent = Subquery(posts.filter(key=OuterRef("parent_key")).values("author"))
    replies = posts.filter(parent_key__gt="", author__gt="").annotate(replied_to=parent)
    sample = replies.filter(replied_to__isnull=False).order_by("draw", "id")[:MOST_REPLIES]
    return Counter(sample.values_list("author", "replied_to"))
