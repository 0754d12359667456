"""A real worker, and a Redis that dies under it."""

import os
import signal

import pytest

from benchmarks.speed.ours import Stanceloop
from benchmarks.stack import running_stack, wait_for

pytestmark = pytest.mark.skipif(
    not os.environ.get("TEST_DATABASE_URL"), reason="needs PostgreSQL and Redis"
)


def test_a_worker_goes_on_after_a_job_that_ended_while_redis_was_down():
    with running_stack("web", "quick", "bulk", "beat", team=True) as stack:
        server = Stanceloop(stack)

        def parsing(status):
            return server.api(f"projects/town/jobs/?kind=parse_posts&status={status}")["results"]

        server.store("town", ["I love the bus.", "I hate the bus."])
        wait_for(lambda: parsing("running") or parsing("done"), "the parser to load")
        stack.stop("redis", signal.SIGKILL)
        wait_for(lambda: parsing("done"), "the job to end")
        stack.start("redis")
        wait_for(lambda: not server.is_busy("town"), "the next job")
        assert server.api("projects/town/")["progress"]["is_open"]
