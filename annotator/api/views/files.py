from io import BytesIO
from typing import IO, Any, Literal

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import (
    OpenApiParameter,
    OpenApiResponse,
    extend_schema,
    extend_schema_field,
)
from pydantic import Field, ValidationError
from pydantic_core import to_json
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.errors import ErrorSerializer, describe
from annotator.api.paging import PageQuery
from annotator.api.views.base import Body, Route, Text, Texts
from annotator.api.views.jobs import JobSerializer, accepted
from annotator.corpus.models import Import
from annotator.files.exports.exporting import TABLES, export
from annotator.files.exports.writers import FORMATS
from annotator.files.imports.importing import faults_of, start_import
from annotator.files.imports.mapping import LABELS, POSTS, FileMapping
from annotator.files.imports.undoing import plan_undo, undo_import
from annotator.files.imports.uploads import receive
from ml.refusal import Refusal

RANDOM = "The posts that the file labels are a simple random sample of the project's."


class Mapping(Body):
    columns: Texts = Field(default={}, examples=[{"Tweet": "text"}])
    values: Texts = Field(default={}, examples=[{"FAVOR": "support"}])
    encoding: Text = ""
    separator: Text = ""
    sheet: Text = ""
    no_header: bool = False
    skip_empty: bool = False
    header_row: int = Field(default=0, ge=0, description="0: guess.")
    verbatim: bool = False
    where: list[Text] = Field(default=[], examples=[["lang=en", "text~tax"]])
    sample: int = Field(default=0, ge=0, description="0: every row.")
    seed: int = 0
    random: bool = Field(default=False, description=RANDOM)


def read_mapping(form: dict[str, Any]) -> Mapping:
    try:
        return Mapping.model_validate_json(form.get("mapping") or "{}")
    except ValidationError as error:
        raise Refusal(f"The mapping cannot be read. {describe(error)}") from None


class NewRows(Body):
    kind: Literal["posts", "labels"] = "posts"
    rows: list[dict[str, str]] = Field(min_length=1, examples=[[{"id": "1", "text": "Ban cars."}]])
    mapping: Mapping = Mapping()


class NewFileSerializer(serializers.Serializer):
    file = serializers.FileField(allow_empty_file=True)
    kind = serializers.ChoiceField([POSTS, LABELS], default=POSTS)
    mapping = serializers.CharField(
        required=False, allow_blank=True, help_text="A `Mapping`, as JSON. The rest is guessed."
    )


class FaultSerializer(serializers.Serializer):
    row = serializers.IntegerField()
    column = serializers.CharField()
    cause = serializers.CharField()


class ImportSerializer(serializers.ModelSerializer):
    faults = serializers.SerializerMethodField()

    class Meta:
        model = Import
        fields = read_only_fields = (
            *("id", "kind", "file_name", "status", "message", "faults"),
            *("post_count", "answer_count", "is_random", "created_at"),
        )

    @extend_schema_field(FaultSerializer(many=True))
    def get_faults(self, source: Import) -> Any:
        return FaultSerializer(faults_of(source), many=True).data


class ImportList(Route):
    query_class = PageQuery
    parser_classes = [MultiPartParser, JSONParser]

    @extend_schema(operation_id="list_imports", responses=ImportSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The files that were imported, or were refused."""
        return self.page(self.project.imports.all(), ImportSerializer)

    @extend_schema(
        operation_id="start_import",
        request={"multipart/form-data": NewFileSerializer, "application/json": NewRows},
        responses={202: ImportSerializer},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Import a file of posts or labels, or its rows as JSON, whole or not at all.

        Poll `Location` until `status` is `ready` or `failed`. Parsing follows in the background.
        """
        if not request.content_type.startswith("multipart/"):
            new = self.read(NewRows)
            return self._start(new.kind, "rows.json", BytesIO(to_json(new.rows)), new.mapping)
        form = NewFileSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        kind, file = form.validated_data["kind"], form.validated_data["file"]
        return self._start(kind, file.name, file, read_mapping(form.validated_data))

    def _start(self, kind: str, name: str, file: IO[bytes], mapping: Mapping) -> Response:
        checked = FileMapping(**mapping.model_dump())
        source = receive(self.project, kind, name, file)
        start_import(source, checked, self.member)
        return accepted(self, "api:import", source.pk, ImportSerializer(source).data)


class ImportDetail(Route):
    @extend_schema(operation_id="get_import", responses=ImportSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """An import's outcome, with its faults by row."""
        return Response(ImportSerializer(get_object_or_404(self.project.imports, pk=id)).data)


class UndoPlanSerializer(serializers.Serializer):
    posts = serializers.IntegerField()
    answers = serializers.IntegerField()
    kept_posts = serializers.IntegerField(help_text="Somebody has worked on them since.")
    open_posts = serializers.IntegerField(help_text="They go, and an annotator has them open.")
    columns = serializers.ListField(child=serializers.CharField())
    withdraws_run = serializers.BooleanField()
    sentences = serializers.ListField(child=serializers.CharField())


class UndoImport(Route):
    @extend_schema(operation_id="plan_undo", responses=UndoPlanSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """What undoing an import would remove, and what it would keep."""
        source = get_object_or_404(self.project.imports, pk=id)
        return Response(UndoPlanSerializer(plan_undo(source)).data)

    @extend_schema(operation_id="undo_import", request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Take back an import. Its rows are hidden at once, and the job erases them."""
        job = undo_import(get_object_or_404(self.project.imports, pk=id), self.member)
        return accepted(self, "api:job", job.pk, JobSerializer(job).data)


class ExportQuery(serializers.Serializer):
    pseudonyms = serializers.BooleanField(default=False, help_text="Hide the annotators' names.")


class Export(Route):
    query_class = ExportQuery

    @extend_schema(
        operation_id="export",
        parameters=[
            OpenApiParameter("table", location="path", enum=list(TABLES)),
            OpenApiParameter("extension", location="path", enum=list(FORMATS)),
        ],
        responses={(200, each.content_type): OpenApiTypes.BINARY for each in FORMATS.values()}
        | {(409, "application/json"): OpenApiResponse(ErrorSerializer, "Predictions are due.")},
    )
    def get(self, request: Request, slug: str, table: str, extension: str) -> StreamingHttpResponse:
        """A whole table as a file, streamed."""
        if table not in TABLES or extension not in FORMATS:
            raise NotFound(f"The exports are {', '.join(TABLES)}; as {', '.join(FORMATS)}.")
        return export(self.project, table, extension, self.query["pseudonyms"]).response()
