"""Leaving an annotator's work out of consensus and training. Nothing is deleted."""

from annotator.core.batches import batches
from annotator.labelling.assignment import release_holds
from annotator.labelling.queue import locked_queue, refresh_posts
from annotator.projects.log import log_action
from annotator.projects.models import Annotator


def set_excluded(admin: Annotator, annotator: Annotator, is_excluded: bool) -> None:
    with locked_queue(admin.project):
        if not mark_excluded(annotator, is_excluded):
            return
        if is_excluded:
            release_holds(annotator)
        kind, verb = ("exclude", "Excluded") if is_excluded else ("include", "Restored")
        log_action(admin.project, admin, kind, f"{verb} the work of {annotator.name}")


def mark_excluded(annotator: Annotator, is_excluded: bool) -> bool:
    """Their posts go back to the queue, for someone else. Says whether anything changed."""
    project = annotator.project
    row = project.annotators.filter(pk=annotator.pk).exclude(is_excluded=is_excluded)
    with locked_queue(project):
        if not row.update(is_excluded=is_excluded):
            return False
        for post_ids in batches(sorted(set(annotator.annotations.values_list("post", flat=True)))):
            refresh_posts(project, post_ids)
        project.mark_changed()
        return True
