"""How long this machine takes to read a project's posts."""

from django.conf import settings

from annotator.learning.context import model_settings
from annotator.learning.models import Schedule
from annotator.projects.models import Project
from ml.readers.measurements import measurement


def seconds_a_post(project: Project) -> float | None:
    """For one worker and the project's `model_preset`. None until some posts have been read."""
    stored = Schedule.objects.filter(project=project).values_list("seconds_a_post", flat=True)
    return pace * _cost(project) if (pace := stored.first()) else None


def note_pace(project: Project, seconds: float) -> float:
    """A moving average, since the lengths of a few posts say little about the rest.

    It is stored as a model's whose `cost` is 1, so that it still holds after a change of models.
    """
    pace = 0.8 * (seconds_a_post(project) or seconds) + 0.2 * seconds
    Schedule.note(project, seconds_a_post=pace / _cost(project))
    return pace


def roughly(seconds: float) -> str:
    if seconds < 90:
        return "a minute"
    return f"{seconds / 60:.0f} minutes" if seconds < 90 * 60 else f"{seconds / 3600:,.0f} hours"


def _cost(project: Project) -> float:
    measured = measurement(model_settings(project)["entailment_model"])
    return measured.cost if measured and not settings.IS_ENTAILMENT_MODEL_SET else 1
