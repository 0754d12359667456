"""The health route. It needs no sign-in, so it names what failed and only the log says why."""

import logging
import shutil
from collections.abc import Callable
from functools import partial

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotator.core.jobs.models import BEAT, BULK, QUICK, live_workers
from annotator.core.jobs.sweep import stalled_jobs
from annotator.projects.models import Project
from annotator.server.broker import ping_broker

logger = logging.getLogger(__name__)

MIN_FREE_BYTES = 50_000_000


def _require_life(queue: str) -> None:
    if not live_workers(queue):
        raise RuntimeError("It has given no sign of life")


def _require_progress() -> None:
    if job := stalled_jobs().first():
        raise RuntimeError(f"Job {job.pk} ({job.kind}) is {job.status}, and nobody is at it")


def _require_space() -> None:
    if (free := shutil.disk_usage(settings.DATA_DIR).free) < MIN_FREE_BYTES:
        raise RuntimeError(f"The data folder has {free:,} bytes free")


PROBES: dict[str, Callable[[], object]] = {
    "database": Project.objects.exists,
    "broker": ping_broker,
    "quick_worker": partial(_require_life, QUICK),
    "bulk_worker": partial(_require_life, BULK),
    "beat": partial(_require_life, BEAT),
    "jobs": _require_progress,
    "disk": _require_space,
}


def _passes(name: str) -> bool:
    try:
        PROBES[name]()
    except Exception as error:  # each driver has errors of its own
        logger.info("The health check of %s failed: %s", name, error)
        return False
    return True


@require_safe
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    checks = {name: _passes(name) for name in PROBES}
    is_healthy = all(checks.values())
    return JsonResponse(
        {"healthy": is_healthy, "checks": checks}, status=200 if is_healthy else 503
    )
