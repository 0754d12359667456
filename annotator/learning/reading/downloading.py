"""Downloading encoders beside the workers, so that no import or prediction waits for one."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.jobs.kinds import always, job_kind
from annotator.core.jobs.models import BULK, Job, Status
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import enqueue
from annotator.projects.models import Project
from ml.readers.outputs import EncoderUnavailable
from ml.refusal import Refusal

MEGABYTE = 10**6
# A worker that lacks an encoder so soon after its download has another disk, and fetches its own.
JUST_DOWNLOADED = timedelta(minutes=10)


def download_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=download_encoder.name)


def request_download(project: Project, names: list[str]) -> bool:
    """Of the first of these encoders that is not here. False if there is nothing to wait for."""
    from ml.readers.downloads import needs_download

    since = timezone.now() - JUST_DOWNLOADED
    done = download_jobs(project).filter(status=Status.DONE, finished_at__gt=since)
    for name in names:
        if needs_download(name) and name not in (job.arguments["name"] for job in done):
            enqueue(download_encoder, project, key=download_encoder.name, name=name)
            return True
    return False


@job_kind("download_encoder", BULK, is_long=always)
def download_encoder(progress: Progress, name: str) -> None:
    from ml.readers.downloads import download

    def report(done: int, total: int) -> None:
        progress.report("Downloading the pretrained model", done // MEGABYTE, total // MEGABYTE)

    try:
        download(name, report)
    except EncoderUnavailable as cause:
        raise Refusal(str(cause)) from None
