"""Against a hub of our own, which sends its one file slowly."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from ml.readers import downloads
from ml.readers.outputs import EncoderUnavailable

PIECE, COMMIT = bytes(1000), "a" * 40


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200 if "/town/whole/" in self.path else 404)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("X-Error-Code", "EntryNotFound")
        self.send_header("ETag", '"abc"')
        self.send_header("Content-Length", str(2 * len(PIECE)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(PIECE)
        time.sleep(0.8)
        self.wfile.write(PIECE)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        files = f"http://127.0.0.1:{server.server_port}/{{repo_id}}/{{revision}}/{{filename}}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", len(PIECE))
        monkeypatch.setattr(downloads, "reach_hub", lambda *model: None)
        yield
        server.shutdown()


@pytest.mark.slow
def test_a_download_reports_its_bytes_and_is_not_needed_again(hub):
    name, reports = f"town/whole@{COMMIT}#layer2#int8", []
    assert downloads.needs_download(name)
    downloads.download(name, lambda *counts: reports.append(counts))
    assert (1000, 2000) in reports
    assert not downloads.needs_download(name)


def test_weights_in_several_files_are_left_to_the_loader(hub):
    downloads.download(f"town/parts@{COMMIT}", lambda *counts: None)
    assert not downloads.needs_download(f"town/parts@{COMMIT}")


def test_a_failure_names_the_model_and_the_cause(hub, monkeypatch):
    def refuse(*model):
        raise ConnectionError("No route")

    monkeypatch.setattr(downloads, "reach_hub", refuse)
    with pytest.raises(EncoderUnavailable, match=r"town/whole could not be loaded \(No route\)"):
        downloads.download("town/whole#int8", lambda *counts: None)
