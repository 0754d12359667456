"""Posts that people have starred, to quote them later."""

from django.db.models import QuerySet

from annotator.corpus.models import Post
from annotator.labelling.models import Star
from annotator.labelling.queue import locked_queue
from annotator.projects.models import Annotator
from ml.refusal import Refusal


def set_star(member: Annotator, post_id: int, is_starred: bool) -> None:
    """A reviewer may star any post, and an annotator those that were handed to them."""
    own = member.stars.filter(post=post_id)
    with locked_queue(member.project):  # or an undo might be erasing the post
        if not is_starred:
            own.delete()
            return
        posts = Post.objects.visible(member.project).filter(pk=post_id)
        if not member.is_reviewer:
            posts = posts.filter(assignments__annotator=member)
        if not posts.exists():
            raise Refusal(f"There is no post {post_id} for you to star.")
        own.get_or_create(project=member.project, post_id=post_id, annotator=member)


def visible_stars(member: Annotator) -> QuerySet[Star]:
    return member.project.stars.all() if member.is_reviewer else member.stars.all()
