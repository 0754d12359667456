from pydantic import Field

from annotator.api.views.base import Result, Route, operation
from annotator.api.views.jobs import Job
from annotator.core.requests import Text
from annotator.learning.llm import models
from annotator.learning.llm.planning import CallPlan, Choices, PromptPreview
from annotator.learning.llm.tasks import LARGEST_CAP, start_asking, stop_asking


class AgreedChoices(Choices):
    consent: Text = Field(description="From the preview of the same choices.")
    cap: int = Field(ge=0, le=LARGEST_CAP, description="On all the calls that the project makes.")


class Consent(Result):
    name: str
    template: str
    cap: int
    calls: int
    faults: dict[str, int] = Field(description="Calls by cause.")
    last_fault: str


class LanguageModel(Route):
    @operation("get_language_model_use")
    def get(self) -> Consent:
        """What was last agreed to, and the calls made so far."""
        used = models.Consent.objects.filter(project=self.project).first()
        return Consent.of(used or models.Consent())

    @operation("ask_language_model", status=[202])
    def post(self, body: AgreedChoices) -> Job:
        """Agree to a preview, and send the posts. The replies become outside predictions."""
        job = start_asking(CallPlan(self.project, body), body.consent, body.cap, self.member)
        self.poll_at("api:job", job.pk)
        return Job.of(job)


class PreviewLanguageModel(Route):
    @operation("preview_language_model")
    def post(self, body: Choices) -> PromptPreview:
        """What a language model would be sent, and in how many calls. It sends nothing.

        `messages` are those of one call for each question. `calls` leaves out retries.
        """
        return CallPlan(self.project, body).preview()


class StopLanguageModel(Route):
    @operation("stop_language_model")
    def post(self) -> None:
        """Stop sending. The replies so far are kept."""
        stop_asking(self.project, self.member)
