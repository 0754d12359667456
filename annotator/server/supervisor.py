"""Keeping a few forked processes alive, and ending them all together."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping
from multiprocessing.process import BaseProcess
from typing import cast

from django.db import connections

logger = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# A job that is cut short after this many seconds is sent again at the next start.
PATIENCE = 3


def fork(target: Callable[[], None]) -> BaseProcess:
    """Forking, unlike starting anew, lets the processes share Django's memory."""

    def run() -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        threading.Thread(target=_end_with_parent, daemon=True).start()
        target()

    connections.close_all()
    gc.freeze()
    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    return process


def _end_with_parent() -> None:
    """A supervisor that was killed stops nobody, and its children would go on holding the port."""
    cast(BaseProcess, multiprocessing.parent_process()).join()
    os.kill(os.getpid(), signal.SIGTERM)


def supervise(
    services: Mapping[str, Callable[[], None]], once: Callable[[], None] | None = None
) -> None:
    """Run each service until a signal comes, and start again any that dies."""
    signals: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, frame: signals.append(number))
    running = {name: fork(service) for name, service in services.items()}
    others = [fork(once)] if once else []
    try:
        while True:
            time.sleep(0.5)
            if signals:
                return
            alive = multiprocessing.active_children()
            for name, process in running.items():
                if process not in alive:
                    logger.warning("The %s ended (%s). Starting it again.", name, process.exitcode)
                    running[name] = fork(services[name])
    finally:
        _stop([*running.values(), *others])


def _stop(processes: list[BaseProcess]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + PATIENCE
    for process in processes:
        process.join(max(0, deadline - time.monotonic()))
        process.kill()
        process.join()
