from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from annotator.projects.access import requires
from annotator.projects.forms import cleaned, refusals_on
from annotator.projects.models import Annotator, Role
from annotator.study.forms import NewQuestionForm, QuestionForm
from annotator.study.scheme import add_question, delete_question, edit_question, set_retired
from ml.questions import TAG, TARGET


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def questions(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    form = NewQuestionForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusals_on(form):
            added = add_question(member, **form.cleaned_data)
            words = f"Added the {added.kind} “{added.name}”. Finished posts reopen for it alone."
            messages.success(request, words)
            return redirect("study:questions", project.slug)
    rows = project.questions.filter(kind__in=[TARGET, TAG]).annotate(given=Count("answers"))
    ordered = list(rows.order_by("is_retired", "position", "id"))
    context = {
        "project": project,
        "form": form,
        "kinds": {kind: [row for row in ordered if row.kind == kind] for kind in (TAG, TARGET)},
    }
    return render(request, "study/questions.html", context)


@requires(Role.ADMIN)
@require_POST
def question(request: HttpRequest, member: Annotator, question_id: int) -> HttpResponse:
    found = get_object_or_404(member.project.questions, kind__in=[TARGET, TAG], pk=question_id)
    match request.POST.get("change"):
        case "retire":
            set_retired(member, found, True)
            outcome = "is no longer asked. Its answers are kept"
        case "bring back":
            set_retired(member, found, False)
            outcome = "is asked again"
        case "delete":
            delete_question(member, found)
            outcome = "is deleted"
        case _:
            edit_question(member, found, **cleaned(QuestionForm(request.POST)))
            outcome = "is saved"
    messages.success(request, f"The {found.kind} “{found.name}” {outcome}.")
    return redirect("study:questions", member.project.slug)
