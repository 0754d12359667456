"""Changing choices and gates in mid-study. Answers and gates follow a new name."""

from collections.abc import Mapping
from dataclasses import replace

from django.db.models import Case, Value, When
from django.utils import timezone

from annotator.labelling.history import note_rewrite
from annotator.labelling.models import Assignment
from annotator.labelling.queue import locked_queue
from annotator.labelling.tasks import refresh_queue
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project, Question
from annotator.setup.codebook import add_question, check_name, check_questions
from ml.questions import CHOICE, STANCE, Description, Gate, gate_words
from ml.refusal import Refusal
from ml.scales import check_scores, score_values


def add_choice(admin: Annotator, description: Description) -> Question:
    """Finished posts reopen for it alone."""
    with locked_queue(admin.project):
        choice = add_question(admin, CHOICE, description.name)
        _store(choice, description)
        check_questions(admin.project)
    return choice


def edit_choice(
    admin: Annotator,
    choice: Question,
    description: Description,
    renamed: Mapping[str, str],
    rescored: Mapping[str, float | None] | None = None,
) -> None:
    """`renamed` gives the new spelling of old values. A value that has answers cannot go.

    On a scale, a value keeps its score unless it is `rescored`, under its new name.
    """
    project, name = admin.project, description.name
    with locked_queue(project):
        choice.refresh_from_db()
        before, old_key, old_name = project.describe(choice), choice.key, choice.name
        spelling = {value: renamed.get(value, value) for value in before.values}
        if description.ordered:
            kept = {new: before.scores.get(old) for old, new in spelling.items() if before.ordered}
            scores = score_values(description.values, {**kept, **(rescored or {})})
            check_scores(name, scores)
            description = replace(description, scores=scores)
        if description == before and description.values == before.values:
            return
        for value, new in spelling.items():
            if new not in description.values and choice.answers.filter(value=value).exists():
                raise Refusal(f"“{value}” has answers, so it cannot go. You can rename it.")
        choice.name = name
        check_name(choice)
        _store(choice, description)
        _redirect_gates(project, old_key, choice.key, spelling)
        check_questions(project)
        if respelled := {old: new for old, new in spelling.items() if old != new}:
            _respell(admin, choice, respelled)
        if respelled or name != old_name:
            # They go by key and value, and the next run writes them again.
            project.queue_rows.exclude(suggestion=None).update(suggestion=None)
        summary = f"Changed the choice “{old_name}” to {_words(description)}"
        log_action(project, admin, "edit_choice", summary)
        refresh_queue(project)


def set_stance_gate(admin: Annotator, gate: Gate) -> None:
    project = admin.project
    with locked_queue(project):
        stance = project.questions.filter(kind=STANCE).first()
        if stance and stance.gate != gate:
            stance.only_if = gate
            stance.save(update_fields=["only_if"])
            check_questions(project)
            summary = f"Changed the stance to be asked of {_asked_of(gate)}"
            log_action(project, admin, "change_setting", summary)
            refresh_queue(project)


def _store(choice: Question, description: Description) -> None:
    choice.description, choice.options = description.text, list(description.sentences.items())
    choice.is_ordered, choice.only_if = description.ordered, description.gate
    choice.scores = description.scores
    choice.save()


def _redirect_gates(project: Project, old: str, new: str, spelling: Mapping[str, str]) -> None:
    for question in project.questions.exclude(only_if={}):
        if values := question.only_if.pop(old, None):
            question.only_if[new] = [spelling.get(value, value) for value in values]
            question.save(update_fields=["only_if"])


def _respell(admin: Annotator, choice: Question, spelling: Mapping[str, str]) -> None:
    project, pk = admin.project, str(choice.pk)
    on_screen = project.assignments.filter(
        status=Assignment.Status.HELD, expires_at__gt=timezone.now()
    )
    if (reused := sorted(spelling.keys() & dict(choice.options).keys())) and on_screen.exists():
        raise Refusal(
            f"Someone is labelling, and “{reused[0]}” means another value on their screen. "
            "Give it a name that is new, or try again when they have stopped."
        )
    # In one statement, so that two values can swap their names.
    new_value = Case(*(When(value=old, then=Value(new)) for old, new in spelling.items()))
    for answers in (choice.answers, choice.outside_answers):
        answers.filter(value__in=list(spelling)).update(value=new_value)
    for rows in (project.annotations, project.assignments):
        for row_id, shown in list(
            rows.filter(suggestion__has_key=pk).values_list("id", "suggestion")
        ):
            if shown and shown[pk] in spelling:
                rows.filter(pk=row_id).update(suggestion=shown | {pk: spelling[shown[pk]]})
    pairs = ", ".join(f"“{old}” to “{new}”" for old, new in spelling.items())
    summary = f"Renamed {pairs} in the answers to “{choice.name}”"
    note_rewrite(project, admin, summary, question=choice.pk, values=spelling)


def _words(choice: Description) -> str:
    values = ", ".join(f"{it} “{own}”" if own else it for it, own in choice.sentences.items())
    scale = "the scale" if choice.ordered else "the values"
    if choice.has_own_scores:
        values += f", scored {', '.join(f'{it} = {own:g}' for it, own in choice.scores.items())}"
    posts = _asked_of(choice.gate)
    return f"“{choice.name}”: “{choice.text}”, with {scale} {values}, asked of {posts}"


def _asked_of(gate: Gate) -> str:
    return f"posts where {gate_words(gate)}" if gate else "every post"
