"""Uploaded files, kept in the database in pieces until they are imported."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO

from annotator.corpus.models import Import
from annotator.files import limits
from annotator.files.imports.reading.records import as_cell
from annotator.projects.models import Project
from ml.refusal import Refusal

PIECE_BYTES = 2_000_000


def digest_of(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces_of(file):
        digest.update(piece)
    return digest.hexdigest()


def new_import(project: Project, kind: str, name: str, digest: str) -> Import:
    file_name = as_cell(PureWindowsPath(name).name)[-255:]
    return project.imports.create(kind=kind, file_name=file_name, digest=digest)


def receive(project: Project, kind: str, name: str, file: IO[bytes]) -> Import:
    """Keep a file for a preview or an import. Nothing of it is in the project yet."""
    limits.check_size(file.seek(0, 2))
    source = new_import(project, kind, name, digest_of(file))
    for piece in pieces_of(file):
        source.pieces.create(content=piece)
    return source


def pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, PIECE_BYTES), b"")


@contextmanager
def unpacked(source: Import) -> Iterator[Path]:
    """The upload as a file on this machine."""
    digest = hashlib.sha256()
    with tempfile.NamedTemporaryFile(prefix="stanceloop-upload-") as file:
        for pk in source.pieces.order_by("id").values_list("id", flat=True):
            for piece in source.pieces.filter(pk=pk).values_list("content", flat=True):
                digest.update(piece)
                file.write(piece)
        if digest.hexdigest() != source.digest:
            raise Refusal("The file is no longer here in full. Upload it again.")
        file.flush()
        yield Path(file.name)
