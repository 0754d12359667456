from datetime import datetime

from django.shortcuts import get_object_or_404
from pydantic import Field
from rest_framework.parsers import JSONParser, MultiPartParser

from annotator.api.views.base import Result, Route, operation
from annotator.api.views.files import MappedFile, sent_file
from annotator.files.imports.mapping import FileMapping
from annotator.files.imports.predictions import PredictionOptions, import_uploaded_predictions
from annotator.learning.outside import models
from annotator.learning.outside.storing import remove_predictions
from annotator.learning.sections.outside import GroupScores, outside_section


class PredictionRows(PredictionOptions):
    rows: list[dict[str, str | int | float | None]] = Field(
        min_length=1,
        examples=[[{"id": "1", "question": "stance", "value": "for", "probability": 0.9}]],
    )
    mapping: FileMapping = FileMapping()


class PredictionFile(PredictionOptions, MappedFile):
    pass


class OutsideModel(Result):
    id: int
    name: str
    origin: str
    prompt: str
    posts: int
    created_at: datetime


class OutsideSection(Result):
    models: list[OutsideModel]
    groups: list[GroupScores] = Field(
        description="`own` has our model, and then the live answer. `on_all` is the score on every "
        "labelled post that a model has answered. A model that `is_stacked` is part of the live "
        "answer. The estimates leave out one that `follows_sample`."
    )


class StoredPredictions(Result):
    message: str


class OutsideModels(Route):
    parser_classes = [MultiPartParser, JSONParser]

    @operation("get_outside_models")
    def get(self) -> OutsideSection:
        """The outside models, scored against the labels and set against the annotators."""
        if not (found := outside_section(self.project)):
            return OutsideSection(models=[], groups=[])
        shown = [OutsideModel.of(it, posts=it.post_count) for it in found.models]
        return OutsideSection(models=shown, groups=found.groups)

    @operation("import_predictions", status=[201])
    def post(self, body: PredictionFile | PredictionRows) -> StoredPredictions:
        """Import another model's answers, whole or not at all, in place of any of that name."""
        said = import_uploaded_predictions(
            self.member, body.name, *sent_file(body), body.skip_unknown
        )
        return StoredPredictions(message=said)


class RemoveOutsideModel(Route):
    @operation("remove_predictions")
    def post(self, id: int) -> None:
        """Remove an outside model's predictions."""
        model = get_object_or_404(models.OutsideModel.objects.ready(self.project), pk=id)
        remove_predictions(model, self.member)
