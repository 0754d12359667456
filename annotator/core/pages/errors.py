"""Showing refusals and storage faults on a page."""

import logging
import sys

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.views import defaults

from annotator.core.errors import Conflict, is_storage_fault, storage_fault
from annotator.core.pages.resending import carried_out
from ml.refusal import Refusal

logger = logging.getLogger(__name__)


class ErrorPageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refusal):
            return _refuse(request, error)
        if is_storage_fault(error):
            logger.error("Storage failed on %s: %s", request.path, error)
            return _unavailable(request, error)
        return None


def server_error(request: HttpRequest) -> HttpResponse:
    """For faults outside a view, as when the disk fills while an upload is being received."""
    error = sys.exception()
    return (
        _unavailable(request, error) if is_storage_fault(error) else defaults.server_error(request)
    )


def _unavailable(request: HttpRequest, error: BaseException | None) -> HttpResponse:
    if _wants_json(request):
        return JsonResponse({"error": storage_fault(error)}, status=503)
    # Without the request, so that the page asks nothing of the database.
    context = {"title": "The server cannot save", "message": storage_fault(error)}
    return HttpResponse(render_to_string("core/pages/error.html", context), status=503)


def _refuse(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    status = 409 if isinstance(refusal, Conflict) else 400
    if _wants_json(request):
        return JsonResponse({"error": str(refusal)}, status=status)
    origin = request.headers.get("Referer", "")
    if request.method == "POST" and url_has_allowed_host_and_scheme(origin, request.get_host()):
        messages.error(request, str(refusal))
        return carried_out(HttpResponseRedirect(origin), None)
    context = {"title": "That did not work", "message": str(refusal)}
    return render(request, "core/pages/error.html", context, status=status)


def _wants_json(request: HttpRequest) -> bool:
    return request.headers.get("Accept") == "application/json"
