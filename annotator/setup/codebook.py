"""Changing the questions in mid-study. Answers hang on rows, so they follow a new name."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db.models import Max

from annotator.labelling.models import Assignment
from annotator.labelling.queue import locked_queue
from annotator.labelling.tasks import refresh_queue
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project, Question
from annotator.projects.questions import load_codebook
from ml.questions import CHOICE, TARGET, name_of
from ml.refusal import Refusal
from ml.scheme_file import MAX_NAMES, check_choices, check_names

_is_midway = ContextVar("is_midway", default=False)


def add_question(admin: Annotator, kind: str, name: str, description: str = "") -> Question:
    """Add a tag, a target or an empty choice. Finished posts reopen for it alone."""
    project = admin.project
    with locked_queue(project):
        if project.questions.filter(kind=kind).count() >= MAX_NAMES:
            raise Refusal(f"A project can have {MAX_NAMES} {kind}s.")
        last = project.questions.aggregate(last=Max("position", default=0))["last"]
        question = Question(
            project=project, kind=kind, name=name, description=description, position=last + 1
        )
        check_name(question)
        question.save()
        log_action(project, admin, "add_question", f"Added the {kind} “{name}”")
        refresh_queue(project)
    return question


def edit_question(admin: Annotator, question: Question, name: str, description: str = "") -> None:
    project, subject = admin.project, f"the {question.kind} “{question.name}”"
    with locked_queue(project):
        if name != question.name:
            log_action(project, admin, "rename_question", f"Renamed {subject} to “{name}”")
        if description != question.description:
            summary = f"Described {subject} as “{description}”"
            log_action(project, admin, "describe_question", summary)
        question.name, question.description = name, description
        check_name(question)
        question.save(update_fields=["name", "description"])
        project.mark_changed()


def set_retired(admin: Annotator, question: Question, is_retired: bool) -> None:
    """A retired question is not asked, and its answers wait for it to be brought back."""
    project = admin.project
    with locked_queue(project):
        row = project.questions.filter(pk=question.pk).exclude(is_retired=is_retired)
        if row.update(is_retired=is_retired):
            check_questions(project)
            kind, verb = ("retire", "Retired") if is_retired else ("bring_back", "Brought back")
            summary = f"{verb} the {question.kind} “{question.name}”"
            log_action(project, admin, f"{kind}_question", summary)
            refresh_queue(project)


def delete_question(admin: Annotator, question: Question) -> None:
    project = admin.project
    with locked_queue(project):
        if question.answers.exists():
            raise Refusal(f"The {question.kind} “{question.name}” has answers. Retire it instead.")
        summary = f"Deleted the unused {question.kind} “{question.name}”"
        drop_question(question)
        check_questions(project)
        log_action(project, admin, "delete_question", summary)
        refresh_queue(project)


def drop_question(question: Question) -> None:
    """Delete a question with no answers. Whoever has it on screen can still save the others."""
    for assignment in question.project.assignments.exclude(status=Assignment.Status.DONE):
        if keys := [key for key, ids in assignment.asked.items() if question.pk in ids]:
            assignment.asked |= {key: [] for key in keys}
            (assignment.suggestion or {}).pop(str(question.pk), None)
            assignment.save(update_fields=["asked", "suggestion"])
    Question.objects.filter(pk=question.pk).delete()


@contextmanager
def checked_at_the_end(project: Project) -> Iterator[None]:
    """For several changes in one transaction, between which a gate may name what is not there."""
    token = _is_midway.set(True)
    try:
        yield
    finally:
        _is_midway.reset(token)
    check_questions(project)


def check_questions(project: Project) -> None:
    """Refuse a change that leaves nothing to ask, or a gate that could never open."""
    if _is_midway.get():
        return
    codebook = load_codebook(project)
    if not codebook.groups:
        raise Refusal("That would leave nothing to ask. Add another question first.")
    for key, gate in codebook.gates.items():
        for other in sorted(gate.keys() - set(codebook.groups)):
            needs = f"“{name_of(key) or key}” depends on “{name_of(other) or other}”"
            raise Refusal(f"{needs}, which would not be asked. Change that gate first.")
    check_choices(codebook)


def check_name(question: Question) -> None:
    # Targets and choices both give their names to columns of a posts file.
    kinds = [TARGET, CHOICE] if question.kind in (TARGET, CHOICE) else [question.kind]
    others = question.project.questions.filter(kind__in=kinds).exclude(pk=question.pk)
    for other in others:
        if other.name.casefold() == question.name.casefold():
            hint = " It is retired: you can bring it back." if other.is_retired else ""
            raise Refusal(f"There is already a {other.kind} called “{other.name}”.{hint}")
    check_names(question.kind, [question.name])
