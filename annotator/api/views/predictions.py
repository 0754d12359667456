from typing import Any

from django.db.models import Prefetch
from django.shortcuts import get_object_or_404
from pydantic import Field

from annotator.api.views.base import Page, PageQuery, Result, Route, operation
from annotator.api.views.jobs import JobState
from annotator.core.requests import Id, StrictRequest, Text
from annotator.learning.models import PredictedAnswer, PredictedPost, Run
from annotator.learning.predictions.texts import MOST_TEXTS, predict_texts, request_texts
from annotator.projects.models import Role


class NewTexts(StrictRequest):
    texts: list[Text] = Field(min_length=1, max_length=MOST_TEXTS)


class ModelAnswer(Result):
    question: str
    value: str
    probability: float = Field(description="The classifier's, for `value`.")
    probabilities: dict[str, float] = Field({}, description="Of every value.")
    model: str
    before_ilp: str = Field(description="The classifier's value, if the ILP changed it.")


class Prediction(Result):
    post: int
    key: str = Field(description="The post's id in its file.")
    run: int
    answers: list[ModelAnswer]


class PredictedText(Result):
    text: str
    answers: list[ModelAnswer]


class PredictedTexts(Result):
    run: int
    texts: list[PredictedText]


class TextsJob(JobState):
    result: PredictedTexts | None  # type: ignore[assignment]


class PredictionQuery(PageQuery):
    post: Id | None = None


def _shown(row: Any) -> Prediction:
    answers = [
        ModelAnswer.of(it, question=it.question.key, probabilities=it.by_value)
        for it in row.post.asked
    ]
    return Prediction(post=row.post_id, key=row.post.key, run=row.run_id, answers=answers)


class PredictionList(Route):
    @operation("list_predictions", Role.REVIEWER)
    def get(self, query: PredictionQuery) -> Page[Prediction]:
        """Each post's prediction. Just after a run, some still name the run before it.

        A question behind a gate that is predicted shut has no answer.
        """
        answers = PredictedAnswer.objects.asked(self.project).select_related("question")
        rows = (
            PredictedPost.objects.filter(post__project=self.project, **query.filters("post"))
            .select_related("post")
            .only("run", "post__key")
            .prefetch_related(Prefetch("post__predicted", answers.order_by("question"), "asked"))
            .prefetch_related(Prefetch("run", Run.objects.defer("report_json")))
        )
        return self.page(rows, query, _shown)


class Predict(Route):
    @operation("predict", status=[202])
    def post(self, body: NewTexts) -> TextsJob:
        """Have the live run read new texts, which stay out of the corpus. Poll `Location`."""
        job = request_texts(self.project, body.texts)
        self.poll_at("api:predicted", job.pk)
        return TextsJob.of(job)


class Predicted(Route):
    @operation("get_predicted")
    def get(self, id: int) -> TextsJob:
        """The job that predicts new texts. Once it is `done`, `result` has their answers."""
        return TextsJob.of(get_object_or_404(self.project.jobs, kind=predict_texts.name, pk=id))
