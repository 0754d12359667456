import os
import socket
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from django.conf import settings

from annotator.errors import Refusal
from annotator.jobs.models import QUEUES
from annotator.projects.commands import StanceloopCommand
from annotator.server import processes
from annotator.server.demo_projects import load_demo
from annotator.server.first_admin import sign_in_advice
from annotator.server.supervisor import fork, supervise

HOST = "127.0.0.1"


class Command(StanceloopCommand):
    help = "Start the web server, a worker for each queue and beat. Ctrl-C stops them all."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=os.environ.get("PORT") or 8000)
        parser.add_argument("--demo", action="store_true", help="load the two demo projects")

    def handle(self, port: int, demo: bool, **options: Any) -> None:
        self.check()
        try:
            listener = socket.create_server((HOST, port))
        except (OSError, OverflowError) as error:
            raise Refusal(f"Port {port} cannot be used ({error}). Choose another.") from None
        # What every process needs is loaded before they fork, so that it is in memory once.
        processes.load_pages()
        import_module("kombu.transport." + ("redis" if settings.REDIS_URL else "sqlalchemy"))
        fork(processes.declare_queues).join()
        address = settings.PUBLIC_URL.geturl() or f"http://{HOST}:{listener.getsockname()[1]}/"
        self.stdout.write(f"Stanceloop is running at {address}\n{sign_in_advice()}")
        self.stdout.write(f"Its data is in {settings.DATA_DIR}. Press Ctrl-C to stop.")
        self.stdout.flush()
        services: dict[str, Callable[[], None]] = {
            "web server": partial(processes.run_web, f"fd://{listener.fileno()}"),
            **{f"{queue} worker": partial(processes.run_worker, queue) for queue in QUEUES},
            "beat": processes.run_beat,
        }
        supervise(services, once=load_demo if demo else None)
