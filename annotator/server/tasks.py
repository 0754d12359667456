"""Housekeeping."""

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from annotator.core.jobs.kinds import periodic
from annotator.server.broker import prune_broker


@periodic(600)
def prune_records() -> None:
    prune_broker()
    SessionStore.clear_expired()
    cooled_off = timezone.now() - settings.AXES_COOLOFF_TIME
    AccessAttempt.objects.filter(attempt_time__lt=cooled_off).delete()
