from django.shortcuts import get_object_or_404

from annotator.api.views.base import Route, operation
from annotator.api.views.jobs import JobState
from annotator.learning.wordings import (
    TriedWordings,
    WordingRequest,
    request_wordings,
    try_wordings,
)


class WordingsJob(JobState):
    result: TriedWordings | None  # type: ignore[assignment]


class TryWording(Route):
    @operation("try_wording", status=[202])
    def post(self, body: WordingRequest) -> WordingsJob:
        """Have the model read a sample of posts by one or two wordings. Poll `Location`."""
        job = request_wordings(self.project, body)
        self.poll_at("api:tried_wording", job.pk)
        return WordingsJob.of(job)


class TriedWording(Route):
    @operation("get_tried_wording")
    def get(self, id: int) -> WordingsJob:
        """The job that tries wordings. Once it is `done`, `result` has the posts and scores."""
        return WordingsJob.of(get_object_or_404(self.project.jobs, kind=try_wordings.name, pk=id))
