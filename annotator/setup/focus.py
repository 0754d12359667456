"""Saying what a study is for. The overview, When to stop and the queue's aim follow it."""

from django.db import transaction
from pydantic import Field

from annotator.core.requests import StrictRequest, Text
from annotator.corpus.loading import load_corpus
from annotator.learning.predictions.packing import request_packing
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from annotator.projects.questions import common_questions, load_codebook
from ml.scheme_file import NAME_LENGTH


class Focus(StrictRequest):
    focus: Text = Field("", description="A question. By default, the first that is no gate.")
    focus_by: Text = Field(
        "", max_length=NAME_LENGTH, description="The column whose groups are to be compared."
    )


def focus_of(project: Project) -> Focus:
    question = load_codebook(project).focus
    return Focus(focus=question.key if question else "", focus_by=project.focus_by)


@transaction.atomic
def set_focus(admin: Annotator, wanted: Focus) -> None:
    project, column = admin.project, wanted.focus_by
    codebook, before = load_codebook(project).focused_on(wanted.focus), focus_of(project)
    key = codebook.focus.key if codebook.focus else ""
    if column not in ("", before.focus_by) and len(posts := load_corpus(project)):
        column = posts.column(column).name
    if (key, column) == (before.focus, before.focus_by):
        return
    project.questions.update(is_focus=False)
    chosen = [it.pk for it in common_questions(project) if it.key == codebook.chosen_focus]
    project.questions.filter(pk__in=chosen).update(is_focus=True)
    project.focus_by = column
    project.save(update_fields=["focus_by"])
    request_packing(project)  # which ends by aiming the queue
    log_action(
        project, admin, "set_focus", f"Set the focus to {key}" + f", by {column}" * bool(column)
    )
