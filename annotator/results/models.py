from django.db import models
from django.utils import timezone

from annotator.projects.models import Project, Question

NAME_LENGTH = 100


class ChosenAnalysis(models.Model):
    """A table of a Results page that goes into the report. It is worked out anew each time."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="chosen_analyses")
    page = models.CharField(max_length=30)  # the name of its route
    query = models.TextField()  # the page's address, with 0 for the id of its `question`
    question = models.ForeignKey(Question, models.CASCADE, null=True, blank=True)
    number = models.PositiveSmallIntegerField()  # among the page's tables
    title = models.TextField()  # when it was chosen


class FrozenResult(models.Model):
    """A report and a replication package under a name. It never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="frozen_results")
    name = models.CharField(max_length=NAME_LENGTH)
    figures = models.JSONField()  # rows of a table's title, a row's name, estimate, low and high
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="frozen_name")]


class FrozenPart(models.Model):
    """A piece of one of its files. They are in the order of their ids."""

    result = models.ForeignKey(FrozenResult, models.CASCADE, related_name="parts")
    file = models.CharField(max_length=20)
    content = models.TextField()  # in Base64, as an archive needs
