"""A form that arrives twice, by a second click or a reload, is carried out once.

Django masks the CSRF token anew for each page view. So a request with the same token, address and
content is a copy, and a form needs nothing more than its `{% csrf_token %}`.
"""

import time
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.db import OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from annotator.core.pages.models import FormReceipt

WAIT_SECONDS = 30
KEPT = timedelta(days=1)
DONE = "That form was sent twice, and carried out once."
UNFINISHED = "That form was sent twice, and the first has not finished. Look again in a moment."


class SendOnceMiddleware(MiddlewareMixin):
    """A redirect shows that a form was carried out, and a copy is sent to the same place.

    After a refusal or any other response, the form may be sent again.
    """

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if digest := getattr(request, "form_digest", ""):
            receipt = FormReceipt.objects.filter(pk=digest)
            with suppress(OperationalError):  # a full disk must not hide what the view has to say
                if location := getattr(response, "copies_go_to", response.get("Location")):
                    receipt.update(location=location)
                else:
                    receipt.delete()
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if request.method != "POST" or getattr(view, "csrf_exempt", False):
            return None
        # htmx sends a form whenever it changes, so the same content may well be meant twice.
        if "HX-Request" in request.headers:
            return None
        # Signing in must be done again: the browser may have dropped the first answer's cookie.
        if "csrfmiddlewaretoken" not in request.POST or not request.user.is_authenticated:
            return None
        digest, deadline = _digest(request), time.monotonic() + WAIT_SECONDS
        while time.monotonic() < deadline:
            receipt, is_first = FormReceipt.objects.get_or_create(pk=digest)
            if is_first:
                request.form_digest = digest  # type: ignore[attr-defined]
                return None
            if receipt.location:
                messages.info(request, DONE)
                return HttpResponseRedirect(receipt.location)
            time.sleep(0.1)
        return HttpResponse(UNFINISHED, "text/plain", status=409)


def carried_out(response: HttpResponse, location: str | None) -> HttpResponse:
    """For a response that belies its form's outcome: say where a copy goes, or None to run it."""
    response.copies_go_to = location  # type: ignore[attr-defined]
    return response


def prune_receipts() -> None:
    FormReceipt.objects.filter(created_at__lt=timezone.now() - KEPT).delete()


def _digest(request: HttpRequest) -> str:
    files = [(file.name, file.size) for _, own in request.FILES.lists() for file in own]
    content = request.user.pk, request.get_full_path(), list(request.POST.lists()), files
    # Keyed, since a form may hold a password.
    return salted_hmac(__name__, repr(content), algorithm="sha256").hexdigest()
