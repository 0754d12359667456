from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from annotator.core.pages.merging import MergingForm
from annotator.corpus.loading import load_corpus
from annotator.projects.access import done, requires
from annotator.projects.models import Annotator, Project, Role
from annotator.setup.configuration import change_settings
from annotator.setup.views.editing import editing

# The subject is always shown, and the split would tell the test posts from the others.
NOT_OFFERED = ("subject", "split")


class ShownColumnsForm(MergingForm):
    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data, initial={"shown_columns": project.shown_columns})
        names = dict.fromkeys([*load_corpus(project).column_names, *project.shown_columns])
        self.columns = [name for name in names if name not in NOT_OFFERED]
        self.fields["shown_columns"] = forms.MultipleChoiceField(
            label="Columns to show above each post",
            choices=[(name, name) for name in self.columns],
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def shown_columns(request: HttpRequest, member: Annotator) -> HttpResponse:
    with editing(request, member.project) as data:
        form = ShownColumnsForm(member.project, data)
        if form.is_valid():
            change_settings(member, **form.cleaned_data)
            return done(request, "setup:context", "The columns are saved.")
    return render(request, "setup/context.html", {"form": form})
