"""The study's background work."""

from annotator.core.jobs.kinds import periodic
from annotator.core.pages.resending import prune_receipts
from annotator.projects.models import Project
from annotator.setup import hints  # noqa: F401  (declares its job)
from annotator.setup.deletion import request_erasure


@periodic(3600)
def finish_deletions() -> None:
    """Nobody can see a deleted project's failed job, so nobody else would try it again."""
    for project in Project.with_deleted.filter(is_deleted=True):
        request_erasure(project)


@periodic(3600)
def forget_sent_forms() -> None:
    prune_receipts()
