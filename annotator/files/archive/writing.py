"""Write a project's archive."""

import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from pydantic_core import to_json

from annotator.core.batches import batches
from annotator.core.errors import storage_fault
from annotator.corpus.models import Import, Post
from annotator.files.archive import format
from annotator.files.downloads import Download, read_once
from annotator.files.exports.tables import other_columns
from annotator.files.imports.models import AddedCells
from annotator.labelling.models import Annotation
from annotator.projects.models import Project
from ml.refusal import Refusal


def archive(project: Project) -> Download:
    """The project as it stood at one moment, while its annotators go on working."""
    if project.imports.filter(kind=Import.Kind.ARCHIVE).exclude(status=Import.Status.READY):
        raise Refusal("This project has not been restored in full, so it cannot be archived.")
    file = tempfile.TemporaryFile()  # noqa: SIM115 - `read_once` closes it
    try:
        with _snapshot(), zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zip:
            counts = {table.name: _write(zip, table, project) for table in format.TABLES}
            for content in format.BORROWED_MODEL.rows(project).values_list("content", flat=True):
                zip.writestr(format.BORROWED_CONTENT, bytes(content))
            accounts = project.annotators.exclude(user=None).values_list("id", "user__username")
            manifest = {
                "format": format.FORMAT,
                "version": format.VERSION,
                "created_at": timezone.now(),
                "rows": counts,
                "columns": other_columns(project),
                "accounts": dict(accounts),
            }
            zip.writestr(format.MANIFEST, to_json(manifest, indent=2))
    except OSError as error:
        raise Refusal(f"{storage_fault(error)} ({error})") from None
    name = f"{project.slug}-{timezone.now():%Y-%m-%d}.stanceloop.zip"
    return Download(name, "application/zip", read_once(file))


@contextmanager
def _snapshot() -> Iterator[None]:
    """Not `atomic`, which on SQLite would take the write lock and hold up every annotator."""
    if connection.in_atomic_block:
        yield
        return
    level = " ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN{level}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _write(package: zipfile.ZipFile, table: format.ArchiveTable, project: Project) -> int:
    names, count = table.names.split(), 0
    unsettled = _unsettled_cells(project) if table is format.POSTS else {}
    with package.open(table.file, "w", force_zip64=True) as member:
        for ids in batches(list(_visible(table, project).values_list("pk", flat=True))):
            rows = table.model._default_manager.filter(pk__in=ids).order_by("pk").values(*names)
            for row in rows if unsettled else ():
                for added in unsettled.get(row["id"], ()):
                    added.taken_from(row)
            member.write(b"".join(to_json(row) + b"\n" for row in rows))
            count += len(ids)
    return count


def _unsettled_cells(project: Project) -> dict[int, list[AddedCells]]:
    """By post, the cells of an import that is under way or is being undone."""
    found: dict[int, list[AddedCells]] = {}
    for added in format.ADDED_CELLS.rows(project).exclude(source__status=Import.Status.READY):
        for pk in added.post_ids:
            found.setdefault(pk, []).append(added)
    return found


def _visible(table: format.ArchiveTable, project: Project) -> QuerySet[Any]:
    """Without the rows of an import that is under way."""
    annotations = Annotation.objects.visible(project)
    if table is format.IMPORTS:
        imports = table.rows(project).filter(status=Import.Status.READY)
        owns_posts = Exists(Post.objects.filter(source=OuterRef("pk")))
        return imports.exclude(~owns_posts, kind=Import.Kind.ARCHIVE)
    if table is format.ADDED_CELLS:
        return table.rows(project).filter(source__status=Import.Status.READY)
    if table is format.POSTS:
        return Post.objects.visible(project).order_by("pk")
    if table in (format.QUEUE_ROWS, format.TOPICS):
        return table.rows(project).filter(post__source__status=Import.Status.READY)
    if table is format.ANNOTATIONS:
        return annotations.order_by("pk")
    if table is format.OUTSIDE_MODELS:
        return table.rows(project).filter(is_ready=True)
    if table is format.OUTSIDE_ANSWERS:
        posts = Post.objects.visible(project)
        return table.rows(project).filter(model__is_ready=True, post__in=posts)
    if table in (format.ANSWERS, format.RATIONALES):
        return table.rows(project).filter(annotation__in=annotations)
    return table.rows(project)
