"""Who is calling, when a proxy stands between."""

from contextlib import suppress
from ipaddress import ip_address

from django.conf import settings
from django.http import HttpRequest


def client_address(request: HttpRequest) -> str | None:
    """The address that the outermost trusted proxy saw. What the client claims is never read."""
    hops = [
        *request.headers.get("X-Forwarded-For", "").split(","),
        request.META.get("REMOTE_ADDR", ""),
    ]
    with suppress(IndexError, ValueError):
        return str(ip_address(hops[-1 - settings.PROXIES].strip()))
    return request.META.get("REMOTE_ADDR", "")
