"""New columns for posts that the project already has. Only empty cells are filled.

Each batch is written together with its record, by which a failed or undone import is taken back.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.db import transaction

from annotator.core.batches import batches
from annotator.core.bulk import update
from annotator.core.jobs.running import Progress
from annotator.corpus.models import Import, Post
from annotator.files.imports.models import CELL_FIELDS, AddedCells

AT_ONCE = 2_000
SAVED = ("columns", *CELL_FIELDS)
# A post's key, its cells for `CELL_FIELDS` and its `split`, and its other columns.
NewCells = tuple[str, dict[str, str], dict[str, str]]


def _filled(
    project_id: int, offered: Iterable[NewCells]
) -> Iterator[tuple[dict[str, Any], list[tuple[str, bool]], int]]:
    """Each post with its empty cells filled, the columns of those, and how many others differ."""
    for batch in batches(offered):
        posts = Post.objects.filter(project=project_id, key__in=[key for key, *_ in batch])
        stored = {
            post["key"]: post
            for post in posts.values("id", "key", "columns", "split", *CELL_FIELDS)
        }
        for key, fields, columns in batch:
            post, filled, differing = stored[key], [], 0
            for cells, held, is_field in ((fields, post, True), (columns, post["columns"], False)):
                for name, cell in cells.items():
                    # The split of a post is never changed: a model may have learnt from it.
                    if not held.get(name) and not (is_field and name == "split"):
                        held[name] = cell
                        filled.append((name, is_field))
                    differing += held[name] != cell
            yield post, filled, differing


def add_cells(
    source: Import, offered: Iterable[NewCells], progress: Progress
) -> tuple[Counter[str], int]:
    """Returns the cells that were filled in each column, and the number that were not."""
    counts: Counter[tuple[str, bool]] = Counter()
    differing = 0
    for number, batch in enumerate(batches(_filled(source.project_id, offered), AT_ONCE)):
        progress.report("Filling in columns", number * AT_ONCE)
        post_ids: dict[tuple[str, bool], list[int]] = {}
        for post, filled, count in batch:
            differing += count
            counts.update(filled)
            for column in filled:
                post_ids.setdefault(column, []).append(post["id"])
        rows = _rows(post for post, filled, _ in batch if filled)
        with transaction.atomic():
            progress.confirm()
            update(Post, SAVED, rows)
            AddedCells.objects.bulk_create(
                AddedCells(source=source, column=name, is_field=is_field, post_ids=ids)
                for (name, is_field), ids in post_ids.items()
            )
    for name, is_field in counts:
        source.columns += [] if is_field or name in source.columns else [name]
    return Counter({name: count for (name, _), count in counts.items()}), differing


def has_only_columns(source: Import) -> bool:
    """Whether it brought nothing that a model or the queue reads."""
    are_fields = set(source.added_cells.values_list("is_field", flat=True))
    return are_fields == {False} and not (
        source.post_count or source.answer_count or source.is_random
    )


def remove_cells(source: Import, progress: Progress | None = None) -> None:
    for pk in list(source.added_cells.values_list("pk", flat=True)):
        record = AddedCells.objects.filter(pk=pk)
        for added in record:
            for ids in batches(added.post_ids, AT_ONCE):
                posts = list(Post.objects.filter(pk__in=ids).values("id", "columns", *CELL_FIELDS))
                rows = _rows(added.taken_from(post) for post in posts)
                with transaction.atomic():
                    if progress:
                        progress.confirm()
                    # If another job has been faster, a later import may have filled these again.
                    if record.update(is_field=added.is_field):
                        update(Post, SAVED, rows)
        record.delete()


def _rows(posts: Iterable[Mapping[str, Any]]) -> list[tuple[Any, ...]]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return [(post["id"], encode(post["columns"]), *map(post.get, CELL_FIELDS)) for post in posts]
