"""What the routes share. A handler's signature says what its route takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, wraps
from types import NoneType
from typing import Annotated, Any, Generic, Self, TypeVar, cast, get_args, get_type_hints

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponseBase
from pydantic import BaseModel, ConfigDict, Field, InstanceOf, TypeAdapter, WithJsonSchema
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.response import Response
from rest_framework.reverse import reverse
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from annotator.core.requests import (
    LARGEST_ID,
    StrictRequest,
    build,
    check_names,
    read_query,
)
from annotator.projects.access import find_member
from annotator.projects.models import Annotator, Project, Role

JSON, FORM = "application/json", "multipart/form-data"
T = TypeVar("T")


class Upload(StrictRequest):
    """A body that is sent as a form, with a file."""

    file: Annotated[
        InstanceOf[UploadedFile], WithJsonSchema({"type": "string", "format": "binary"})
    ]


class Result(BaseModel):
    """The public part of a row, or of another object that has more than the API gives."""

    model_config = ConfigDict(
        from_attributes=True, defer_build=True, json_schema_serialization_defaults_required=True
    )

    @classmethod
    def of(cls, source: Any, **given: Any) -> Self:
        """Each field that is not given is the source's attribute of that name."""
        own = {name: getattr(source, name) for name in cls.model_fields if name not in given}
        return cls(**own, **given)


class PageQuery(StrictRequest):
    after: int = Field(0, ge=0, le=LARGEST_ID, description="Start after the row with this id.")
    limit: int = Field(100, ge=1, le=1000)

    def filters(self, *names: str, **lookups: str) -> dict[str, Any]:
        """What was given, as arguments to `filter`, under its own name or these lookups."""
        lookups |= {name: name for name in names}
        return {lookup: it for name, lookup in lookups.items() if (it := getattr(self, name))}


class Page(Result, Generic[T]):
    next: str | None = Field(description="The next page, if there is one.")
    results: list[T]


@cache
def adapter_of(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


@dataclass(frozen=True)
class Operation:
    name: str
    role: str | None  # in the project
    query: type[BaseModel]
    bodies: dict[str, type[BaseModel]]  # by media type
    result: Any
    statuses: Sequence[int]
    files: Sequence[str]  # the media types of a result that is a file


def operation(
    name: str,
    role: str | None = Role.ADMIN,
    *,
    status: Sequence[int] = (),
    document: Any = None,
    files: Sequence[str] = (),
) -> Callable[[Callable[..., Any]], Callable[..., HttpResponseBase]]:
    """Reads the handler's `query` and `body` by their types, and sends its result by its type.

    The first status is the usual one. `document` describes a result that is JSON already.
    """

    def decorate(handler: Callable[..., Any]) -> Callable[..., HttpResponseBase]:
        hints = get_type_hints(handler)
        shapes = get_args(hints["body"]) or [hints["body"]] if "body" in hints else []
        bodies = {FORM if issubclass(it, Upload) else JSON: it for it in shapes}
        result = document or hints["return"]
        statuses = status or [204 if result is NoneType else 200]
        own = Operation(
            name, role, hints.get("query", StrictRequest), bodies, result, statuses, files
        )

        @wraps(handler)
        def handle(view: "Route", request: Any, slug: str = "", **given: Any) -> HttpResponseBase:
            query = read_query(own.query, request.query_params)
            if "query" in hints:
                given["query"] = query
            if bodies:
                given["body"] = _read_body(request, bodies)
            view.status = statuses[0]
            found = handler(view, **given)
            if files:
                return found
            return Response(
                found if document else adapter_of(result).dump_python(found), view.status
            )

        handle.operation = own  # type: ignore[attr-defined]
        return handle

    return decorate


def _read_body(request: Any, bodies: dict[str, type[BaseModel]]) -> BaseModel:
    if FORM in bodies and request.content_type.startswith("multipart/"):
        check_names(request.data, bodies[FORM].model_fields)
        return build(bodies[FORM], {name: it for name, it in request.data.items() if it != ""})
    return bodies[JSON].model_validate(request.data)


class OneRenderer(DefaultContentNegotiation):
    """Each route answers in one way, so `Accept: text/csv` on an export is no reason to refuse."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Route(APIView):
    content_negotiation_class = OneRenderer
    http_method_names = ["get", "head", "post"]
    member: Annotator
    status: int

    def initial(self, request: Any, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method in self.allowed_methods:
            self.admit(getattr(self, request.method.lower()).operation.role)

    def admit(self, role: str | None) -> None:
        """Runs before anything of the request is read."""
        if role:
            self.member = find_member(self.user, self.kwargs["slug"], role)

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def project(self) -> Project:
        return self.member.project

    def page(self, rows: QuerySet[Any], query: PageQuery, show: Callable[[Any], T]) -> Page[T]:
        """By id, so that rows which arrive meanwhile neither repeat nor hide others."""
        found = list(rows.filter(pk__gt=query.after).order_by("pk")[: query.limit + 1])
        page, following = found[: query.limit], None
        if len(found) > len(page):
            following = replace_query_param(self.request.build_absolute_uri(), "after", page[-1].pk)
        return Page(next=following, results=list(map(show, page)))

    def poll_at(self, route: str, pk: int) -> None:
        """Work has started. `Location` is the address to poll."""
        self.headers["Location"] = reverse(route, [self.project.slug, pk], request=self.request)
