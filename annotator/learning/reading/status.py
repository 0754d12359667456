"""How far the encoding is, for its panel."""

from dataclasses import dataclass, replace

from annotator.core.jobs.models import BULK, UNFINISHED, Job, Status, live_workers
from annotator.learning.reading.downloading import download_jobs
from annotator.learning.reading.encoding import encoding_jobs, failed_job
from annotator.learning.reading.order import Backlog
from annotator.learning.reading.pace import roughly, seconds_a_post
from annotator.projects.models import Project


@dataclass(frozen=True)
class Count:
    name: str
    read: int
    posts: int

    @property
    def left(self) -> int:
        return self.posts - self.read


@dataclass(frozen=True)
class EncodingStatus:
    whole: Count  # the posts that are to be read
    first: list[Count]  # the posts that go first, in their order
    workers: int
    stage: str  # of a chunk that is running
    time_left: str  # empty until the pace is known
    fault: str
    skipped: int  # the posts of a large corpus that are left to the fast model
    skipped_time: str  # how long those would take; empty until the pace is known
    download: Job | None  # of an encoder, while it lasts


def encoding_status(project: Project) -> EncodingStatus:
    backlog = Backlog(project)
    tiers = {
        "Labelled training posts": backlog.labelled,
        "Test sample": backlog.test_sample,
        "Head of the queue": backlog.head,
        "Sample for the fast model": backlog.random_sample,
    }
    corpus = Count("All posts", *backlog.count_all())
    first = [Count(name, *backlog.count(posts)) for name, posts in tiers.items()]
    needed = corpus.read + max(count.left for count in first)
    whole = replace(corpus, posts=max(backlog.planned(corpus.posts), needed))
    workers, failed = live_workers(BULK), failed_job(project)
    running = encoding_jobs(project).filter(status=Status.RUNNING).first()
    pace, skipped = seconds_a_post(project), corpus.posts - whole.posts
    return EncodingStatus(
        whole,
        [count for count in first if count.posts and backlog.slow_groups],
        workers,
        running.stage if running else "",
        roughly(whole.left * pace / max(workers, 1)) if pace else "",
        failed.cause if failed else "",
        skipped,
        roughly(skipped * pace / max(workers, 1)) if pace else "",
        download_jobs(project).filter(status__in=UNFINISHED).first(),
    )
