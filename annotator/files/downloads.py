"""A file on its way out, to a browser or to a command's output."""

import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from ml.refusal import Refusal


@dataclass(frozen=True)
class Download:
    name: str
    content_type: str
    chunks: Iterator[bytes]

    def response(self) -> StreamingHttpResponse:
        disposition = content_disposition_header(as_attachment=True, filename=self.name)
        return StreamingHttpResponse(
            self.chunks, self.content_type, headers={"Content-Disposition": disposition}
        )


def read_once(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, 1 << 18), b"")


def save(chunks: Iterable[bytes], path: Path | None) -> None:
    """Write to standard output, or to a file that is replaced only once the new one is whole."""
    try:
        if path is None:
            sys.stdout.buffer.writelines(chunks)
            sys.stdout.buffer.flush()
        elif path.exists() and not path.is_file():
            with path.open("wb") as device:
                device.writelines(chunks)
        else:
            _replace(chunks, path.resolve())
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        raise Refusal(f"{path or 'The output'} cannot be written: {error.strerror}.") from None


def _replace(chunks: Iterable[bytes], path: Path) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as file:
            file.writelines(chunks)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
