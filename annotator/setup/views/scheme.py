from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods, require_POST

from annotator.projects.access import done, requires
from annotator.projects.forms import cleaned, refusals_on
from annotator.projects.models import Annotator, Question, Role
from annotator.setup.codebook import add_question, delete_question, edit_question, set_retired
from annotator.setup.forms import NewQuestionForm, QuestionForm, QuestionListForm
from annotator.setup.views.versions import asks_meaning, editing_codebook
from ml.questions import CHOICE, TAG, TARGET

CHANGES = ("retire", "bring back", "delete")


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
@asks_meaning
def questions(request: HttpRequest, member: Annotator) -> HttpResponse:
    """Saves the whole list, or adds the one question whose `kind` is posted."""
    project = member.project
    if "kind" in request.POST:
        with editing_codebook(request, member):
            return _done(request, [_add(member, **cleaned(NewQuestionForm(request.POST)))])
    rows = project.questions.filter(kind__in=[CHOICE, TARGET, TAG]).annotate(given=Count("answers"))
    with editing_codebook(request, member) as data:
        form = QuestionListForm(list(rows.order_by("is_retired", "position", "id")), data)
        if form.is_valid():
            with refusals_on(form), transaction.atomic():
                return _done(request, _save_list(request, member, form))
    return render(request, "setup/questions.html", {"form": form, "kinds": (TAG, TARGET)})


@requires(Role.ADMIN)
@require_POST
@asks_meaning
def question(request: HttpRequest, member: Annotator, question_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.questions, kind__in=[TARGET, TAG], pk=question_id)
    with editing_codebook(request, member):
        if (change := request.POST.get("change", "")) in CHANGES:
            return _done(request, [_change(member, found, change)])
        return _done(request, [_edit(member, found, **cleaned(QuestionForm(request.POST)))])


def _save_list(request: HttpRequest, admin: Annotator, form: QuestionListForm) -> list[str]:
    outcomes = [
        _edit(admin, row, **typed) if row.pk else _add(admin, row.kind, **typed)
        for row, typed in form.edits()
    ]
    return outcomes + [
        _change(admin, row, change)
        for change in CHANGES
        for row in form.questions
        if request.POST.get(change) == str(row.pk)
    ]


def _add(admin: Annotator, kind: str, name: str, description: str = "") -> str:
    add_question(admin, kind, name, description)
    return f"Added the {kind} “{name}”. Finished posts reopen for it alone."


def _edit(admin: Annotator, row: Question, name: str, description: str = "") -> str:
    edit_question(admin, row, name, description)
    return f"The {row.kind} “{name}” is saved."


def _change(admin: Annotator, row: Question, change: str) -> str:
    if change == "delete":
        delete_question(admin, row)
        return f"The {row.kind} “{row.name}” is deleted."
    set_retired(admin, row, change == "retire")
    outcome = "no longer asked. Its answers are kept" if change == "retire" else "asked again"
    return f"The {row.kind} “{row.name}” is {outcome}."


def _done(request: HttpRequest, outcomes: list[str]) -> HttpResponse:
    return done(request, "setup:questions", " ".join(outcomes) or "Nothing changed.")
