"""Before there is a model: serve first the posts that cover the key topics."""

from collections import Counter

from annotator.labelling.models import Lane, Reason
from annotator.labelling.questions import post_questions
from annotator.labelling.queue import UNRANKED, set_priorities
from annotator.labelling.state import queue_rows
from annotator.projects.models import Project
from ml.questions import TOPIC

POOL = 1000
CHOSEN = 50
# As many posts as a conversion rule needs.
POSTS_PER_TOPIC = 3


def cover_key_topics(project: Project) -> None:
    """Greedily pick, from a random pool, the posts whose uncovered topics are the commonest."""
    if not project.has_topics or project.queue_rows.exclude(suggestion=None).exists():
        return
    rows = queue_rows(project).filter(lane=Lane.TRAINING, slots__gt=0)
    posts = [row.post for row in rows.order_by("priority", "post")[:POOL]]
    topics = {
        post.pk: [each.key for each in questions if each.question.kind == TOPIC]
        for post, questions in zip(posts, post_questions(project, posts), strict=True)
    }
    common = Counter(key for keys in topics.values() for key in keys)
    covered: Counter[str] = Counter()

    def gain(post_id: int) -> int:
        return sum(common[key] for key in topics[post_id] if covered[key] < POSTS_PER_TOPIC)

    priorities: dict[int, float] = {}
    while topics and len(priorities) < CHOSEN and gain(best := max(topics, key=gain)):
        priorities[best] = UNRANKED - CHOSEN + len(priorities)
        covered.update(topics.pop(best))
    set_priorities(project, priorities, Reason.COVERAGE)
