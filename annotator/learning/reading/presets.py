"""What each value of `models` would give a project, and what it would cost on this machine."""

from copy import copy
from dataclasses import dataclass

from annotator.core.jobs.models import BULK, live_workers
from annotator.learning.context import model_settings
from annotator.learning.reading.order import Backlog
from annotator.learning.reading.pace import roughly, seconds_a_post
from annotator.projects.models import Project
from ml.readers.measurements import MEASUREMENTS
from ml.readers.presets import PRESETS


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
    total, workers = project.posts.count(), max(live_workers(BULK), 1)

    def option(name: str) -> PresetOption:
        changed = copy(project)
        changed.model_preset = name
        model, pace = model_settings(changed)["entailment_model"], seconds_a_post(changed)
        measured, posts = MEASUREMENTS.get(model), Backlog(changed).planned(total)
        seconds = posts * pace / workers if pace else None
        return PresetOption(name, model, measured.macro_f1 if measured else None, posts, seconds)

    return [option(name) for name in PRESETS]
