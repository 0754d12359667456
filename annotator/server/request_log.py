"""One line in the log for each request."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from annotator.server.proxy import client_address

logger = logging.getLogger(__name__)

SLOW_SECONDS = 5


class RequestLogMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        response = self.get_response(request)
        seconds = time.monotonic() - started
        level = logging.WARNING if seconds > SLOW_SECONDS else logging.INFO
        if logger.isEnabledFor(level):
            summary = f"{request.method} {_route(request)} {response.status_code}"
            logger.log(
                level, "%s in %d ms from %s", summary, 1000 * seconds, client_address(request)
            )
        return response


def _route(request: HttpRequest) -> str:
    """The route's pattern and not its path, since an invite's path is a secret."""
    if match := request.resolver_match:
        return "/" + match.route.replace("<slug:slug>", match.kwargs.get("slug", ""))
    return "(no route)"
