"""The job that imports a file, and the sweep behind it."""

import sqlite3
import time
from contextlib import closing, nullcontext
from datetime import timedelta
from pathlib import Path

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.corpus.models import Import, Upload
from annotator.errors import Refusal, storage_fault
from annotator.exchange.entries import Entries
from annotator.exchange.faults import FaultyFile
from annotator.exchange.mapping import FileMapping
from annotator.exchange.reading.files import open_table
from annotator.exchange.staging import Stage
from annotator.exchange.storing import Storer, clear
from annotator.exchange.summary import summarise
from annotator.exchange.uploads import unpacked
from annotator.jobs.kinds import job_kind, periodic
from annotator.jobs.models import BULK, QUICK, Job, Status
from annotator.jobs.running import Progress
from annotator.jobs.sending import cancel
from annotator.jobs.sweep import sweep
from annotator.labelling.tasks import prepare_posts, refresh_queue
from annotator.projects.log import log_action
from annotator.projects.questions import load_scheme

KEEP_UPLOADS = timedelta(days=1)
INTERRUPTED = "The import was interrupted, so nothing was imported. Import the file again."


def job_key(source: Import) -> str:
    return f"import-{source.pk}"


def import_jobs(source: Import) -> QuerySet[Job]:
    return Job.objects.filter(project_id=source.project_id, key=job_key(source)).order_by("id")


@job_kind("store_import", BULK)
def store_import(
    progress: Progress, import_id: int, actor_id: int | None = None, path: str = ""
) -> None:
    """`path` is a command's own file. Without it, the file was uploaded."""
    source = progress.project.imports.filter(pk=import_id, status=Import.Status.STORING).first()
    if source is None:
        return
    try:
        if path and progress.job.attempts > 1:  # the command has gone, and its file may have too
            raise Refusal(f"{progress.job.cause} {INTERRUPTED}")
        _take_turn(source, progress)
        _store(source, progress, actor_id, path)
    except Refusal as refusal:
        faults = refusal.faults if isinstance(refusal, FaultyFile) else []
        fail(source, str(refusal), [list(fault) for fault in faults])
        raise


def _take_turn(source: Import, progress: Progress) -> None:
    """One import of a project writes at a time, and first clears what dead ones left."""
    project = source.project
    unfinished = project.imports.filter(status__in=[Import.Status.STORING, Import.Status.FAILED])
    earlier = project.jobs.filter(
        kind=store_import.name, status=Status.RUNNING, started_at__lt=progress.job.started_at
    )
    # The same file again takes over, as after a command was killed: no need to wait for the sweep.
    twins = unfinished.filter(digest=source.digest, mapping=source.mapping, kind=source.kind)
    cancel(earlier.filter(key__in=[job_key(twin) for twin in twins]))
    while earlier.exists():
        progress.report("Waiting for another import")
        time.sleep(0.5)
        sweep()
    for other in unfinished:
        clear(other, progress)


def _store(source: Import, progress: Progress, actor_id: int | None, path: str) -> None:
    project = source.project
    done = project.imports.filter(status=Import.Status.READY, digest=source.digest)
    # doccano's annotators differ only by their files' names.
    twin = done.filter(kind=source.kind, mapping=source.mapping, file_name=source.file_name).first()
    if twin:
        source.message = f"This file was already imported on {twin.created_at:%Y-%m-%d}. "
        source.message += "Nothing was added."
        _publish(source, progress, actor_id, settles_old_posts=False)
        return
    try:
        with closing(Stage(project)) as stage:
            entries = _check(source, stage, progress, path)
            storer = Storer(source, progress)
            storer.store_posts(stage)
            storer.store_annotations(stage)
    except (OSError, sqlite3.OperationalError) as error:  # from the temporary files
        raise Refusal(f"{storage_fault(error)} ({error})") from None
    except IntegrityError:
        raise Refusal("The project changed during the import. Import the file again.") from None
    source.post_count, source.answer_count = storer.counts["posts"], storer.counts["answers"]
    source.columns = [name for name in entries.table.columns if name in stage.columns]
    source.message = summarise(entries, stage, storer.counts)
    _publish(source, progress, actor_id, settles_old_posts=storer.counts["settled"] > 0)


def _check(source: Import, stage: Stage, progress: Progress, path: str) -> Entries:
    mapping = FileMapping(**source.mapping)
    with (
        nullcontext(Path(path)) if path else unpacked(source) as file,
        open_table(file, source.file_name, mapping.options()) as table,
    ):
        entries = Entries(table, source.kind, load_scheme(source.project), mapping)
        stage.fill(entries, lambda row: progress.report("Checking the file", row))
    return entries


def _publish(
    source: Import, progress: Progress, actor_id: int | None, settles_old_posts: bool
) -> None:
    project = source.project
    with transaction.atomic():
        progress.confirm()
        source.status = Import.Status.READY
        source.save()
        prepare_posts(project)
        if settles_old_posts:
            refresh_queue(project)
        actor = project.annotators.filter(pk=actor_id).first() if actor_id else None
        summary = f"{source.file_name}: {source.message.splitlines()[0]}"
        log_action(project, actor, "import", summary)
    _drop_pieces(source.pieces.all())


def fail(source: Import, message: str, faults: list[list[object]] | None = None) -> None:
    """The rows go first: a failed import can be started again at once, with another mapping."""
    storing = Import.objects.filter(pk=source.pk, status=Import.Status.STORING)
    if storing.exists():
        clear(source)
        storing.update(status=Import.Status.FAILED, message=message, faults=faults or [])


def _drop_pieces(pieces: QuerySet[Upload]) -> None:
    for pk in list(pieces.values_list("id", flat=True)):
        Upload.objects.filter(pk=pk).delete()


@periodic(20, (QUICK,))
def sweep_imports() -> None:
    for source in Import.objects.filter(status=Import.Status.STORING):
        job = import_jobs(source).last()
        if job is None or job.is_finished:
            fail(source, (job and job.cause) or INTERRUPTED)
    old = Import.objects.filter(created_at__lt=timezone.now() - KEEP_UPLOADS)
    _drop_pieces(Upload.objects.filter(source__in=old.exclude(status=Import.Status.STORING)))
    old.filter(status=Import.Status.PREVIEW).delete()
