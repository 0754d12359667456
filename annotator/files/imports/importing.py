"""Start an import: of an upload on a worker, or of a local file in this process."""

from pathlib import Path
from typing import IO

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from annotator.core.errors import Conflict
from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.models import Job, Status
from annotator.core.jobs.sending import cancel, enqueue
from annotator.corpus.models import Import
from annotator.files import limits
from annotator.files.archive.reading import open_archive
from annotator.files.archive.restoring import open_project
from annotator.files.imports.faults import Fault, Faults, FaultyFile
from annotator.files.imports.mapping import FileMapping
from annotator.files.imports.reading.files import open_file
from annotator.files.imports.tasks import INTERRUPTED, fail, import_jobs, job_key, store_import
from annotator.files.imports.uploads import digest_of, new_import, receive
from annotator.projects.models import Annotator, Project
from annotator.setup.deletion import withdraw_project
from ml.refusal import Refusal

OPEN = (Import.Status.PREVIEW, Import.Status.FAILED)


@transaction.atomic
def start_import(source: Import, mapping: FileMapping, actor: Annotator | None = None) -> Job:
    """Have a worker import what `uploads.receive` kept. The outcome lands on `source`."""
    _begin(source, mapping)
    arguments = {"import_id": source.pk, "actor_id": actor and actor.pk}
    return enqueue(store_import, source.project, key=job_key(source), **arguments)


def import_file(
    project: Project, kind: str, path: Path, mapping: FileMapping | None = None
) -> Import:
    """Import a file whole, or refuse. Its posts still wait for `preparing_jobs(project)`."""
    with open_file(path) as file:
        if kind != Import.Kind.ARCHIVE and not (mapping and mapping.is_part):
            limits.check_size(path.stat().st_size)
        source = new_import(project, kind, path.name, digest_of(file))
    return _import_here(source, path, mapping or FileMapping())


def _import_here(source: Import, path: Path, mapping: FileMapping) -> Import:
    with transaction.atomic():
        _begin(source, mapping)
        source.project.jobs.create(
            kind=store_import.name,
            queue=store_import.queue,
            key=job_key(source),
            arguments={"import_id": source.pk, "path": str(path.absolute())},
            sent_at=timezone.now(),  # so that no worker, which may lack the file, is sent for
        )
    try:
        finish_jobs(import_jobs(source))
    except (Refusal, KeyboardInterrupt) as error:
        cancel(import_jobs(source))
        fail(source, str(error) or INTERRUPTED)
        source.refresh_from_db()
        if source.faults:
            raise FaultyFile(Faults(faults_of(source))) from None
        raise
    source.refresh_from_db()
    return source


def start_restore(name: str, file: IO[bytes], slug: str, owner: User) -> Import:
    """Make the project of an uploaded archive now, and have a worker fill it."""
    limits.check_size(file.seek(0, 2))
    with open_archive(file) as archive:
        project = open_project(archive, slug, owner, accounts=False)
    source = receive(project, Import.Kind.ARCHIVE, name, file)
    start_import(source, FileMapping(), project.annotators.get(user=owner))
    return source


def restore_file(path: Path, slug: str, accounts: bool = False) -> Import:
    """The new project takes the place of one whose restore was killed or has failed."""
    with open_file(path) as file:
        digest = digest_of(file)
        file.seek(0)
        with open_archive(file) as archive, transaction.atomic():
            erasures = [withdraw_project(it.project).pk for it in _dead_restores(slug, digest)]
            project = open_project(archive, slug, None, accounts)
            source = new_import(project, Import.Kind.ARCHIVE, path.name, digest)
    try:
        finish_jobs(Job.objects.filter(pk__in=erasures))
        return _import_here(source, path, FileMapping())
    except (Refusal, KeyboardInterrupt):
        project.delete()
        raise


def _dead_restores(slug: str, digest: str) -> list[Import]:
    """The same archive again takes over at once. Another must wait until the first is silent."""
    imports = Import.objects.filter(project__slug=slug)
    if imports.filter(status=Import.Status.READY).exists():
        return []
    since = timezone.now() - settings.JOB_LOST_AFTER
    alive = Q(status=Status.RUNNING, heartbeat_at__gte=since) | Q(status=Status.WAITING, attempts=0)
    return [
        source
        for source in imports.filter(kind=Import.Kind.ARCHIVE)
        if source.digest == digest or not import_jobs(source).filter(alive).exists()
    ]


def _begin(source: Import, mapping: FileMapping) -> None:
    fields = {"mapping": mapping.model_dump(), "faults": [], "message": ""}
    unstarted = Import.objects.filter(pk=source.pk, status__in=OPEN)
    if not unstarted.update(status=Import.Status.STORING, **fields):
        raise Conflict("This import has already been started.")
    source.refresh_from_db()


def stop_import(source: Import) -> None:
    """The worker stops at its next batch, and the sweep deletes what it had written."""
    cancel(import_jobs(source))


def discard(source: Import) -> None:
    """Forget an upload that was not imported. A failed restore stays, as a warning."""
    unimported = Import.objects.filter(pk=source.pk, status__in=OPEN)
    unimported.exclude(kind=Import.Kind.ARCHIVE).delete()


def faults_of(source: Import) -> list[Fault]:
    return [Fault(*fault) for fault in source.faults]
