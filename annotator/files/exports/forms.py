from django import forms

from annotator.files.exports.writers import FORMATS


class ExportForm(forms.Form):
    """The controls of an `ExportRequest`. Its table is the button that is pressed."""

    format = forms.ChoiceField(choices=[(name, writer.title) for name, writer in FORMATS.items()])
    pseudonyms = forms.BooleanField(
        label="Number the annotators instead of naming them", required=False
    )
