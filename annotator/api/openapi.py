"""What the OpenAPI document says of every route."""

from functools import cache
from typing import Any

from django.conf import settings
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotator.api.errors import ERRORS, ErrorSerializer
from annotator.api.views.base import OneRenderer

WITH_BODY = (409, 413, 415)


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "annotator.api.authentication.BearerAuthentication"
    name = "token"
    priority = 1

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class RouteSchema(AutoSchema):
    """Adds what the routes share: a tag by module, the role, the query and the errors."""

    view: Any

    def get_tags(self) -> list[str]:
        return [type(self.view).__module__.rpartition(".")[2]]

    def get_description(self) -> str:  # type: ignore[override]
        role = self.view.roles.get(self.method)
        return f"{super().get_description()}\n\nRole: {role or 'any account'}.".strip()

    def get_override_parameters(self) -> list[Any]:
        return [self.view.query_class] if self.method == "GET" and self.view.query_class else []

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        errors = {
            str(status): self._get_response_for_code(
                OpenApiResponse(ErrorSerializer, meaning), str(status), ["application/json"]
            )
            for status, (_, meaning) in ERRORS.items()
            if status not in (405, 500) and (self.method != "GET" or status not in WITH_BODY)
        }
        return super()._get_response_bodies(direction) | errors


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
