"""Whether a job over a project's posts will be a long one."""

from annotator.core.jobs.models import Job
from annotator.corpus.models import Upload

MANY_POSTS = 10_000
MANY_PIECES = 3  # of 2 MB each


def has_many_posts(job: Job) -> bool:
    return job.project.posts.all()[MANY_POSTS:].exists()


def has_large_upload(job: Job) -> bool:
    return Upload.objects.filter(source=job.arguments["import_id"]).count() > MANY_PIECES
