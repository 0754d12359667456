"""Loading a project's posts as arrays, which a process keeps until an import changes them."""

from functools import partial
from typing import Any

import numpy as np
from django.db.models import F, Func, Q, QuerySet, TextField, Value
from django.db.models.functions import Coalesce, NullIf

from annotator.core.arrays import ids_of, to_array
from annotator.core.caching import cached
from annotator.corpus.models import Import, Post
from annotator.corpus.packs import (
    COLUMN,
    Arrays,
    pack_columns,
    pack_state,
    read_pack,
    store_pack,
    unpack_column,
)
from annotator.projects.models import Project
from ml.columns.authors import AUTHOR, author_columns
from ml.columns.cells import Column
from ml.columns.uses import OWN_FIELDS, SAMPLED, ColumnUses, find_uses
from ml.posts import Posts, find_threads
from ml.records import record

PACKED_COLUMNS = 8  # those that an analysis is likeliest to ask for
_POST = record(id="i8", draw="f8", is_test="?", source="i8")
_PACKED = ("ids", "lots", "is_test", "is_split", "sources")
_CELL = record(id="i8", cell="O")
_REPLY = record(id="i8", key="O", parent_key="O", thread="O")


class _Cell(Func):
    """One of `Post.columns`. Django's own lookup would take the name 2024 for a list's index."""

    output_field = TextField()
    template = "(SELECT value FROM json_each(%(expressions)s)"
    arg_joiner = ") WHERE key = "

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="(%(expressions)s)", arg_joiner=" ->> ")


def load_corpus(project: Project) -> Posts:
    ready = project.imports.filter(status=Import.Status.READY).order_by("id")
    version = list(ready.exclude(kind=Import.Kind.LABELS).values_list("id", flat=True))
    # Cells that were read while an import was filling or emptying them must not be kept, and
    # one that failed may have moved posts to their threads' sides.
    has_changed = Q(added_cells__isnull=False) | Q(status=Import.Status.FAILED)
    unsettled = project.imports.exclude(status=Import.Status.READY).filter(has_changed).distinct()
    changes = list(unsettled.order_by("id").values_list("id", "status"))
    state = version, changes
    return cached(project.pk, "posts", state, lambda _: _load(project, read_pack(project)))


def _load(project: Project, pack: Arrays | None) -> Posts:
    posts = Post.objects.visible(project)
    packed = {it: pack.pop(it) for it in list(pack) if it.startswith(COLUMN)} if pack else {}
    if pack:
        ids, lots, is_test, is_split, sources = (pack.pop(name) for name in _PACKED)
    else:
        found = to_array(posts.values_list(*_POST.names or ()), _POST)
        found = found[np.argsort(found["id"])]
        ids, lots, is_test, sources = (found[name].copy() for name in _POST.names or ())
        is_split = np.isin(ids, ids_of(posts.filter(split__gt=""), "id"))
    ready = project.imports.filter(status=Import.Status.READY).order_by("id")
    names = [name for own in ready.values_list("columns", flat=True) for name in own]
    names += [name for name in OWN_FIELDS if posts.filter(**{f"{name}__gt": ""}).exists()]
    names += [AUTHOR] * bool(_other_author_columns(project))
    has_replies = project.posts.filter(parent_key__gt="").exists()
    return Posts(
        *(ids, lots, is_test, is_split, sources),
        column_names=list(dict.fromkeys(names)),
        read_column=lambda name: unpack_column(packed, name) or _read_column(project, ids, name),
        read_threads=partial(_read_threads, project, ids) if has_replies else None,
        known_clusters=pack,
    )


def pack_corpus(project: Project) -> None:
    if state := pack_state(project):
        posts = _load(project, None)
        arrays = {name: getattr(posts, name) for name in _PACKED} | posts.clusters
        store_pack(project, state, arrays)  # Results need not wait for the columns
        if names := column_uses(project).terms[:PACKED_COLUMNS]:
            store_pack(project, state, arrays | pack_columns(map(posts.column, names)))


def sampled_cells(project: Project) -> dict[str, list[str]]:
    """Each column on some of the posts, since a wide export would take seconds to read whole."""
    corpus = load_corpus(project)
    drawn = np.random.default_rng(0).choice(corpus.ids, min(len(corpus), SAMPLED), False)
    posts = Post.objects.filter(pk__in=drawn.tolist()).values("columns", *OWN_FIELDS)
    rows = [{name: post[name] for name in OWN_FIELDS} | post["columns"] for post in posts]
    for name in _other_author_columns(project):
        for row in rows:
            row[AUTHOR] = row[AUTHOR] or row.get(name, "")
    return {it: [row.get(it, "").strip() for row in rows] for it in corpus.column_names}


def column_uses(project: Project) -> ColumnUses:
    corpus = load_corpus(project)
    return corpus.memo("uses", lambda: find_uses(sampled_cells(project), len(corpus)))


def scan_posts(project: Project, ids: np.ndarray) -> QuerySet[Post]:
    """The posts, to be read as they are stored. By an index, SQLite takes twice as long."""
    stored = Post.objects.filter(pk__range=ids[[0, -1]].tolist() if len(ids) else (0, 0))
    return stored.alias(owner=F("project") + 0).filter(owner=project.pk)


def _read(project: Project, ids: np.ndarray, dtype: np.dtype, *fields: Any) -> np.ndarray:
    found = to_array(scan_posts(project, ids).values_list(*fields), dtype)
    found = found[np.isin(found["id"], ids)]
    return found[np.argsort(found["id"])]


def _other_author_columns(project: Project) -> list[str]:
    """Kept columns with a name such as `username`, unless an admin said what they are.

    Earlier releases kept those. They say who wrote the posts that have no author.
    """
    ready = project.imports.filter(status=Import.Status.READY).values_list("columns", "mapping")
    kept = (own for own, mapping in ready if not author_columns(mapping.get("columns", ())))
    return author_columns(name for own in kept for name in own)


def _read_column(project: Project, ids: np.ndarray, name: str) -> Column:
    own = F(name) if name in OWN_FIELDS else Value("")
    cell = Coalesce(_Cell("columns", Value(name)), own, output_field=TextField())
    for other in _other_author_columns(project) if name == AUTHOR else ():
        given = NullIf(cell, Value(""), output_field=TextField())
        cell = Coalesce(given, _Cell("columns", Value(other)), Value(""), output_field=TextField())
    return Column.of(name, _read(project, ids, _CELL, "id", cell)["cell"].tolist())


def _read_threads(project: Project, ids: np.ndarray) -> np.ndarray:
    posts = _read(project, ids, _REPLY, *_REPLY.names or ())
    return find_threads(*(posts[name].tolist() for name in ("key", "parent_key", "thread")))
