"""Who is calling, and how often they may."""

from typing import Any

from django.contrib.auth.models import User
from django.core.cache import caches
from rest_framework import authentication, throttling
from rest_framework.exceptions import AuthenticationFailed, Throttled
from rest_framework.request import Request

from annotator.api.models import Token
from annotator.api.tokens import use_token


class UserThrottle(throttling.UserRateThrottle):
    """Counts by user, so that more tokens buy no more requests."""

    cache = caches["default"]


class BadTokenThrottle(UserThrottle):
    """Counts by address. A good token never passes here, so a neighbour cannot lock it out."""

    scope = "bad_token"

    def get_cache_key(self, request: Request, view: Any) -> str:
        return f"{self.scope}.{self.get_ident(request)}"


class BearerAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        try:
            return super().authenticate(request)
        except AuthenticationFailed:
            if not (throttle := BadTokenThrottle()).allow_request(request, None):  # type: ignore[arg-type]
                raise Throttled(throttle.wait()) from None
            raise

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if token := use_token(key):
            return token.user, token
        raise AuthenticationFailed("The token is wrong, or was revoked.")
