"""What the routes share."""

from functools import cached_property
from typing import Annotated, Any, ClassVar, TypeVar, cast

from django.contrib.auth.models import User
from django.db.models import QuerySet
from pydantic import BaseModel, ConfigDict, Field, field_validator
from rest_framework.generics import GenericAPIView
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ListField, RegexField, Serializer

from annotator.api.paging import LARGEST_ID
from annotator.labelling.bodies import Text
from annotator.projects.access import find_member
from annotator.projects.models import Annotator, Project, Role

Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]
NO_NUL = r"^[^\x00]*$"
# pydantic describes the keys' pattern, but not that it refuses other keys.
Texts = Annotated[dict[Text, Text], Field(json_schema_extra={"additionalProperties": False})]


def query_text(**options: Any) -> RegexField:
    """`Text` in a query string."""
    return RegexField(NO_NUL, trim_whitespace=False, **options)


class Body(BaseModel):
    """A request's JSON. A misspelt key or a value of another type is refused, never ignored."""

    model_config = ConfigDict(extra="forbid", strict=True)

    @field_validator("*", mode="before")
    @classmethod
    def _whole_numbers(cls, value: Any) -> Any:
        """JSON Schema counts 7.0 as an integer, and R and pandas write ids that way."""
        return int(value) if isinstance(value, float) and value.is_integer() else value


B = TypeVar("B", bound=BaseModel)


class OneRenderer(DefaultContentNegotiation):
    """Each route answers in one way, so `Accept: text/csv` on an export is no reason to refuse."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class Route(GenericAPIView):
    # The role in the project that each method needs.
    roles: ClassVar[dict[str, str]] = {"GET": Role.ADMIN, "POST": Role.ADMIN}
    query_class: ClassVar[type[Serializer] | None] = None  # reads the query string of a GET
    content_negotiation_class = OneRenderer
    http_method_names = ["get", "head", "post", "patch", "delete"]
    member: Annotator

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        method = "GET" if request.method == "HEAD" else str(request.method)
        if "slug" in self.kwargs and method in self.allowed_methods:
            self.member = find_member(self.user, self.kwargs["slug"], self.roles[method])

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def project(self) -> Project:
        return self.member.project

    @cached_property
    def query(self) -> dict[str, Any]:
        """A list is given by repeating its name."""
        assert self.query_class
        fields = self.query_class().fields
        data = {
            name: values if isinstance(fields.get(name), ListField) else values[-1]
            for name, values in self.request.query_params.lists()
        }
        query = self.query_class(data=data)
        query.is_valid(raise_exception=True)
        return query.validated_data

    def read(self, body: type[B]) -> B:
        return body.model_validate(self.request.data)

    def filters(self, *names: str, **lookups: str) -> dict[str, Any]:
        """The query's values as arguments to `filter`, under their own names or these lookups."""
        lookups |= {name: name for name in names}
        return {lookup: self.query[name] for name, lookup in lookups.items() if name in self.query}

    def page(self, rows: QuerySet[Any], serializer: type[Serializer]) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)
