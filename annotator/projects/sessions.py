"""Django's own sessions and accounts, with the two queries of every request in plain SQL."""

from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.utils import timezone

from annotator.rows import query, select

BACKEND = "annotator.projects.sessions.Backend"


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        sql = "SELECT session_data FROM django_session WHERE session_key = ? AND expire_date > ?"
        for (data,) in query(sql, self.session_key, timezone.now()):
            return self.decode(data)
        return super().load()  # which forgets the unknown key


class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next(filter(self.user_can_authenticate, select(User, "WHERE id = ?", user_id)), None)
