from django import forms

from annotator.files.exports.exporting import TABLES
from annotator.files.exports.writers import FORMATS


class ExportForm(forms.Form):
    table = forms.ChoiceField(choices=[(name, name) for name in TABLES])
    format = forms.ChoiceField(choices=[(name, kind.title) for name, kind in FORMATS.items()])
    pseudonyms = forms.BooleanField(
        label="Number the annotators instead of naming them", required=False
    )
