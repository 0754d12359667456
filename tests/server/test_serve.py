"""Ending `serve`, by Ctrl-C or by force."""

import os
import signal
from contextlib import suppress

import pytest
import requests

from benchmarks.stack import is_listening, running_stack, wait_for


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_keeps_the_port_once_serve_has_ended(number):
    with running_stack("serve") as stack:
        wait_for(lambda: requests.get(f"{stack.url}/health/").ok, "health")
        serve = stack.processes["serve"]
        serve.send_signal(number)
        try:
            # Every process of `serve` holds the listening socket.
            wait_for(lambda: not is_listening(stack.ports["web"]), "its processes to end", 60)
            assert serve.wait() == (0 if number == signal.SIGINT else -number)
            assert "Traceback" not in stack.log("serve")
        finally:
            with suppress(ProcessLookupError):
                os.killpg(serve.pid, signal.SIGKILL)


def test_workers_that_start_together_on_a_new_sqlite_broker_all_live():
    with running_stack("web", "quick", "bulk", "bulk-2", "beat") as stack:
        code = "print(Worker.objects.count())"
        wait_for(lambda: stack.manage("shell", "--verbosity=0", "-c", code) == "4\n", "all four")
        assert [name for name, it in stack.processes.items() if it.poll() is not None] == []
