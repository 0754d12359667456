"""Where a topic's answers go when the topic gives up a name."""

from django.db.models import Q

from annotator.corpus.models import Post
from annotator.corpus.topics import phrase_spans
from annotator.labelling.history import note_rewrite
from annotator.labelling.tasks import refresh_queue
from annotator.projects.models import Annotator, Question
from annotator.projects.questions import ensure_topics


def release_name(admin: Annotator, topic: Question, name: str) -> None:
    """Posts that hold a topic's name were asked about it, even if they lack its own phrase.

    Their answers are about the name, so they go to a topic of that name.
    """
    if name == topic.phrase:
        return
    project, answered = admin.project, topic.answers.values("annotation__post")
    handed_out = project.assignments.filter(asked__has_key=f"{topic.kind}:{name}")
    posts = Post.objects.filter(Q(pk__in=answered) | Q(pk__in=handed_out.values("post")))
    strays = [
        post.pk
        for post in posts.filter(topics__isnull=False).select_related("topics").iterator()
        if phrase_spans(post, name) and not phrase_spans(post, topic.phrase)
    ]
    if not strays:
        return
    heir = ensure_topics(project, [name])[name]
    topic.answers.filter(annotation__post__in=strays).update(question=heir)
    topic.rationales.filter(annotation__post__in=strays).update(question=heir)
    for assignment in handed_out.filter(post__in=strays):
        assignment.asked[heir.key] = [heir.pk]
        assignment.save(update_fields=["asked"])
    note_rewrite(
        project, admin, f"Kept the answers on {len(strays):,} posts under “{name}”, which they hold"
    )
    refresh_queue(project)
