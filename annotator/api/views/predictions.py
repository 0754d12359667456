from django.db.models import Prefetch
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from pydantic import Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.paging import LARGEST_ID, PageQuery
from annotator.api.views.base import Body, Route, Text
from annotator.api.views.jobs import JobStateSerializer, accepted
from annotator.learning.models import PredictedAnswer, PredictedPost, Run
from annotator.learning.predictions.texts import MOST_TEXTS, predict_texts, request_texts
from annotator.projects.models import Role


class NewTexts(Body):
    texts: list[Text] = Field(min_length=1, max_length=MOST_TEXTS)


class ModelAnswerSerializer(serializers.Serializer):
    question = serializers.CharField()
    value = serializers.CharField()
    probability = serializers.FloatField(help_text="The classifier's, for `value`.")
    probabilities = serializers.DictField(
        child=serializers.FloatField(), required=False, help_text="Of every value."
    )
    model = serializers.CharField()
    before_ilp = serializers.CharField(help_text="The classifier's value, if the ILP changed it.")


class StoredAnswerSerializer(ModelAnswerSerializer):
    question = serializers.CharField(source="question.key")
    probabilities = serializers.DictField(
        child=serializers.FloatField(), source="by_value", help_text="Of every value."
    )


class PredictionSerializer(serializers.Serializer):
    post = serializers.IntegerField(source="post_id")
    key = serializers.CharField(source="post.key", help_text="The post's id in its file.")
    run = serializers.IntegerField(source="run_id")
    answers = StoredAnswerSerializer(many=True, source="post.asked")


class PredictedTextSerializer(serializers.Serializer):
    text = serializers.CharField()
    answers = ModelAnswerSerializer(many=True)


class PredictedTextsSerializer(serializers.Serializer):
    run = serializers.IntegerField()
    texts = PredictedTextSerializer(many=True)


class TextsJobSerializer(JobStateSerializer):
    result = PredictedTextsSerializer(allow_null=True)  # type: ignore[assignment]


class PredictionQuery(PageQuery):
    post = serializers.IntegerField(min_value=1, max_value=LARGEST_ID, required=False)


class PredictionList(Route):
    roles = {"GET": Role.REVIEWER}
    query_class = PredictionQuery

    @extend_schema(operation_id="list_predictions", responses=PredictionSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Each post's prediction. Just after a run, some still name the run before it.

        A question behind a gate that is predicted shut has no answer.
        """
        answers = PredictedAnswer.objects.asked(self.project).select_related("question")
        rows = (
            PredictedPost.objects.filter(post__project=self.project, **self.filters("post"))
            .select_related("post")
            .only("run", "post__key")
            .prefetch_related(Prefetch("post__predicted", answers.order_by("question"), "asked"))
            .prefetch_related(Prefetch("run", Run.objects.defer("report_json")))
        )
        return self.page(rows, PredictionSerializer)


class Predict(Route):
    @extend_schema(operation_id="predict", request=NewTexts, responses={202: TextsJobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Have the live run read new texts, which stay out of the corpus. Poll `Location`."""
        job = request_texts(self.project, self.read(NewTexts).texts)
        return accepted(self, "api:predicted", job.pk, TextsJobSerializer(job).data)


class Predicted(Route):
    @extend_schema(operation_id="get_predicted", responses=TextsJobSerializer)
    def get(self, request: Request, slug: str, id: int) -> Response:
        """The job that predicts new texts. Once it is `done`, `result` has their answers."""
        job = get_object_or_404(self.project.jobs, kind=predict_texts.name, pk=id)
        return Response(TextsJobSerializer(job).data)
