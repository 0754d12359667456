from datetime import datetime
from typing import Any, Literal

from django.shortcuts import get_object_or_404
from pydantic import Field

from annotator.api.views.base import Page, PageQuery, Result, Route, operation
from annotator.projects.models import Role

JobStatus = Literal["waiting", "running", "done", "failed", "cancelled"]


class Job(Result):
    id: int
    kind: str
    status: JobStatus
    stage: str
    done: int
    total: int
    attempts: int
    cause: str
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class JobState(Job):
    lacks_worker: bool = Field(description="It waits, and no worker serves its queue.")
    result: dict[str, Any] | None = Field(description='A run gives `{"run": ID}`.')


class JobQuery(PageQuery):
    status: JobStatus | None = None
    kind: str = ""


class JobList(Route):
    @operation("list_jobs", Role.REVIEWER)
    def get(self, query: JobQuery) -> Page[Job]:
        """The project's background work."""
        jobs = self.project.jobs.defer("arguments", "result")
        return self.page(jobs.filter(**query.filters("status", "kind")), query, Job.of)


class JobDetail(Route):
    @operation("get_job", Role.REVIEWER)
    def get(self, id: int) -> JobState:
        """Poll until `status` is `done`, `failed` or `cancelled`."""
        return JobState.of(get_object_or_404(self.project.jobs, pk=id))
