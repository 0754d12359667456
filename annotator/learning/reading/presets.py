"""What each value of `models` would give a project, and what it would cost on this machine."""

from copy import copy
from dataclasses import dataclass

from django.conf import settings

from annotator.core.jobs.models import BULK, live_workers
from annotator.learning.context import model_settings
from annotator.learning.reading.order import Backlog
from annotator.learning.reading.pace import roughly, seconds_a_post
from annotator.projects.models import Project
from ml.readers.measurements import measurement
from ml.readers.presets import PRESETS, default_preset


@dataclass(frozen=True)
class PresetOption:
    name: str
    entailment_model: str
    macro_f1: float | None  # None for a model that we have not measured
    posts: int  # how many of the corpus it would read
    seconds: float | None  # None until this machine has read some of the posts

    @property
    def label(self) -> str:
        score = f"macro-F1 {self.macro_f1:.0f}" if self.macro_f1 else "no score measured"
        if self.seconds is None:
            return f"{self.name.capitalize()}: {score}"
        time = f"about {roughly(self.seconds)} to read {self.posts:,} of your posts"
        return f"{self.name.capitalize()}: {score}, {time}"


def preset_options(project: Project) -> list[PresetOption]:
    return [_option(project, name, name != project.model_preset) for name in PRESETS]


def offered_models(project: Project) -> PresetOption | None:
    """What a new project gets, for one that still has the models of an earlier release."""
    if project.reads_in_eight_bits or settings.IS_ENTAILMENT_MODEL_SET:
        return None
    return _option(project, default_preset(), is_change=True)


def _option(project: Project, name: str, is_change: bool) -> PresetOption:
    changed = copy(project)
    changed.model_preset = name
    changed.reads_in_eight_bits |= is_change
    model, pace = model_settings(changed)["entailment_model"], seconds_a_post(changed)
    measured, posts = measurement(model), Backlog(changed).planned(project.posts.count())
    seconds = posts * pace / max(live_workers(BULK), 1) if pace else None
    return PresetOption(name, model, measured.macro_f1 if measured else None, posts, seconds)
