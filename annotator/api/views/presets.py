from typing import Any, Literal

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.views.base import Body, Route
from annotator.learning.reading.presets import preset_options
from annotator.projects.models import Project
from annotator.setup.configuration import change_settings


class NewModels(Body):
    models: Literal["quick", "balanced", "best"]


class PresetOptionSerializer(serializers.Serializer):
    name = serializers.CharField()
    entailment_model = serializers.CharField()
    macro_f1 = serializers.FloatField(
        allow_null=True, help_text="On two public debates, from 100 labels, in percent."
    )
    posts = serializers.IntegerField(help_text="How many of the corpus it would read.")
    seconds = serializers.FloatField(
        allow_null=True, help_text="To read them on this server. Null until some are read."
    )


class ModelsSerializer(serializers.Serializer):
    models = serializers.CharField(help_text="The name of the project's option.")
    options = PresetOptionSerializer(many=True)


def models_state(project: Project) -> Any:
    state = {"models": project.model_preset, "options": preset_options(project)}
    return ModelsSerializer(state).data


class ProjectModels(Route):
    @extend_schema(operation_id="get_models", responses=ModelsSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """Which models the project uses, and the score and time of each option."""
        return Response(models_state(self.project))

    @extend_schema(operation_id="set_models", request=NewModels, responses=ModelsSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Change the models. The posts are read again in the background, and a run follows."""
        change_settings(self.member, model_preset=self.read(NewModels).models)
        return Response(models_state(self.project))
