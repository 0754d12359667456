from typing import ClassVar
from urllib.parse import quote

from django.core.validators import (
    MaxValueValidator,
    MinValueValidator,
    RegexValidator,
    URLValidator,
)
from django.db import models
from django.utils import timezone

from annotator.corpus.models import Post
from annotator.crowd.marks import CHECK_MARK, CHECK_SHARE
from annotator.labelling.models import Recoding
from annotator.labelling.renamed import present_value
from annotator.projects.models import Annotator, Project

ID_LENGTH = 100
CONSENT_LENGTH = 20_000
REASON_LENGTH = 2000
PROLIFIC_PARAMETERS = PROLIFIC_ID, STUDY_ID, SESSION_ID = "PROLIFIC_PID", "STUDY_ID", "SESSION_ID"
WORD = RegexValidator(r"\A[-A-Za-z0-9_]+\Z", "Use only letters, digits, hyphens and underscores.")


def _between(least: float, most: float) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(least), MaxValueValidator(most)]


class CrowdStudy(models.Model):
    """How a project takes in participants."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="crowd_study")
    # The link's secret part. It is kept as it is, since every participant is given it.
    token = models.CharField(max_length=40, null=True, blank=True, unique=True)
    consent = models.TextField(max_length=CONSENT_LENGTH)
    id_parameter = models.CharField(max_length=40, default=PROLIFIC_ID, validators=[WORD])
    max_participants = models.PositiveIntegerField(default=50, validators=_between(1, 10_000))
    ends_on = models.DateField(null=True, blank=True)  # the last day, in UTC
    quota = models.PositiveIntegerField(default=50, validators=_between(1, 2000))
    pass_mark = models.FloatField(default=0, validators=_between(0, 1))  # for the practice
    check_share = models.FloatField(default=CHECK_SHARE, validators=_between(0, 0.5))
    check_mark = models.FloatField(default=CHECK_MARK, validators=_between(0, 1))
    completion_code = models.CharField(max_length=40, blank=True, validators=[WORD])
    failure_code = models.CharField(max_length=40, blank=True, validators=[WORD])
    decline_code = models.CharField(max_length=40, blank=True, validators=[WORD])
    return_url = models.CharField(
        max_length=500, blank=True, validators=[URLValidator(["http", "https"])]
    )

    @property
    def is_open(self) -> bool:
        return bool(self.token) and not (self.ends_on and self.ends_on < timezone.now().date())

    def way_back(self, code: str) -> str:
        """The platform's address for someone with this code, if there is one."""
        return self.return_url.replace("{code}", quote(code)) if code else ""


class ParticipantStage(models.TextChoices):
    GUIDELINES = "guidelines", "Reading the guidelines"
    PRACTICE = "practice", "Practising"
    LABELLING = "labelling", "Labelling"
    COMPLETED = "completed", "Completed"
    FAILED = "failed", "Failed the practice"
    PAUSED = "paused", "Paused"


# Check posts are no ground for refusing to pay, so a pause ends the task as completing it does.
PAID = (ParticipantStage.COMPLETED, ParticipantStage.PAUSED)
ENDED = (*PAID, ParticipantStage.FAILED)


class Participant(models.Model):
    """Someone who consented. Only this row has the platform's ids: their annotator is a number."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="participants")
    annotator = models.OneToOneField(Annotator, models.CASCADE, related_name="participant")
    platform_id = models.CharField(max_length=ID_LENGTH)
    study_id = models.CharField(max_length=ID_LENGTH, blank=True)
    session_id = models.CharField(max_length=ID_LENGTH, blank=True)
    # The hash of the cookie in the one browser that may act for them.
    browser = models.CharField(max_length=64, blank=True, db_index=True)
    may_change_browser = models.BooleanField(default=False)  # once, by an admin's leave
    stage = models.CharField(
        max_length=10, choices=ParticipantStage, default=ParticipantStage.GUIDELINES
    )
    forgiven_checks = models.PositiveIntegerField(default=0)  # those before an admin resumed them
    is_held = models.BooleanField(default=False)  # it was `screening` that excluded their work
    is_reviewed = models.BooleanField(default=False)  # an admin decided, and screening leaves that
    given_code = models.CharField(max_length=40, blank=True)  # once the study's have been edited
    consented_at = models.DateTimeField(default=timezone.now)

    study: CrowdStudy  # set by whoever loads the row

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "platform_id"], name="participant_id")
        ]

    @property
    def awaits_review(self) -> bool:
        return self.is_held and self.annotator.is_excluded and not self.is_reviewed

    @property
    def is_dismissed(self) -> bool:
        """Excluded by an admin."""
        return self.annotator.is_excluded and not self.awaits_review

    @property
    def may_work(self) -> bool:
        return self.study.is_open and self.stage not in ENDED and not self.is_dismissed

    @property
    def code(self) -> str:
        if self.stage not in ENDED and not self.is_dismissed:
            return ""
        study = self.study
        return self.given_code or (
            study.completion_code if self.stage in PAID else study.failure_code
        )


class Use(models.TextChoices):
    PRACTICE = "practice"
    CHECK = "check"


class CheckPosts(models.Manager["CheckPost"]):
    def follow(self, recoding: Recoding) -> None:
        """Take out of use those whose right answers it puts in doubt."""
        project, questions = recoding.project, {str(it.pk): it.root for it in recoding.questions}
        touched = [
            check.pk
            for check in self.filter(is_outdated=False)
            for pk, value in check.answers.items()
            if pk in questions
            and (
                not recoding.values
                or present_value(project, questions[pk], value) in recoding.values
            )
        ]
        self.filter(pk__in=set(touched)).update(is_outdated=True)


class CheckPost(models.Model):
    """A post with known answers: one of the project's, or a text that is no part of the corpus."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="check_posts")
    use = models.CharField(max_length=10, choices=Use)
    post = models.OneToOneField(
        Post, models.CASCADE, null=True, blank=True, related_name="check_post"
    )
    text = models.TextField()
    subject = models.TextField(blank=True)
    answers = models.JSONField()  # values by question id
    reason = models.TextField(blank=True)  # shown after a practice post
    # A recoding has touched its answers, so it is not used until an admin confirms them.
    is_outdated = models.BooleanField(default=False, db_default=False)

    objects: ClassVar = CheckPosts()


class Handout(models.Model):
    """One post that was handed to a participant. Their page knows the post by this row's id.

    Answers to check posts stay here and are never annotations, so no figure can count them.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="handouts")
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="handouts")
    use = models.CharField(max_length=10, choices=Use, blank=True)  # empty: a post to label
    post = models.ForeignKey(Post, models.SET_NULL, null=True, blank=True, related_name="+")
    check_post = models.ForeignKey(
        CheckPost, models.SET_NULL, null=True, blank=True, related_name="handouts"
    )
    answers = models.JSONField(default=dict, blank=True)  # by key, where they are no annotation
    score = models.FloatField(null=True, blank=True)
    done_at = models.DateTimeField(null=True, blank=True)
