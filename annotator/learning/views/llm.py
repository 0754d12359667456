from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from annotator.learning.llm.models import CallFault
from annotator.learning.llm.planning import MOST_EXAMPLES, CallPlan, Choices
from annotator.learning.llm.tasks import asking_jobs, start_asking, stop_asking
from annotator.learning.outside.models import NAME_LENGTH
from annotator.projects.access import requires
from annotator.projects.forms import refusals_on
from annotator.projects.models import Annotator, Role
from annotator.projects.questions import common_questions
from ml.refusal import Refusal


class AskingForm(forms.Form):
    template = forms.CharField(
        label="Prompt",
        widget=forms.Textarea({"rows": 9}),
        help_text="$guidelines, $question and $values are filled in for each question. A changed "
        "prompt needs new replies.",
    )
    questions = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    examples = forms.IntegerField(
        label="Labelled examples",
        min_value=0,
        max_value=MOST_EXAMPLES,
        help_text="For each question. They are training posts, and never the post that is asked.",
    )
    name = forms.CharField(
        label="Name of the predictions",
        max_length=NAME_LENGTH,
        help_text="Earlier answers of this name are replaced, unless they cover more posts.",
    )
    only_labelled = forms.BooleanField(
        label="Send only the labelled posts, to see how good it is", required=False
    )
    ask_again = forms.BooleanField(label="Ask again where a reply was no answer", required=False)
    cap = forms.IntegerField(label="Cap on the project’s calls", min_value=0, required=False)

    def __init__(self, last: CallPlan, data: Any = None) -> None:
        initial = {"template": last.template, "examples": last.example_count, "name": last.name}
        super().__init__(data, initial=initial | {"questions": [it.key for it in last.prompts]})
        keys = [(it.key, it.key) for it in common_questions(last.project)]
        self.fields["questions"].choices = keys  # type: ignore[attr-defined]

    def choices(self) -> Choices:
        return Choices(**{name: it for name, it in self.cleaned_data.items() if name != "cap"})


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def ask(request: HttpRequest, member: Annotator) -> HttpResponse:
    project = member.project
    context: dict[str, Any] = {"job": asking_jobs(project).order_by("id").last()}
    try:
        last = CallPlan(project, Choices())
    except Refusal as refusal:
        return render(request, "learning/ask.html", context | {"refusal": str(refusal)})
    form = AskingForm(last, request.POST or None)
    plan = None if form.is_bound else last
    if form.is_valid():
        with refusals_on(form):
            plan = CallPlan(project, form.choices())
            if "send" in request.POST:
                if (cap := form.cleaned_data["cap"]) is None:
                    raise Refusal("Set a cap on the calls. Nothing was sent.")
                start_asking(plan, request.POST.get("consent", ""), cap, member)
                return redirect("learning:ask_language_model", project.slug)
    context |= {
        "form": form,
        "preview": plan and plan.preview(),
        "used": last.last,
        "faults": [(it.label, last.last.faults[it]) for it in CallFault if it in last.last.faults],
    }
    return render(request, "learning/ask.html", context)


@requires(Role.ADMIN)
@require_POST
def stop(request: HttpRequest, member: Annotator) -> HttpResponse:
    try:
        stop_asking(member.project, member)
    except Refusal as refusal:
        messages.warning(request, str(refusal))
    return redirect("learning:ask_language_model", member.project.slug)
