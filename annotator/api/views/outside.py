from io import BytesIO
from typing import IO

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import Field
from pydantic_core import to_json
from rest_framework import serializers
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.views.base import Body, Route, Text
from annotator.api.views.files import Mapping, read_mapping
from annotator.api.views.runs import ScoreSerializer
from annotator.files.imports.mapping import FileMapping
from annotator.files.imports.predictions import import_uploaded_predictions
from annotator.learning.outside.models import OutsideModel
from annotator.learning.outside.storing import remove_predictions
from annotator.learning.sections.outside import OutsideSection, outside_section

SKIP_UNKNOWN = "Leave out the rows of posts that the project lacks."


class PredictionRows(Body):
    name: Text
    rows: list[dict[str, str | int | float | None]] = Field(
        min_length=1,
        examples=[[{"id": "1", "question": "stance", "value": "for", "probability": 0.9}]],
    )
    mapping: Mapping = Mapping()
    skip_unknown: bool = Field(default=False, description=SKIP_UNKNOWN)


class PredictionFileSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    name = serializers.CharField()
    mapping = serializers.CharField(required=False, allow_blank=True, help_text="As JSON.")
    skip_unknown = serializers.BooleanField(default=False, help_text=SKIP_UNKNOWN)


class ModelAgreementSerializer(serializers.Serializer):
    among_people = ScoreSerializer()
    with_people = ScoreSerializer()
    difference = ScoreSerializer()


class OutsideScoresSerializer(serializers.Serializer):
    name = serializers.CharField()
    on_test = ScoreSerializer()
    on_all = ScoreSerializer(help_text="On every labelled post that it has answered.")
    agreement = ModelAgreementSerializer(allow_null=True, help_text="Kappas.")
    is_stacked = serializers.BooleanField(help_text="It is part of the live answer.")
    follows_sample = serializers.BooleanField(help_text="If so, the estimates leave it out.")


class OutsideGroupSerializer(serializers.Serializer):
    group = serializers.CharField()
    metric = serializers.CharField()
    outside = OutsideScoresSerializer(many=True)
    own = OutsideScoresSerializer(many=True, help_text="Our model, and then the live answer.")


class OutsideModelSerializer(serializers.ModelSerializer):
    posts = serializers.IntegerField(source="post_count")

    class Meta:
        model = OutsideModel
        fields = read_only_fields = ("id", "name", "origin", "prompt", "posts", "created_at")


class OutsideSectionSerializer(serializers.Serializer):
    models = OutsideModelSerializer(many=True)
    groups = OutsideGroupSerializer(many=True)


class StoredPredictionsSerializer(serializers.Serializer):
    message = serializers.CharField()


class OutsideModels(Route):
    parser_classes = [MultiPartParser, JSONParser]

    @extend_schema(operation_id="get_outside_models", responses=OutsideSectionSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The outside models, scored against the labels and set against the annotators."""
        section = outside_section(self.project) or OutsideSection([], [])
        return Response(OutsideSectionSerializer(section).data)

    @extend_schema(
        operation_id="import_predictions",
        request={
            "multipart/form-data": PredictionFileSerializer,
            "application/json": PredictionRows,
        },
        responses={201: StoredPredictionsSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Import another model's answers, whole or not at all, in place of any of that name."""
        if not request.content_type.startswith("multipart/"):
            new = self.read(PredictionRows)
            rows = BytesIO(to_json(new.rows))
            return self._store(new.name, rows, "rows.json", new.mapping, new.skip_unknown)
        form = PredictionFileSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        given = form.validated_data
        file, mapping = given["file"], read_mapping(given)
        return self._store(given["name"], file, file.name, mapping, given["skip_unknown"])

    def _store(
        self, name: str, file: IO[bytes], file_name: str, mapping: Mapping, skip_unknown: bool
    ) -> Response:
        said = import_uploaded_predictions(
            self.member, name, file, file_name, FileMapping(**mapping.model_dump()), skip_unknown
        )
        return Response({"message": said}, 201)


class RemoveOutsideModel(Route):
    @extend_schema(operation_id="remove_predictions", request=None, responses={204: None})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Remove an outside model's predictions."""
        model = get_object_or_404(OutsideModel.objects.ready(self.project), pk=id)
        remove_predictions(model, self.member)
        return Response(status=204)
