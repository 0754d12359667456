from typing import Literal

from pydantic import Field

from annotator.api.views.base import Result, Route, operation
from annotator.core.requests import StrictRequest
from annotator.learning.reading.presets import PresetOption, preset_options
from annotator.projects.models import Project
from annotator.setup.configuration import change_settings


class NewModels(StrictRequest):
    models: Literal["quick", "balanced", "best"]


class Models(Result):
    models: str = Field(description="The name of the project's option.")
    options: list[PresetOption] = Field(
        description="`macro_f1` is on two public debates, from 100 labels, in percent. `seconds` "
        "is for reading its `posts` on this server, and is null until some are read."
    )


def models_state(project: Project) -> Models:
    return Models(models=project.model_preset, options=preset_options(project))


class ProjectModels(Route):
    @operation("get_models")
    def get(self) -> Models:
        """Which models the project uses, and the score and time of each option."""
        return models_state(self.project)

    @operation("set_models")
    def post(self, body: NewModels) -> Models:
        """Change the models. The posts are read again in the background, and a run follows."""
        change_settings(self.member, model_preset=body.models)
        return models_state(self.project)
