"""Deleting a project: at once for its users, and then row by row in a job."""

from django.contrib.auth.models import User
from django.db import transaction

from annotator.core.batches import delete_in_batches
from annotator.core.jobs.kinds import job_kind
from annotator.core.jobs.models import BULK, Job
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import cancel, enqueue
from annotator.corpus.models import Post, StoredParse, Upload
from annotator.corpus.parsing import parse_digest
from annotator.corpus.sizes import has_many_posts
from annotator.labelling.models import Annotation, Answer, Flag, QueueRow
from annotator.labelling.queue import locked_queue
from annotator.projects.models import Annotator, Project
from ml.refusal import Refusal

POST_CHUNK = 500


def count_contents(project: Project) -> dict[str, int]:
    """What would go, by its name in the singular."""
    return {
        "post": Post.objects.visible(project).count(),
        "answer": Answer.objects.filter(question__project=project).count(),
        "note": project.flags.count(),
        "run": project.runs.exclude(finished_at=None).count(),
    }


def delete_project(admin: Annotator, typed_name: str) -> Job:
    project = admin.project
    if typed_name.split() not in (project.title.split(), [project.slug]):
        raise Refusal(f"That is not the project's name, “{project.title}”. Nothing was deleted.")
    with transaction.atomic():
        User.objects.filter(pk__in=[admin.user_id]).update(is_staff=True)
        return withdraw_project(project)


def withdraw_project(project: Project) -> Job:
    """It is gone for its users when this returns, and the job erases its rows."""
    with locked_queue(project) as queue:
        queue.is_open = False
        cancel(project.jobs.all())
        # No address holds a tilde, so the project cannot be reached and its short name is free.
        Project.objects.filter(pk=project.pk).update(is_deleted=True, slug=f"~{project.pk}")
        project.annotators.update(user=None)
        return request_erasure(project)


def request_erasure(project: Project) -> Job:
    return enqueue(erase_project, project, key=erase_project.name)


@job_kind("erase_project", BULK, is_long=has_many_posts)
def erase_project(progress: Progress) -> None:
    project = progress.project
    while posts := list(project.posts.only("text", "group", "project")[:POST_CHUNK]):
        progress.report("Deleting a project")
        erase_posts(posts)
    delete_in_batches(project.frequencies.all(), 20_000)
    delete_in_batches(Upload.objects.filter(source__project=project), 20)
    Project.with_deleted.filter(pk=project.pk).delete()


@transaction.atomic
def erase_posts(posts: list[Post]) -> None:
    # The queue's rows are the parsed posts, and have an index on the hash of their text.
    twins = QueueRow.objects.filter(
        project__in=list(Project.objects.values_list("id", flat=True)),
        group__in=[post.group for post in posts],
    )
    unshared = {post.text for post in posts} - set(twins.values_list("post__text", flat=True))
    StoredParse.objects.filter(digest__in=map(parse_digest, unshared)).delete()
    ids = [post.pk for post in posts]
    Flag.objects.filter(post__in=ids).delete()
    Annotation.objects.filter(post__in=ids).only("id").delete()
    Post.objects.filter(pk__in=ids).only("id").delete()
