"""The one shape of every error."""

import logging
from typing import Any

import pydantic
from django.core.exceptions import RequestDataTooBig, SuspiciousOperation
from django.http import Http404
from rest_framework import exceptions, views
from rest_framework.response import Response

from annotator.core.errors import Conflict, is_storage_fault, storage_fault
from annotator.core.requests import describe
from ml.refusal import InvalidRequest, Refusal

logger = logging.getLogger(__name__)

# Each status with its code, and what the OpenAPI document says of it.
ERRORS = {
    400: ("invalid", "The request does not fit this document."),
    401: ("unauthenticated", "The token is missing, wrong or revoked."),
    403: ("forbidden", "Your role does not allow it."),
    404: ("not_found", "There is no such thing, or you are not in its project."),
    405: ("method_not_allowed", "The route does not take this method."),
    409: ("conflict", "Someone else's work got there first."),
    413: ("too_large", "The body is past its limit."),
    415: ("unsupported_media_type", "The body is not of a type that the route reads."),
    422: ("refused", "The request is well formed, and was refused. Nothing changed."),
    429: ("throttled", "Too many requests. Wait for `Retry-After` seconds."),
    500: ("server_error", "The server failed. Its log has the cause."),
    503: ("unavailable", "The database did not answer, or the disk is full."),
}


class Error(pydantic.BaseModel):
    error: str = pydantic.Field(description="The cause, in a sentence.")
    code: str = pydantic.Field(json_schema_extra={"enum": [code for code, _ in ERRORS.values()]})


def error_body(status: int, message: str) -> dict[str, str]:
    return {"error": message, "code": ERRORS[status][0]}


def handle_exception(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, Http404):
        error = exceptions.NotFound("There is no such thing here, or you are not in its project.")
    if response := views.exception_handler(error, context):
        response.data = error_body(response.status_code, str(response.data["detail"]))
        return response
    status, message = _explain(error)
    if status >= 500:
        logger.error("%s failed: %s", context["request"].path, error, exc_info=status == 500)
    return Response(error_body(status, message), status)


def _explain(error: Exception) -> tuple[int, str]:
    match error:
        case InvalidRequest():
            return 400, str(error)
        case Refusal():
            return 409 if isinstance(error, Conflict) else 422, str(error)
        case pydantic.ValidationError():
            return 400, describe(error)
        case RequestDataTooBig():
            return 413, "The body is too large. Send many posts as a file, to the imports route."
        case SuspiciousOperation() | RecursionError():
            return 400, "The request has too many fields, or is nested too deeply."
        case _ if is_storage_fault(error):
            return 503, storage_fault(error)
    return 500, ERRORS[500][1]
