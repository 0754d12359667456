from django.db import models
from django.utils import timezone

from annotator.learning.outside.models import NAME_LENGTH
from annotator.projects.models import Project
from ml.scheme_file import VALUE_LENGTH


class CallFault(models.TextChoices):
    """Why a call gave no answer."""

    NONSENSE = "nonsense", "The reply was no listed value"
    CUT_OFF = "cut_off", "The reply was cut off at the limit of tokens"
    REFUSED = "refused", "The model or its filter refused"
    REJECTED = "rejected", "The server rejected the request"
    RATE_LIMIT = "rate_limit", "The server asked to slow down"
    TIMEOUT = "timeout", "The server took too long"
    SERVER = "server", "The server failed, or could not be reached"
    OPTION = "option", "The server lacks an option, such as log-probabilities"


class Consent(models.Model):
    """What an admin last agreed to send, and the calls that the project has made in all."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="llm_consent")
    name = models.CharField(max_length=NAME_LENGTH, blank=True)  # of the outside predictions
    template = models.TextField(blank=True)
    example_count = models.PositiveSmallIntegerField(default=0)
    # For each question that is asked, by key, the keys of the posts that are its examples.
    examples = models.JSONField(default=dict, blank=True)
    cap = models.PositiveIntegerField(default=0)
    calls = models.PositiveIntegerField(default=0)  # each is counted before it is sent
    faults = models.JSONField(default=dict, blank=True)  # calls by `CallFault`
    last_fault = models.TextField(blank=True)  # in the server's or the model's words


class Reply(models.Model):
    """What came of one request, so that it is never paid for again."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="llm_replies", db_index=False)
    digest = models.CharField(max_length=32)  # of the endpoint, the prompt and the post
    value = models.CharField(max_length=VALUE_LENGTH, blank=True)  # empty: it was no answer
    probability = models.FloatField(null=True, blank=True)
    fault = models.CharField(max_length=10, choices=CallFault, blank=True)  # why, if that is known
    max_tokens = models.PositiveIntegerField(default=0)  # the most that it could have had
    asked_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="reply_digest")]
