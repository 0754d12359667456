from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.views.base import Body, Route, Text
from annotator.api.views.jobs import JobSerializer, accepted
from annotator.learning.llm.models import Consent
from annotator.learning.llm.planning import MOST_EXAMPLES, CallPlan, Choices
from annotator.learning.llm.tasks import LARGEST_CAP, start_asking, stop_asking


class AskingChoices(Body):
    """Whatever is left out stays as it was last time."""

    name: Text = Field(default="", description="Of the predictions.")
    template: Text = Field(default="", description="With $guidelines, $question and $values.")
    questions: list[Text] = Field(default=[], examples=[["stance"]])
    examples: int | None = Field(default=None, ge=0, le=MOST_EXAMPLES)
    only_labelled: bool = False
    ask_again: bool = Field(default=False, description="Where a stored reply was no answer.")


class AgreedChoices(AskingChoices):
    consent: Text = Field(description="From the preview of the same choices.")
    cap: int = Field(ge=0, le=LARGEST_CAP, description="On all the calls that the project makes.")


class AskingPreviewSerializer(serializers.Serializer):
    host = serializers.CharField()
    model = serializers.CharField()
    calls = serializers.IntegerField(help_text="Without retries.")
    characters = serializers.IntegerField(help_text="In all the calls.")
    messages = serializers.DictField(help_text="Of one call for each question.")
    consent = serializers.CharField()


class ConsentSerializer(serializers.ModelSerializer):
    faults = serializers.DictField(child=serializers.IntegerField(), help_text="Calls by cause.")

    class Meta:
        model = Consent
        fields = ("name", "template", "cap", "calls", "faults", "last_fault")


class LanguageModel(Route):
    @extend_schema(operation_id="get_language_model_use", responses=ConsentSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """What was last agreed to, and the calls made so far."""
        used = Consent.objects.filter(project=self.project).first() or Consent()
        return Response(ConsentSerializer(used).data)

    @extend_schema(
        operation_id="ask_language_model", request=AgreedChoices, responses={202: JobSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Agree to a preview, and send the posts. The replies become outside predictions."""
        agreed = self.read(AgreedChoices)
        plan = CallPlan(self.project, Choices(**agreed.model_dump(exclude={"consent", "cap"})))
        job = start_asking(plan, agreed.consent, agreed.cap, self.member)
        return accepted(self, "api:job", job.pk, JobSerializer(job).data)


class PreviewLanguageModel(Route):
    @extend_schema(
        operation_id="preview_language_model",
        request=AskingChoices,
        responses=AskingPreviewSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        """What a language model would be sent, and in how many calls. It sends nothing."""
        plan = CallPlan(self.project, Choices(**self.read(AskingChoices).model_dump()))
        return Response(AskingPreviewSerializer(plan.preview()).data)


class StopLanguageModel(Route):
    @extend_schema(operation_id="stop_language_model", request=None, responses={204: None})
    def post(self, request: Request, slug: str) -> Response:
        """Stop sending. The replies so far are kept."""
        stop_asking(self.project, self.member)
        return Response(status=204)
