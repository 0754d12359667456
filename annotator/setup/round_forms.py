"""The forms of rounds and of revisions."""

from itertools import count
from typing import Any

from django import forms
from django.http import QueryDict

from annotator.core.requests import LARGEST_ID, build
from annotator.labelling.rounds import MOST_PILOT_POSTS, PILOT_POSTS, RoundRequest, round_names
from annotator.projects.forms import Line
from annotator.projects.models import Project
from annotator.setup.revising import Meaning
from ml.scheme_file import SENTENCE_LENGTH

MEANING, TOUCHED = "meaning", "touched:"  # the second comes before a question's key


class RoundForm(forms.Form):
    name = Line(max_length=60)
    posts = forms.IntegerField(
        initial=PILOT_POSTS,
        min_value=1,
        max_value=MOST_PILOT_POSTS,
        help_text="Take more if a value that matters is rare.",
    )

    def __init__(self, project: Project, is_pilot: bool, data: Any = None) -> None:
        taken = {it.casefold() for it in round_names(project).values()}
        names = (f"Pilot {n}" if is_pilot else f"Main {n}".removesuffix(" 1") for n in count(1))
        super().__init__(
            data, initial={"name": next(it for it in names if it.lower() not in taken)}
        )
        self.is_pilot = is_pilot
        if not is_pilot:
            del self.fields["posts"]

    def request(self) -> RoundRequest:
        return build(RoundRequest, self.cleaned_data | {"pilot": self.is_pilot})


class VerdictForm(forms.Form):
    """On one question of a post: the answer that settles it, or why it is a good example."""

    question = forms.IntegerField(min_value=1, max_value=LARGEST_ID)
    value = Line(required=False)
    reason = Line(required=False, max_length=SENTENCE_LENGTH)
    page = forms.IntegerField(required=False, min_value=1)


def touched_values(data: QueryDict) -> dict[str, list[str]]:
    ticked = {name: values for name, values in data.lists() if name.startswith(TOUCHED)}
    return {name.removeprefix(TOUCHED): values for name, values in ticked.items()}


def read_meaning(data: QueryDict) -> Meaning:
    """A yes with no tick, or a no with one, has said nothing yet."""
    said, touched = data.get(MEANING), touched_values(data)
    if said == "same" and not touched:
        return Meaning(changes_meaning=False)
    return build(Meaning, {"recode": touched if said == "changed" else {}})
