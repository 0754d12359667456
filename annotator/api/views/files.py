from datetime import datetime
from io import BytesIO
from typing import IO, Any, Literal

from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field, ValidationError
from pydantic_core import to_json
from rest_framework.exceptions import NotFound
from rest_framework.parsers import JSONParser, MultiPartParser

from annotator.api.views.base import Page, PageQuery, Result, Route, Upload, operation
from annotator.api.views.jobs import Job
from annotator.core.requests import StrictRequest, describe
from annotator.corpus import models
from annotator.files.exports.exporting import TABLES, ExportOptions, export
from annotator.files.exports.writers import FORMATS
from annotator.files.imports.importing import faults_of, start_import
from annotator.files.imports.mapping import FileMapping
from annotator.files.imports.undoing import plan_undo, undo_import
from annotator.files.imports.uploads import receive
from ml.refusal import Refusal


class NewRows(StrictRequest):
    kind: Literal["posts", "labels"] = "posts"
    rows: list[dict[str, str]] = Field(min_length=1, examples=[[{"id": "1", "text": "Ban cars."}]])
    mapping: FileMapping = FileMapping()


class MappedFile(Upload):
    mapping: str = Field("{}", description="A `FileMapping`, as JSON. The rest is guessed.")


class NewFile(MappedFile):
    kind: Literal["posts", "labels"] = "posts"


def sent_file(body: Any) -> tuple[IO[bytes], str, FileMapping]:
    """The file, its name and its mapping, whether it came in a form or as rows of JSON."""
    if not isinstance(body, MappedFile):
        return BytesIO(to_json(body.rows)), "rows.json", body.mapping
    try:
        return body.file, str(body.file.name), FileMapping.model_validate_json(body.mapping)
    except ValidationError as error:
        raise Refusal(f"The mapping cannot be read. {describe(error)}") from None


class Fault(Result):
    row: int
    column: str
    cause: str


class Import(Result):
    id: int
    kind: models.Import.Kind
    file_name: str
    status: models.Import.Status
    message: str
    faults: list[Fault]
    post_count: int
    answer_count: int
    is_random: bool
    created_at: datetime


def _shown(source: models.Import) -> Import:
    return Import.of(source, faults=faults_of(source))


class ImportList(Route):
    parser_classes = [MultiPartParser, JSONParser]

    @operation("list_imports")
    def get(self, query: PageQuery) -> Page[Import]:
        """The files that were imported, or were refused."""
        return self.page(self.project.imports.all(), query, _shown)

    @operation("start_import", status=[202])
    def post(self, body: NewFile | NewRows) -> Import:
        """Import a file of posts or labels, or its rows as JSON, whole or not at all.

        Poll `Location` until `status` is `ready` or `failed`. Parsing follows in the background.
        """
        file, name, mapping = sent_file(body)
        source = receive(self.project, body.kind, name, file)
        start_import(source, mapping, self.member)
        self.poll_at("api:import", source.pk)
        return _shown(source)


class ImportDetail(Route):
    @operation("get_import")
    def get(self, id: int) -> Import:
        """An import's outcome, with its faults by row."""
        return _shown(get_object_or_404(self.project.imports, pk=id))


class UndoPlan(Result):
    posts: int
    answers: int
    kept_posts: int = Field(description="Somebody has worked on them since.")
    open_posts: int = Field(description="They go, and an annotator has them open.")
    columns: list[str]
    withdraws_run: bool
    sentences: list[str]


class UndoImport(Route):
    @operation("plan_undo")
    def get(self, id: int) -> UndoPlan:
        """What undoing an import would remove, and what it would keep."""
        return UndoPlan.of(plan_undo(get_object_or_404(self.project.imports, pk=id)))

    @operation("undo_import", status=[202])
    def post(self, id: int) -> Job:
        """Take back an import. Its rows are hidden at once, and the job erases them."""
        job = undo_import(get_object_or_404(self.project.imports, pk=id), self.member)
        self.poll_at("api:job", job.pk)
        return Job.of(job)


class Export(Route):
    @extend_schema(
        parameters=[
            OpenApiParameter("table", location="path", enum=list(TABLES)),
            OpenApiParameter("extension", location="path", enum=list(FORMATS)),
        ]
    )
    @operation("export", files=[it.content_type for it in FORMATS.values()])
    def get(self, table: str, extension: str, query: ExportOptions) -> StreamingHttpResponse:
        """A whole table as a file, streamed."""
        if table not in TABLES or extension not in FORMATS:
            raise NotFound(f"The exports are {', '.join(TABLES)}; as {', '.join(FORMATS)}.")
        return export(self.project, table, extension, **vars(query)).response()
