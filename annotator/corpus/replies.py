"""What models read of the links between posts. No label is among it."""

from collections import Counter
from collections.abc import Iterable

from annotator.core.rows import query
from annotator.corpus.models import Import, Post
from annotator.projects.models import Project

MOST_REPLIES = 50_000  # every fold of a run solves a graph of them
# The ORM has only a subquery for this, which takes several times as long as the join.
_REPLIES = """
WITH hidden AS (SELECT id FROM corpus_import WHERE status != ?)
SELECT reply.author, parent.author FROM corpus_post reply CROSS JOIN corpus_post parent
WHERE reply.project_id = ? AND reply.parent_key > '' AND reply.author > ''
    AND parent.project_id = reply.project_id AND parent.key = reply.parent_key
    AND reply.source_id NOT IN (SELECT id FROM hidden)
    AND parent.source_id NOT IN (SELECT id FROM hidden)
ORDER BY reply.draw, reply.id LIMIT ?
"""


def parent_texts(project: Project, posts: Iterable[Post]) -> dict[str, str]:
    """By key, for the parents that the project has."""
    keys = {post.parent_key for post in posts if post.parent_key not in ("", post.key)}
    return dict(Post.objects.visible(project).filter(key__in=keys).values_list("key", "text"))


def count_replies(project: Project) -> Counter[tuple[str, str]]:
    """How often each author replies to each other, in a random sample of the replies."""
    return Counter(query(_REPLIES, Import.Status.READY.value, project.pk, MOST_REPLIES))
