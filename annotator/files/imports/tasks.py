"""The job that imports a file, and the sweep behind it."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from datetime import timedelta
from functools import partial
from pathlib import Path

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.batches import delete_in_batches
from annotator.core.errors import storage_fault
from annotator.core.jobs.kinds import job_kind, periodic
from annotator.core.jobs.models import BULK, QUICK, Job, Status
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import cancel
from annotator.core.jobs.sweep import sweep
from annotator.core.pages.wording import counted
from annotator.corpus.models import Import, Post, Upload
from annotator.corpus.sizes import has_large_upload
from annotator.files.archive.reading import open_archive
from annotator.files.archive.restoring import Restorer, clear_restored
from annotator.files.imports.faults import FaultyFile, NeedsOption
from annotator.files.imports.mapping import KEEP, FileMapping
from annotator.files.imports.matching.entries import Entries
from annotator.files.imports.matching.predictions import note_model_columns
from annotator.files.imports.reading.files import open_file, open_table
from annotator.files.imports.storing import copied_answers
from annotator.files.imports.storing.cells import add_cells, has_only_columns
from annotator.files.imports.storing.erasing import erase_undone
from annotator.files.imports.storing.placing import (
    finish_placing,
    place_earlier_posts,
    place_new_posts,
)
from annotator.files.imports.storing.staging import Stage
from annotator.files.imports.storing.summary import describe_copies, summarise, with_cells
from annotator.files.imports.storing.writing import Storer, clear
from annotator.files.imports.undoing import UNDO
from annotator.files.imports.uploads import unpacked
from annotator.labelling.tasks import prepare_posts, refresh_queue, repack_posts
from annotator.projects.log import log_action
from annotator.projects.questions import load_codebook
from ml.refusal import Refusal

LastStep = Callable[[], None]  # what else must happen as an import becomes visible
KEEP_UPLOADS = timedelta(days=1)
STATED_RANDOM = "You stated that the posts which this file labels are a simple random sample."
LEFT_BLANK = (
    "It leaves {} blank, and intervals allow for any answer there until those are labelled. "
    "If they were never part of the sample, undo this import and remove their rows."
)
INTERRUPTED = "The import was interrupted, so nothing was imported. Import the file again."


def job_key(source: Import) -> str:
    return f"import-{source.pk}"


def import_jobs(source: Import) -> QuerySet[Job]:
    return Job.objects.filter(project_id=source.project_id, key=job_key(source)).order_by("id")


@job_kind("store_import", BULK, is_long=has_large_upload)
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
        with (
            _explaining_faults(),
            nullcontext(Path(path)) if path else unpacked(source) as file,
            closing(Stage(source)) as stage,
        ):
            if source.kind == Import.Kind.ARCHIVE:
                last_step = _restore(source, progress, file)
            else:
                last_step = _store(source, progress, file, stage)
            _publish(source, progress, actor_id, last_step)
    except Refusal as refusal:
        faults = refusal.faults if isinstance(refusal, FaultyFile) else []
        fail(source, str(refusal), [list(fault) for fault in faults])
        if path and isinstance(refusal, NeedsOption):
            raise Refusal(f"{refusal} For example: {refusal.option}") from None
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
        if other.kind == Import.Kind.ARCHIVE and other != source:
            raise Refusal("This project was not restored in full. Delete it and restore it again.")
        _clear(other, progress)
    erase_undone(project, progress)


@contextmanager
def _explaining_faults() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:  # from the temporary files
        raise Refusal(f"{storage_fault(error)} ({error})") from None
    except IntegrityError:
        raise Refusal("The project changed during the import. Import the file again.") from None


def _store(source: Import, progress: Progress, path: Path, stage: Stage) -> LastStep:
    project, mapping = source.project, FileMapping(**source.mapping)
    source.is_random = mapping.random
    with open_table(path, source.file_name, mapping.options()) as table:
        entries = Entries(table, source.kind, load_codebook(project), mapping)
        if twin := _twin(source, entries):
            when = f"{twin.created_at:%Y-%m-%d}"
            source.message = f"This file was already imported on {when}. Nothing was added."
            source.columns = twin.columns
            return partial(_mark_random, source)
        stage.fill(entries, lambda row: progress.report("Checking the file", row))
    entries.part.check()
    note_model_columns(entries, source.file_name)
    table.notes += copied_answers.warnings(stage)
    storer = Storer(source, progress)
    storer.store_posts(stage)
    moves_earlier = storer.counts["posts"] and place_new_posts(source, progress)
    storer.store_annotations(stage)
    source.post_count, source.answer_count = storer.counts["posts"], storer.counts["answers"]
    source.columns = [name for name in table.columns if name in stage.columns]
    source.blanks = stage.blanks(source.kind)
    source.message = summarise(entries, stage, storer.counts)
    if storer.counts["posts"]:
        source.message += describe_copies(source)
    filled, differing = add_cells(source, stage.new_cells(), progress)
    source.message = with_cells(source.message, filled, differing)
    links_earlier = moves_earlier or filled.keys() & {"subject", "parent_key"}
    last_moves = place_earlier_posts(source, progress) if links_earlier else []

    def last_step() -> None:
        if last_moves:
            source.message += f"\n{finish_placing(source, last_moves)}"
        if storer.counts["settled"]:
            refresh_queue(project)
        _mark_random(source)

    return last_step


def _same_file(source: Import) -> list[Import]:
    """The earlier imports that read the same file in the same way."""
    done = source.project.imports.filter(status=Import.Status.READY, digest=source.digest)
    own = FileMapping(**source.mapping | {"random": False})
    same = done.filter(kind=source.kind).order_by("id")
    return [each for each in same if FileMapping(**each.mapping | {"random": False}) == own]


def _mark_random(source: Import) -> None:
    """The statement is about the file's labels, also where an earlier import brought them."""
    if source.is_random:
        Import.objects.filter(pk__in=[each.pk for each in _same_file(source)]).update(
            is_random=True
        )
        source.message += f"\n{STATED_RANDOM}"
        if source.blanks:
            source.message += f" {LEFT_BLANK.format(counted(len(source.blanks), 'post'))}"


def _twin(source: Import, entries: Entries) -> Import | None:
    """The same import, done before. Doing it again would undo answers that were changed since."""
    # doccano's annotators differ only by their files' names.
    twins = [each for each in _same_file(source) if each.file_name == source.file_name]
    if not twins:
        return None
    # What it found already there may have gone with an import that was undone since.
    if source.project.actions.filter(kind=UNDO, created_at__gt=twins[-1].created_at).exists():
        return None
    # A column that was only kept then may answer a question that the scheme has gained.
    return twins[-1] if all(entries.columns[name] == KEEP for name in twins[-1].columns) else None


def _restore(source: Import, progress: Progress, path: Path) -> LastStep:
    with open_file(path) as file, open_archive(file) as archive:
        restorer = Restorer(archive, source, progress)
        restorer.restore()
    posts, answers = counted(source.post_count, "post"), counted(source.answer_count, "answer")
    source.message = f"Restored “{source.project.title}” with {posts} and {answers}."
    return restorer.open_queue


def _publish(source: Import, progress: Progress, actor_id: int | None, last_step: LastStep) -> None:
    project = source.project
    with transaction.atomic():
        progress.confirm()
        source.status = Import.Status.READY
        source.save()
        (repack_posts if has_only_columns(source) else prepare_posts)(project)
        last_step()
        source.save()
        actor = project.annotators.filter(pk=actor_id).first() if actor_id else None
        summary = f"{source.file_name}: {source.message.splitlines()[0]}"
        log_action(project, actor, "import", summary)
    delete_in_batches(source.pieces.all(), 1)


def _clear(source: Import, progress: Progress | None = None) -> None:
    (clear_restored if source.kind == Import.Kind.ARCHIVE else clear)(source, progress)


def fail(source: Import, message: str, faults: list[list[object]] | None = None) -> None:
    """The rows go first: a failed import can be started again at once, with another mapping."""
    storing = Import.objects.filter(pk=source.pk, status=Import.Status.STORING)
    if storing.exists():
        _clear(source)
        storing.update(status=Import.Status.FAILED, message=message, faults=faults or [])
        project = source.project
        if Post.objects.visible(project).filter(queue_row=None).exists():
            prepare_posts(project)  # it may have moved them, and so taken them off the queue


@periodic(20, (QUICK,))
def sweep_imports() -> None:
    for source in Import.objects.filter(status=Import.Status.STORING):
        job = import_jobs(source).last()
        if job is None or job.is_finished:
            fail(source, (job and job.cause) or INTERRUPTED)
    old = Import.objects.filter(created_at__lt=timezone.now() - KEEP_UPLOADS)
    unused = old.exclude(status=Import.Status.STORING)
    delete_in_batches(Upload.objects.filter(source__in=unused), 1)
    old.filter(status=Import.Status.PREVIEW).delete()
