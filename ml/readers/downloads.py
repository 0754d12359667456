"""Fetching a model's weights ahead of its first use, with no need for PyTorch."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, model_info, try_to_load_from_cache
from huggingface_hub.errors import RemoteEntryNotFoundError
from huggingface_hub.utils import tqdm

from ml.readers import REVISIONS
from ml.readers.outputs import EncoderUnavailable

HUB_TIMEOUT = 10  # seconds
WEIGHTS = "model.safetensors"


def on_the_hub(source: str) -> tuple[str, str]:
    """The repository and the revision."""
    repository, _, revision = source.partition("@")
    return repository, revision or REVISIONS.get(repository, "main")


def reach_hub(repository: str, revision: str) -> None:
    """One question with a time limit: a download would retry every file for minutes."""
    model_info(repository, revision=revision, timeout=HUB_TIMEOUT)


@contextmanager
def explaining_failure(source: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub, its HTTP client and each file format raise their own
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise EncoderUnavailable(
            f"The model {source} could not be loaded ({cause}). Check its name and the connection "
            "to the model hub, or name a folder that holds the model."
        ) from error


def needs_download(name: str) -> bool:
    source = name.partition("#")[0]
    repository, revision = on_the_hub(source)
    with explaining_failure(source):
        return not (
            Path(source).is_dir() or try_to_load_from_cache(repository, WEIGHTS, revision=revision)
        )


def download(name: str, report: Callable[[int, int], None]) -> None:
    """`report` is told the bytes so far and in all, in this thread. It may raise, to give up."""
    source = name.partition("#")[0]
    repository, revision = on_the_hub(source)
    bars, ended = list[Any](), Future[None]()

    class Counting(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True})
            bars.append(self)  # there may be one for the network and one for the disk

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0

    def fetch() -> None:
        try:
            # Weights in several files are left to the library that loads them.
            with explaining_failure(source), suppress(RemoteEntryNotFoundError):
                reach_hub(repository, revision)
                hf_hub_download(repository, WEIGHTS, revision=revision, tqdm_class=Counting)
            ended.set_result(None)
        except EncoderUnavailable as error:
            ended.set_exception(error)

    threading.Thread(target=fetch, daemon=True).start()
    while wait([ended], timeout=0.5).not_done:
        report(*max(((int(it.n), int(it.total or 0)) for it in bars), default=(0, 0)))
    ended.result()
