"""Storing a large project's posts as arrays, so that a process need not read every row."""

import json
from collections.abc import Iterable
from io import BytesIO

import numpy as np

from annotator import __version__
from annotator.corpus.models import Import, PackedPosts
from annotator.projects.models import Project
from ml.columns.cells import Column

Arrays = dict[str, np.ndarray]
COLUMN = "column"  # starts the names of the columns' arrays
MOST_CELLS = 2**16  # distinct ones, in a column that is packed


def pack_state(project: Project) -> str:
    """Only imports change posts. Empty while one of them is at it."""
    imports = project.imports.exclude(status=Import.Status.PREVIEW)
    unsettled = imports.exclude(status=Import.Status.READY).exclude(added_cells=None)
    found = list(imports.order_by("id").values_list("id", "status"))
    if unsettled.exists() or any(status == Import.Status.STORING for _, status in found):
        return ""
    return json.dumps([__version__, found])


def read_pack(project: Project) -> Arrays | None:
    packs = PackedPosts.objects.filter(project=project)
    if not packs.exists():
        return None
    content = packs.filter(state=pack_state(project)).values_list("content", flat=True).first()
    if content is None:
        return None
    arrays = np.load(BytesIO(content)).items()
    return {name: it.astype(int) if it.dtype.kind == "i" else it for name, it in arrays}


def store_pack(project: Project, state: str, arrays: Arrays) -> None:
    """`state` is from before the arrays were read, so a change in the meantime outdates them."""
    content = BytesIO()
    np.savez(content, **{name: _narrowed(it) for name, it in arrays.items()})  # type: ignore[arg-type]
    PackedPosts.objects.bulk_create(
        [PackedPosts(project=project, state=state, content=content.getvalue())],
        update_conflicts=True,
        unique_fields=["project"],
        update_fields=["state", "content"],
    )


def _narrowed(array: np.ndarray) -> np.ndarray:
    """Annotators wait while the pack is written."""
    if array.dtype.kind != "i":
        return array
    return array.astype(np.min_scalar_type(-1 - int(np.abs(array).max(initial=0))))


def pack_columns(columns: Iterable[Column]) -> Arrays:
    kept = [it for it in columns if len(it.cells) <= MOST_CELLS]
    described = json.dumps([(it.name, it.cells, it.has_dates) for it in kept])
    places = {f"{COLUMN}{n}": it.of_post.astype(np.uint16) for n, it in enumerate(kept)}
    return places | {COLUMN: np.frombuffer(described.encode(), np.uint8)}


def unpack_column(arrays: Arrays, name: str) -> Column | None:
    described = json.loads(arrays[COLUMN].tobytes()) if COLUMN in arrays else []
    for number, (own, cells, has_dates) in enumerate(described):
        if own == name:
            return Column(name, cells, arrays[f"{COLUMN}{number}"].astype(int), has_dates)
    return None
