from typing import Any

from django.core.management import BaseCommand

from annotator.server.processes import run_beat


class Command(BaseCommand):
    help = "Start Celery beat, which starts the work that is due. A server needs exactly one."
    requires_system_checks: list[str] = []

    def handle(self, **options: Any) -> None:
        run_beat()
