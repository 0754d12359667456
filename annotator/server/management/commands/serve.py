import os
import socket
import threading
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings
from django.db import connections

from annotator.core.jobs.models import QUEUES
from annotator.projects.commands import StanceloopCommand
from annotator.server.first_admin import sign_in_advice
from annotator.server.processes import run_beat
from annotator.server.supervisor import keep_alive
from annotator.spawning import spawn
from ml.refusal import Refusal

HOST = "127.0.0.1"
PROCESSES = "annotator.server.processes"
LOAD_DEMO = "annotator.server.demo_projects:load_demo"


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
        address = settings.PUBLIC_URL.geturl() or f"http://{HOST}:{listener.getsockname()[1]}/"
        self.stdout.write(f"Stanceloop is running at {address}\n{sign_in_advice()}")
        self.stdout.write(f"Its data is in {settings.DATA_DIR}. Press Ctrl-C to stop.")
        self.stdout.flush()
        connections.close_all()
        services = {
            "web server": partial(spawn, f"{PROCESSES}:run_web_on", listener),
            **{f"{it} worker": partial(spawn, f"{PROCESSES}:run_worker", it) for it in QUEUES},
        }
        # Beat only sends messages, which is not worth the memory of another process.
        threading.Thread(target=run_beat, daemon=True).start()
        keep_alive(services, once=partial(spawn, LOAD_DEMO) if demo else None)
