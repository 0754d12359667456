"""The protocol, against a real server. Its model is far too small to say anything of quality."""

import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from annotator.learning.llm.models import Consent
from tests.learning.corpora import label_from_file, store_posts
from tests.learning.outside.conftest import stored
from tests.results.conftest import run

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def real_server(settings):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    settings.LLM_URL, settings.LLM_MODEL = f"http://127.0.0.1:{port}/v1", MODEL
    settings.LLM_MAX_TOKENS, settings.LLM_TIMEOUT = 4, 300
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--device", "cpu"]
    address = ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*command, *address]) as server:
        try:
            wait_for(server, port)
            yield
        finally:
            server.terminate()


def wait_for(server, port):
    deadline = time.monotonic() + 600
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.5)
    pytest.fail("transformers serve did not start")


def test_a_real_server_answers_every_request_once(project, real_server):
    """So small a model keeps to the listed values only after examples."""
    posts = store_posts(project, 3, is_test=False)
    label_from_file(project, posts, "against")
    for _ in range(2):
        run("ask_language_model", project, "--cap", "6", "--examples", "3")
    used = Consent.objects.get()
    assert used.faults.keys() <= {"option", "nonsense", "cut_off"}, used.last_fault
    assert project.llm_replies.count() == used.calls - used.faults.get("option", 0) == 3
    assert len(stored(project)) == used.calls - sum(used.faults.values()) > 0, used.last_fault
