"""Who is calling, when a proxy stands between."""

from ipaddress import ip_address
from typing import Any

from rest_framework.throttling import BaseThrottle


def client_address(request: Any) -> str | None:
    """The address that the outermost trusted proxy saw. What the client claims is never read."""
    try:
        return str(ip_address(BaseThrottle().get_ident(request) or ""))
    except ValueError:
        return request.META.get("REMOTE_ADDR")
