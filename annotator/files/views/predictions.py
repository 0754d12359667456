from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from annotator.files.imports.mapping import FileMapping
from annotator.files.imports.predictions import import_uploaded_predictions
from annotator.learning.outside.models import NAME_LENGTH
from annotator.projects.access import done, requires
from annotator.projects.models import Annotator, Role
from ml.refusal import Refusal


class MappingField(forms.CharField):
    """Lines such as `FAVOR = support`."""

    def __init__(self, label: str, help_text: str) -> None:
        widget = forms.Textarea({"rows": 2})
        super().__init__(label=label, help_text=help_text, required=False, widget=widget)

    def clean(self, value: object) -> dict[str, str]:
        lines = [it.rpartition("=") for it in super().clean(value).splitlines() if it.strip()]
        if not all(equals for _, equals, _ in lines):
            raise forms.ValidationError("Each line needs an equals sign.")
        return {word.strip(): meaning.strip() for word, _, meaning in lines}


class PredictionsForm(forms.Form):
    file = forms.FileField(allow_empty_file=True)
    name = forms.CharField(
        label="The model’s name",
        max_length=NAME_LENGTH,
        help_text="As the report should give it. Earlier predictions of this name are replaced.",
    )
    skip_unknown = forms.BooleanField(
        label="Leave out the rows of posts that are not in this project", required=False
    )
    columns = MappingField("Columns", "One a line, such as: gpt_label = stance")
    values = MappingField("Values", "One a line, such as: FAVOR = for, or: unclear = ignore")


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def upload(request: HttpRequest, member: Annotator) -> HttpResponse:
    form, faults = PredictionsForm(), []
    if request.POST and (form := PredictionsForm(request.POST, request.FILES)).is_valid():
        given = form.cleaned_data
        mapping, file = FileMapping(columns=given["columns"], values=given["values"]), given["file"]
        try:
            said = import_uploaded_predictions(
                member, given["name"], file, file.name, mapping, given["skip_unknown"]
            )
        except Refusal as refusal:
            faults = str(refusal).splitlines()
        else:
            return done(request, "learning:outside", said)
    return render(request, "files/predictions.html", {"form": form, "faults": faults})
