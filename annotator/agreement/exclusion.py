"""Leaving an annotator's work out of consensus and training. Nothing is deleted."""

from django.db import transaction

from annotator.projects.log import log_action
from annotator.projects.models import Annotator


@transaction.atomic
def set_excluded(admin: Annotator, annotator: Annotator, is_excluded: bool) -> None:
    project = admin.project
    row = project.annotators.filter(pk=annotator.pk).exclude(is_excluded=is_excluded)
    if row.update(is_excluded=is_excluded):
        project.mark_changed()
        kind, verb = ("exclude", "Excluded") if is_excluded else ("include", "Restored")
        log_action(project, admin, kind, f"{verb} the work of {annotator.name}")
