"""New columns for posts that the project already has. Only empty cells are filled."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from django.db import connection

from annotator.core.batches import batches
from annotator.corpus.models import Import, Post
from annotator.files.imports.models import AddedCells

FIELDS = ("subject", "author", "parent_key")
# A post's key, its cells for `FIELDS` and its `split`, and its other columns.
NewCells = tuple[str, dict[str, str], dict[str, str]]


def _filled(
    project_id: int, offered: Iterable[NewCells]
) -> Iterator[tuple[dict[str, Any], list[tuple[str, bool]], int]]:
    """Each post with its empty cells filled, the columns of those, and how many others differ."""
    for batch in batches(offered):
        posts = Post.objects.filter(project=project_id, key__in=[key for key, *_ in batch])
        stored = {
            post["key"]: post for post in posts.values("id", "key", "columns", "split", *FIELDS)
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


def add_cells(source: Import, offered: Iterable[NewCells]) -> tuple[Counter[str], int]:
    """Returns the cells that were filled in each column, and the number that were not."""
    post_ids: dict[tuple[str, bool], list[int]] = {}
    differing = 0
    for batch in batches(_filled(source.project_id, offered)):
        _save([post for post, filled, _ in batch if filled])
        for post, filled, count in batch:
            differing += count
            for column in filled:
                post_ids.setdefault(column, []).append(post["id"])
    for (name, is_field), ids in post_ids.items():
        AddedCells.objects.create(source=source, column=name, is_field=is_field, post_ids=ids)
        source.columns += [] if is_field or name in source.columns else [name]
    return Counter({name: len(ids) for (name, _), ids in post_ids.items()}), differing


def remove_cells(added: AddedCells) -> None:
    for ids in batches(added.post_ids):
        posts = list(Post.objects.filter(pk__in=ids).values("id", "columns", *FIELDS))
        for post in posts:
            if added.is_field:
                post.update({added.column: ""})
            else:
                post["columns"].pop(added.column, None)
        _save(posts)
    added.delete()


def _save(posts: Iterable[Mapping[str, Any]]) -> None:
    rows = [
        (json.dumps(post["columns"], ensure_ascii=False), *map(post.get, FIELDS), post["id"])
        for post in posts
    ]
    with connection.cursor() as cursor:
        cursor.executemany(
            'UPDATE corpus_post SET "columns" = %s, subject = %s, author = %s, parent_key = %s '
            "WHERE id = %s",
            rows,
        )
