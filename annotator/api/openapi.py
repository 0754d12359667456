"""What the OpenAPI document says of every route."""

from functools import cache
from types import NoneType
from typing import Any

from django.conf import settings
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import OpenApiParameter
from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.errors import ERRORS, Error
from annotator.api.views.base import JSON, OneRenderer, Operation, adapter_of
from annotator.core.requests import NO_NUL, options_of, required_of

BINARY = {"type": "string", "format": "binary"}


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "annotator.api.authentication.BearerAuthentication"
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class _Shapes(GenerateJsonSchema):
    def field_is_required(self, field: Any, total: bool) -> bool:
        """A dataclass is sent with all its fields, whether or not they have defaults."""
        is_sent = self.mode == "serialization" and field["type"] == "dataclass-field"
        return is_sent or super().field_is_required(field, total)

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class RouteSchema(AutoSchema):
    """Describes a route from its `Operation`, and adds a tag by module, the role and the errors."""

    view: Any

    @property
    def operation(self) -> Operation:
        return getattr(self.view, self.method.lower()).operation

    def get_operation_id(self) -> str:
        return self.operation.name

    def get_response_serializers(self) -> None:
        """Or the library would look for one, to tell whether the route gives a list."""

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2]]

    def get_description(self) -> str:  # type: ignore[override]
        return f"{super().get_description()}\n\nRole: {self.operation.role or 'any account'}."

    def get_override_parameters(self) -> list[Any]:
        query = self.operation.query
        return [
            OpenApiParameter(
                name,
                _in_query(schema),
                required=name in required_of(query),
                description=schema.get("description", ""),
            )
            for name, schema in options_of(query).items()
        ]

    def _get_request_body(self, direction: Any = "request") -> dict[str, Any] | None:
        if not (bodies := self.operation.bodies):
            return None
        content = {
            media: {"schema": self._schema(it, "validation")} for media, it in bodies.items()
        }
        return {"content": content, "required": bool(required_of(bodies[JSON]))}

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        def holding(shape: Any) -> dict[str, Any]:
            return {"content": {JSON: {"schema": self._schema(shape, "serialization")}}}

        own, error, success = self.operation, holding(Error), {}
        if own.files:
            success = {"content": {media: {"schema": BINARY} for media in own.files}}
        elif own.result is not NoneType:
            success = holding(own.result)
        # A file can be refused while its predictions are due.
        unsent = (413, 415) if own.files else (409, 413, 415)
        left_out = (405, 500, *(unsent if self.method == "GET" else ()))
        return {str(status): success | {"description": ""} for status in own.statuses} | {
            str(status): error | {"description": meaning}
            for status, (_, meaning) in ERRORS.items()
            if status not in left_out
        }

    def _schema(self, shape: Any, mode: JsonSchemaMode) -> dict[str, Any]:
        """Its models become the document's components."""
        schemas, shared = TypeAdapter.json_schemas(
            [(0, mode, adapter_of(shape))],
            ref_template="#/components/schemas/{model}",
            schema_generator=_Shapes,
        )
        for name, schema in shared.get("$defs", {}).items():
            component = ResolvedComponent(name, ResolvedComponent.SCHEMA, schema, name)
            self.registry.register_on_missing(component)
            assert self.registry[component].schema == schema, f"Two shapes are called {name}."
        return schemas[0, mode]


def _in_query(schema: dict[str, Any]) -> dict[str, Any]:
    """With what `read_query` asks of any text."""
    own = {key: it for key, it in schema.items() if key not in ("title", "description")}
    if "items" in own:
        return own | {"items": _in_query(own["items"])}
    is_text = own.get("type") == "string" and "enum" not in own
    return {"minLength": 1, "pattern": NO_NUL} | own if is_text else own


@cache
def openapi_document() -> dict[str, Any]:
    document = SchemaGenerator().get_schema(public=True)
    return document | {"servers": [{"url": settings.FORCE_SCRIPT_NAME or "/"}]}


class Document(APIView):
    authentication_classes = permission_classes = ()
    content_negotiation_class = OneRenderer
    schema = None

    def get(self, request: Request) -> Response:
        return Response(openapi_document())
