from typing import Any

from django import forms

from annotator.core.pages.merging import MergingForm
from annotator.crowd.models import CONSENT_LENGTH, REASON_LENGTH, CrowdStudy, Use
from annotator.crowd.studies import SETTINGS
from annotator.projects.forms import Line
from annotator.setup.forms import Paragraphs


class StudyForm(MergingForm, forms.ModelForm):
    consent = Paragraphs(
        label="What people consent to",
        max_length=CONSENT_LENGTH,
        widget=forms.Textarea({"rows": 8}),
        help_text="In Markdown: who you are, what they will read, what is stored and how to "
        "withdraw. It is the first thing that they see.",
    )
    ends_on = forms.CharField(
        label="Last day (optional)",
        required=False,
        empty_value=None,
        widget=forms.TextInput({"type": "date"}),
        help_text="After midnight UTC, nobody is handed another post.",
    )

    class Meta:
        model = CrowdStudy
        fields = SETTINGS
        labels = {
            "id_parameter": "Parameter with the participant's id",
            "max_participants": "Most participants",
            "quota": "Posts for each participant",
            "pass_mark": "Pass mark for the practice",
            "check_share": "Share of check posts",
            "check_mark": "Mark for the check posts",
            "completion_code": "Code for completing",
            "failure_code": "Code for failing the practice",
            "decline_code": "Code for not consenting, or finding no place",
            "return_url": "Return address (optional)",
        }
        help_texts = {
            "id_parameter": "Prolific uses PROLIFIC_PID.",
            "max_participants": "Only those who get the code for completing count.",
            "quota": "With the check posts, and without the practice. It takes about 50 to tell "
            "who answers without reading.",
            "pass_mark": "From 0 to 1. With 0, everyone passes.",
            "check_share": "From 0 to 0.5. Nobody gets a check post twice, so the checks end when "
            "they have seen them all.",
            "check_mark": "Someone who has missed six, and whose score is below this, is paused. "
            "With 0, nobody is.",
            "return_url": "For Prolific: https://app.prolific.com/submissions/complete?cc={code}",
        }

    def __init__(self, study: CrowdStudy, data: Any = None) -> None:
        initial = {name: getattr(study, name) for name in SETTINGS}
        super().__init__(data, initial=initial | {"ends_on": study.ends_on and str(study.ends_on)})


class CheckPostForm(forms.Form):
    post = forms.IntegerField(min_value=1, max_value=2**53)
    use = forms.ChoiceField(choices=Use.choices)
    reason = Line(required=False, max_length=REASON_LENGTH)


class CheckFileForm(forms.Form):
    file = forms.FileField()
    use = forms.ChoiceField(
        label="Use, where a row names none", choices=Use.choices, initial=Use.CHECK
    )
