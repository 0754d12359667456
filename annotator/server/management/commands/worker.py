from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from annotator.core.jobs.models import QUEUES
from annotator.server.processes import run_worker


class Command(BaseCommand):
    help = "Start one Celery worker."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=QUEUES)

    def handle(self, queue: str, **options: Any) -> None:
        run_worker(queue)
