from typing import ClassVar

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotator.corpus.models import Post
from annotator.projects.models import Project, Question
from ml.scheme_file import VALUE_LENGTH

NAME_LENGTH = 100


class OutsideModelQuerySet(models.QuerySet["OutsideModel"]):
    def ready(self, project: Project) -> "OutsideModelQuerySet":
        return self.filter(project=project, is_ready=True).order_by("id")


class OutsideModel(models.Model):
    """One set of another model's answers. It never changes: a new one takes its name."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="outside_models")
    name = models.CharField(max_length=NAME_LENGTH)
    origin = models.TextField(blank=True)  # where the answers came from, in words
    prompt = models.TextField(blank=True)  # if we asked for them. It quotes no post
    is_ready = models.BooleanField(default=False)  # until then, it is being written
    created_at = models.DateTimeField(default=timezone.now)  # when its last rows were written

    objects: ClassVar = OutsideModelQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"], condition=Q(is_ready=True), name="outside_name"
            )
        ]


class OutsideAnswer(models.Model):
    model = models.ForeignKey(OutsideModel, models.CASCADE, related_name="answers", db_index=False)
    question = models.ForeignKey(Question, models.CASCADE, related_name="outside_answers")
    post = models.ForeignKey(Post, models.CASCADE, related_name="outside_answers")
    value = models.CharField(max_length=VALUE_LENGTH)
    probability = models.FloatField(null=True, blank=True)  # for `value`, if the model gave one

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["model", "question", "post"], name="outside_answer")
        ]


class BorrowedModel(models.Model):
    """A copy of another project's run, so that nothing which happens there changes an answer here.

    Its answers are the `OutsideModel` of its name.
    """

    project = models.OneToOneField(
        Project, models.CASCADE, primary_key=True, related_name="borrowed_model"
    )
    name = models.CharField(max_length=NAME_LENGTH)
    origin = models.TextField()
    last_post = models.PositiveBigIntegerField(default=0)  # it has answered the posts up to this id
    seed = models.PositiveIntegerField()  # these three are the run's
    settings = models.JSONField()
    scheme_json = models.JSONField()
    question_ids = models.JSONField()  # this project's questions, by the run's keys
    out_of_fold = models.JSONField()  # by a training post's `group`: each key's probabilities
    content = models.BinaryField()
