from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from django.db import models
from django.db.models import Q
from django.utils import timezone
from pydantic import TypeAdapter

from annotator.corpus.models import Post
from annotator.learning.vectors import FLOAT, VectorField
from annotator.projects.models import Project, Question
from ml.codebook import Codebook
from ml.data import is_outweighed
from ml.predictions import Predictions
from ml.questions import STANCE, TARGET, TOPIC
from ml.runs.report import Report
from ml.scheme_file import VALUE_LENGTH

_REPORT = TypeAdapter(Report)


class RunQuerySet(models.QuerySet["Run"]):
    def whole(self) -> "RunQuerySet":
        return self.exclude(finished_at=None)


class Run(models.Model):
    """One retraining. Until it has a `finished_at`, it is being written and nobody sees it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    is_live = models.BooleanField(default=False)
    requested_by = models.CharField(max_length=150, blank=True)  # empty: it started by itself
    forced = models.CharField(max_length=40, blank=True)  # the system that was asked for, if any
    seed = models.PositiveIntegerField()
    settings = models.JSONField()  # the encoders and the lexicon
    last_annotation = models.PositiveBigIntegerField()  # it saw the annotations up to this id
    # The next three are null on the runs of release 1.0.0, which did not record them.
    annotations = models.PositiveIntegerField(null=True)  # how many it saw
    excluded_ids = models.JSONField(null=True)  # the annotators whose work it left out
    test_share = models.FloatField(null=True)
    training_posts = models.PositiveIntegerField()
    test_posts = models.PositiveIntegerField()
    answers = models.PositiveIntegerField()  # on the training posts
    # For the history: each group's model, metric, basis and score, as they are in the report.
    scores = models.JSONField()
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    scheme_json = models.JSONField()
    # Each question's id by the key that it had then, which the models and the report use.
    question_ids = models.JSONField()
    report_json = models.JSONField()

    objects: ClassVar = RunQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project"], condition=Q(is_live=True), name="run_live")
        ]

    @cached_property
    def report(self) -> Report:
        return _REPORT.validate_python(self.report_json)

    @cached_property
    def codebook(self) -> Codebook:
        return Codebook.from_json(self.scheme_json)

    @cached_property
    def question_keys(self) -> dict[int, str]:
        return {pk: key for key, pk in self.question_ids.items()}

    @property
    def can_have_rules(self) -> bool:
        """A conversion rule leads from a topic or a target to the stance."""
        return self.codebook.asks(STANCE) and any(map(self.codebook.asks, (TOPIC, TARGET)))

    def values(self, question: Question) -> tuple[str, ...]:
        """The order of this run's probabilities for a question that it answers."""
        return self.codebook.values(self.question_keys.get(question.pk, question.key))


class StoredSystem(models.Model):
    """A run's fitted models. Old runs lose this row, and then cannot be put back."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="system")
    content = models.BinaryField()


class Schedule(models.Model):
    """All that the loop remembers of a project. `schedule.rules` tells from it what is due."""

    project = models.OneToOneField(
        Project, models.CASCADE, primary_key=True, related_name="schedule"
    )
    # How the project stood at the last look. Only after a change is the corpus searched.
    revision = models.PositiveIntegerField(default=0)
    parsed_posts = models.PositiveIntegerField(default=0)
    labels_version = models.PositiveBigIntegerField(default=0)  # the queue's
    reading_stamp = models.CharField(max_length=32, blank=True)  # as on an `EncodedPost`
    has_doubts = models.BooleanField(default=False)  # a fast model has predicted the whole corpus
    needs_reading = models.BooleanField(default=False)  # until a search finds no unread post
    # How it stood when a run was last asked for.
    finished_posts = models.PositiveIntegerField(default=0)
    scheme_json = models.JSONField(null=True, blank=True)
    aimed_posts = models.PositiveIntegerField(default=0)  # finished, when an aim last was
    # The last runs that the reading asked for: at which of its steps, and to renew whose scores.
    milestone = models.PositiveIntegerField(null=True, blank=True)
    renewed_annotation = models.PositiveBigIntegerField(null=True, blank=True)
    # What the jobs have found.
    wants_encoding = models.BooleanField(default=False)  # a model sat the last run out for it
    needs_packing = models.BooleanField(default=False)  # `PackedAnswers` lags behind
    packed_run = models.PositiveBigIntegerField(null=True, blank=True)  # of the last whole pack
    has_fast_answers = models.BooleanField(default=False)  # a fast model answers some posts
    seconds_a_post = models.FloatField(null=True, blank=True)  # to read it, for one worker

    @classmethod
    def note(cls, project: Project, **fields: object) -> None:
        """Write these fields and no others, which other processes may be writing."""
        if not cls.objects.filter(project=project).update(**fields):
            cls.objects.update_or_create(project=project, defaults=fields)


class PredictedPost(models.Model):
    """Says which run a post's `PredictedAnswer`s come from, and whether they still fit it.

    `predictions.staleness` has the rule.
    """

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="prediction")
    run = models.ForeignKey(Run, models.CASCADE, related_name="predictions")
    signature = models.CharField(max_length=32, blank=True)  # of the post's questions
    revision = models.PositiveIntegerField()  # the project's, when the signature was checked
    checked_at = models.DateTimeField()


class ModelAnswerQuerySet(models.QuerySet[Any]):
    def asked(self, project: Project) -> Self:
        """Leave out the answers to questions that were hidden or merged away since, and those
        behind a gate that is predicted shut.
        """
        questions = project.questions.filter(is_retired=False, merged_into=None)
        return self.filter(question__in=questions).exclude(value="")


class ModelAnswer(models.Model):
    value = models.CharField(max_length=VALUE_LENGTH, blank=True)  # empty behind a shut gate
    probability = models.FloatField()  # the classifier's, for `value`
    model = models.CharField(max_length=40)
    before_ilp = models.CharField(max_length=10, blank=True)  # if the ILP changed the value
    probabilities = VectorField()  # in the order of `Run.values`
    # Where a slow model shares the corpus with a fast one: the fast one's, for every post.
    fast_probabilities = VectorField(null=True)
    is_fast = models.BooleanField(default=False)  # the fast one gave this answer
    unstacked = VectorField(null=True)  # our model's own, if outside answers were stacked in

    objects: ClassVar = ModelAnswerQuerySet.as_manager()

    class Meta:
        abstract = True

    @property
    def is_outweighed(self) -> bool:
        return is_outweighed(self.probability, self.probabilities, self.before_ilp)


class PredictedAnswer(ModelAnswer):
    post = models.ForeignKey(Post, models.CASCADE, related_name="predicted", db_index=False)
    question = models.ForeignKey(Question, models.CASCADE, related_name="predicted", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["post", "question"], name="predicted_question")
        ]
        indexes = [models.Index(fields=["question", "value", "probability"])]

    @property
    def by_value(self) -> dict[str, float]:
        values = self.post.prediction.run.values(self.question)
        return dict(zip(values, self.probabilities.tolist(), strict=False))


class PackedAnswers(models.Model):
    """One question's `Predictions`, packed from its `PredictedAnswer`s and `HeldOutAnswer`s."""

    question = models.OneToOneField(
        Question, models.CASCADE, primary_key=True, related_name="packed"
    )
    values = models.JSONField(default=list)  # the question's, when it was packed
    posts = models.PositiveIntegerField()
    answered_by = models.JSONField()  # posts by model
    is_whole = models.BooleanField()  # one run had predicted every post of the corpus
    is_fast = models.BooleanField()  # a fast model stands in for a slow one on some posts
    content = models.BinaryField()

    @property
    def record(self) -> np.dtype:
        """How `content` stores each post, in the order of their ids."""
        size = len(self.values)
        return np.dtype(
            [
                ("post", "<i8"),
                ("value", "i1"),  # a place in `values`, or -1 behind a shut gate
                ("probability", FLOAT),  # of `value`
                ("is_fast", "?"),
                ("probabilities", FLOAT, (size,)),  # from the best model that has read the post
                ("fast_probabilities", FLOAT, (size * self.is_fast,)),
            ]
        )

    @property
    def predictions(self) -> Predictions:
        records = np.frombuffer(self.content, self.record)
        return Predictions(
            posts=records["post"],
            best=records["probabilities"],
            uniform=records["fast_probabilities" if self.is_fast else "probabilities"],
            is_fast=records["is_fast"],
            values=records["value"],
            confidence=records["probability"],
            is_whole=self.is_whole,
            outside=(),
        )


class HeldOutAnswer(ModelAnswer):
    """A run's answer on a labelled post that it did not learn from: test, or out of fold."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="held_out")
    post = models.ForeignKey(Post, models.CASCADE, related_name="held_out")
    question = models.ForeignKey(Question, models.CASCADE, related_name="held_out")
    is_test = models.BooleanField()
    consensus = models.CharField(max_length=VALUE_LENGTH, blank=True)  # at the time of the run


class StoredAnalysis(models.Model):
    """The latest result of one analysis, which outlives the job that made it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="analyses")
    name = models.CharField(max_length=20)
    kind = models.CharField(max_length=10)
    comparison = models.JSONField()
    finished_at = models.DateTimeField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "kind"], name="analysis_kind")
        ]


class EncoderOutput(models.Model):
    """One model's output for one input, whichever projects need it."""

    key = models.CharField(max_length=32, unique=True)
    vector = models.BinaryField()  # float16


class EncodedPost(models.Model):
    """Says that every output was stored that this post needed at the time."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="encoded")
    stamp = models.CharField(max_length=32)  # of the encoders and the questions
    checked_at = models.DateTimeField()
