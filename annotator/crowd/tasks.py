from annotator.core.jobs.kinds import job_kind
from annotator.core.jobs.models import QUICK
from annotator.core.jobs.running import Progress
from annotator.crowd.screening import screen


@job_kind("screen_crowd", QUICK)
def screen_crowd(progress: Progress) -> None:
    screen(progress.project)
