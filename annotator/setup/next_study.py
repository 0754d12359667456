"""Starting a project like another: with its codebook, its guidelines and its live model."""

from django.contrib.auth.models import User
from django.db import transaction

from annotator.learning.outside.borrowing import borrow_model, borrowing_notice
from annotator.learning.predictions.staleness import live_run
from annotator.projects.creating import create_project
from annotator.projects.log import log_action
from annotator.projects.models import Project
from annotator.projects.schemes import scheme_of
from ml.scheme_file import check_scheme


@transaction.atomic
def create_like(slug: str, other: Project, owner: User | None = None, title: str = "") -> Project:
    """The caller has checked that the owner administers the other project."""
    scheme = check_scheme(scheme_of(other) | {"title": title or other.title})
    project, taken = create_project(slug, scheme, owner), "codebook"
    if run := live_run(other):
        borrow_model(project, run)
        taken = "codebook and the model"
    for each, summary in (
        (project, f"Took the {taken} from “{other.slug}”"),
        (other, f"Started “{slug}” with the {taken} of this project"),
    ):
        actor = each.annotators.filter(user=owner).first() if owner else None
        log_action(each, actor, "create_like", summary)
    return project


def model_notice(project: Project, other: Project) -> str:
    return borrowing_notice(project) or f"“{other.slug}” has no model yet, so none was copied."
