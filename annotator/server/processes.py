"""The kinds of process that make up a server."""

import gc
import os
import socket
import warnings
from typing import Any

from celery.beat import Service
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import connections
from django.urls import get_resolver
from filelock import FileLock
from gunicorn.app.base import BaseApplication

from annotator.celery import app
from annotator.core.jobs.models import BULK, QUEUES, QUICK
from annotator.server.broker import use_write_ahead_log
from annotator.spawning import end_with_parent

# Annotators' requests come before any background work on the same machine.
WORKER_NICENESS = 10
POLLING_SECONDS = {QUICK: 0.1, BULK: 1}  # the SQLite broker wakes nobody


class WebServer(BaseApplication):
    def __init__(self, bind: str, processes: int) -> None:
        self.options = {
            "bind": bind,
            "workers": processes,
            "threads": 4,
            "preload_app": True,
            "timeout": 120,
            "graceful_timeout": 2,
            "loglevel": "warning",
            "control_socket_disable": True,
            # Watched from the workers, so that the process which forks them never has a thread.
            "post_worker_init": lambda worker: end_with_parent(worker.ppid),
        }
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        from annotator.wsgi import application

        load_pages()
        # A forked process must not share its parent's connection.
        connections.close_all()
        gc.freeze()  # or each worker's collector would copy the pages that they share
        return application


def load_pages() -> None:
    """Import every view now, so that forked processes share the memory and start at once."""
    get_resolver().reverse_dict  # noqa: B018


def run_web(bind: str, processes: int = 2) -> None:
    WebServer(bind, processes).run()


def run_web_on(listener: socket.socket) -> None:
    run_web(f"fd://{listener.detach()}")


def run_worker(queue: str) -> None:
    """One job at a time, in this very process: nothing forks after a model has started threads."""
    os.nice(WORKER_NICENESS)
    end_with_parent()
    os.environ["CELERY_SKIP_CHECKS"] = "true"
    # Celery's seven lines about running as root would push the sign-in advice off the screen.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    name = f"{queue}@{socket.gethostname()}"
    declare_queues()
    if not settings.REDIS_URL:
        from annotator.server.sqlite_broker import poll_every

        poll_every(POLLING_SECONDS[queue])
    app.worker_main(["--quiet", "worker", f"--queues={queue}", f"--hostname={name}", *options])


def run_beat() -> None:
    os.nice(WORKER_NICENESS)  # it searches the corpus for posts to read
    declare_queues()
    Service(app, scheduler_cls=app.conf.beat_scheduler).start()


def declare_queues() -> None:
    """The SQLite broker makes its tables and queues on first use, and a race to do so is fatal."""
    if not settings.REDIS_URL:
        with FileLock(settings.DATA_DIR / "broker.lock"), app.connection_for_write() as connection:
            for queue in QUEUES:
                app.amqp.queues[queue](connection.default_channel).declare()
            use_write_ahead_log()
