"""Making, checking and revoking tokens."""

import secrets
from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import OperationalError
from django.utils import timezone

from annotator.api.models import Token
from annotator.projects.access import secret_digest
from ml.refusal import Refusal

PREFIX = "stl_"  # lets a scanner know a leaked token
NAME_LENGTH = 100
# Noting every use would make each read a write.
NOTED_EVERY = timedelta(hours=1)


def create_token(user: User, name: str) -> str:
    """Returns the secret, which nobody can read again."""
    name = name.strip()
    if not 0 < len(name) <= NAME_LENGTH or not name.isprintable():
        raise Refusal(f"A token needs a name of 1 to {NAME_LENGTH} printable characters.")
    secret = PREFIX + secrets.token_urlsafe(32)
    Token.objects.create(user=user, name=name, digest=secret_digest(secret), ending=secret[-4:])
    return secret


def revoke_token(user: User, token_id: int) -> None:
    Token.objects.filter(user=user, pk=token_id).delete()


def use_token(secret: str) -> Token | None:
    tokens = Token.objects.filter(digest=secret_digest(secret), user__is_active=True)
    token = tokens.select_related("user").first()
    now = timezone.now()
    if token and (token.used_at is None or token.used_at < now - NOTED_EVERY):
        with suppress(OperationalError):  # a full disk must not stop an export
            Token.objects.filter(pk=token.pk).update(used_at=now)
    return token
