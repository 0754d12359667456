from collections.abc import Collection
from typing import ClassVar

from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.text import get_text_list

from annotator.core.pages.wording import counted
from annotator.corpus.models import Import, Post
from annotator.projects.models import Annotator, Project, Question
from ml import records
from ml.questions import TOPIC, name_of
from ml.scheme_file import VALUE_LENGTH


class Reason(models.TextChoices):
    """Why a post came to be labelled."""

    TEST = records.TEST, "Next test post in the random order"
    RANDOM = records.RANDOM, "Drawn at random"
    AIMED = records.AIMED, "Drawn at random, by its worth to the focus"
    COVERAGE = records.COVERAGE, "Chosen to cover the key topics"
    UNCERTAIN = records.UNCERTAIN, "Chosen by the model"
    PICKED = records.PICKED, "Picked by a person"
    FILE = records.FILE, "Labelled in a file"


class Purpose(models.TextChoices):
    """Why one person was asked."""

    FILE = records.IN_FILE, "Given in a file"
    LOT = records.LOT, "The first answer on a post that was drawn"
    CHOSEN = records.CHOSEN, "The first answer on a post that was chosen"
    SECOND_OPINION = records.SECOND_OPINION, "Another answer, whatever the first was"
    TIE_BREAK = records.TIE_BREAK, "Another answer, because others differed"
    DECISION = records.DECISION, "An adjudicator's decision"
    DOUBT = records.DOUBT, "A decision that the model prompted"
    PILOT = records.PILOT, "An answer or a decision in a pilot"
    RECODING = records.RECODING, "An answer in place of some that were set aside"


class Origin(models.TextChoices):
    ANNOTATOR = "annotator"
    ADJUDICATOR = "adjudicator"
    IMPORTED = "imported"


class AnnotationQuerySet(models.QuerySet["Annotation"]):
    def visible(
        self, project: Project, post_ids: Collection[int] | None = None
    ) -> "AnnotationQuerySet":
        rows = self.filter(Q(source=None) | Q(source__status=Import.Status.READY))
        if post_ids is None:
            return rows.filter(project=project)
        # The sum has SQLite start from the posts' index, not read all the project's annotations.
        return rows.alias(owner=F("project") + 0).filter(owner=project.pk, post__in=post_ids)


class Conditions(models.Model):
    """What someone could see of a post, and what it was handed out under."""

    # The model's answers by question id, kept also where they were withheld, for comparison.
    suggestion = models.JSONField(null=True, blank=True)
    suggested = models.BooleanField(default=False)  # they had seen the model's answers
    advised = models.BooleanField(default=False)  # or a reviewer's note
    saw_answers = models.BooleanField(default=False)  # or other people's answers
    shown_columns = models.JSONField(default=list, blank=True)
    # That share of the posts was to go to so many annotators. A file's answers have neither.
    overlap = models.PositiveSmallIntegerField(null=True, blank=True)
    overlap_share = models.FloatField(null=True, blank=True)
    # The numbers of the round and of the codebook's version.
    round = models.PositiveIntegerField(default=0, db_default=0)
    version = models.PositiveIntegerField(default=1, db_default=1)

    class Meta:
        abstract = True


class Annotation(Conditions):
    """One revision of someone's answers on a post. Rows are only ever added.

    A revision holds the answers that were given in it. For each question, the answer in the
    revision with the highest id stands.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="annotations", db_index=False)
    post = models.ForeignKey(Post, models.RESTRICT, related_name="annotations")
    annotator = models.ForeignKey(Annotator, models.RESTRICT, related_name="annotations")
    role = models.CharField(max_length=12, choices=Origin, default=Origin.ANNOTATOR)
    source = models.ForeignKey(
        Import, models.RESTRICT, null=True, blank=True, related_name="annotations"
    )
    reason = models.CharField(max_length=10, choices=Reason, default=Reason.FILE)
    chance = models.FloatField(null=True, blank=True)  # that the draw fell on this post
    seconds = models.FloatField(null=True, blank=True)
    purpose = models.CharField(max_length=20, choices=Purpose, default=Purpose.FILE)
    is_late = models.BooleanField(default=False)  # it revises their own answers, and not at once
    created_at = models.DateTimeField(default=timezone.now)

    objects: ClassVar = AnnotationQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["project", "role"])]


class Answer(models.Model):
    annotation = models.ForeignKey(
        Annotation, models.CASCADE, related_name="answers", db_index=False
    )
    question = models.ForeignKey(Question, models.RESTRICT, related_name="answers")
    value = models.CharField(max_length=VALUE_LENGTH)
    is_outdated = models.BooleanField(default=False, db_default=False)  # set aside by a `Recoding`

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["annotation", "question"], name="answer_question")
        ]


class Round(models.Model):
    """A stretch of labelling, which lasts until the next starts. Round 0 has no row."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="rounds")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=60)
    is_pilot = models.BooleanField(default=False)
    post_count = models.PositiveIntegerField(default=0)  # of a pilot
    started_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="round_number")]


class Recoding(models.Model):
    """One time that a question's answers were set aside, on the posts that had some values."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="recodings")
    # None stands for every key topic.
    question = models.ForeignKey(Question, models.CASCADE, null=True, blank=True, related_name="+")
    values = models.JSONField(default=list, blank=True)  # empty for all
    round = models.PositiveIntegerField()
    version = models.PositiveIntegerField()
    is_revision = models.BooleanField(default=False)  # that version changed their meaning
    post_count = models.PositiveIntegerField(default=0)  # that were asked again
    pilot_post_count = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def key(self) -> str:
        return self.question.key if self.question else TOPIC

    @property
    def questions(self) -> models.QuerySet[Question]:
        """With those that were merged into its own."""
        own = models.Q(pk=self.question_id) | models.Q(merged_into=self.question_id)
        return self.project.questions.filter(own if self.question_id else models.Q(kind=TOPIC))

    @property
    def summary(self) -> str:
        """Such as: the answers to “frame” on 12 posts that had “cost” or “safety”."""
        name = name_of(self.key)
        asked = f"“{name}”" if name else "the stance" if self.question else "the key topics"
        counts = {"post": self.post_count, "pilot post": self.pilot_post_count}
        posts = " and ".join(counted(n, noun) for noun, n in counts.items() if n) or "no post"
        values = get_text_list([f"“{it}”" for it in self.values])
        return f"the answers to {asked} on {posts}" + f" that had {values}" * bool(values)


class Queue(models.Model):
    """A project's counters. Whoever changes its queue rows or holds locks this row first."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="queue")
    is_open = models.BooleanField(default=False)  # enough is parsed for stable key topics
    version = models.PositiveBigIntegerField(default=0)  # grows with every annotation
    # Posts started from each lane, and those that are left to draw from.
    started_test = models.PositiveIntegerField(default=0)
    started_training = models.PositiveIntegerField(default=0)
    fresh_test = models.IntegerField(default=0)
    fresh_training = models.IntegerField(default=0)


class Lane(models.IntegerChoices):
    STARTED = 0  # handed out or labelled before: served first, so that overlaps finish early
    TEST = 1
    TRAINING = 2
    DUPLICATE = 3  # its text is labelled in another post: served last
    PILOT = 4  # for everyone while the pilot lasts, and then back among the training posts


class QueueRow(models.Model):
    """A parsed post's place in the queue. Training writes `priority` and `suggestion`."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="queue_row")
    project = models.ForeignKey(Project, models.CASCADE, related_name="queue_rows", db_index=False)
    group = models.CharField(max_length=26)
    lane = models.PositiveSmallIntegerField(choices=Lane)
    priority = models.FloatField()  # the lowest is served first
    reason = models.CharField(max_length=10, choices=Reason)
    chance = models.FloatField(null=True, blank=True)
    wanted = models.PositiveSmallIntegerField(default=0)  # if more than `annotators_per_post`
    missing = models.PositiveSmallIntegerField(default=0)  # annotations that it still needs
    slots = models.PositiveSmallIntegerField(default=0)  # the same, less those that are held
    suggestion = models.JSONField(null=True, blank=True)  # values by question key
    # A bit for each time that the post was given a higher chance. Estimates weigh it back.
    stratum = models.PositiveIntegerField(default=0, db_default=0)
    copies = models.PositiveIntegerField(default=1, db_default=1)  # the posts with its text
    was_skipped = models.BooleanField(default=False, db_default=False)  # and then offered again

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "lane", "priority", "post"],
                condition=Q(slots__gt=0),
                name="queue_head",
            ),
            models.Index(fields=["project", "group"]),
            models.Index(fields=["project", "lane", "missing"]),
            models.Index(
                fields=["project", "stratum"], condition=Q(stratum__gt=0), name="queue_favoured"
            ),
        ]


class AimPart(models.Model):
    """Some texts' rows of the project's `ml.sample.Aim`. Each new aim replaces all parts."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="aim_parts")
    content = models.TextField()  # `sampling.AIMED_TEXT` records in Base64, as an archive needs


class Assignment(Conditions):
    """What has passed between one annotator and one post."""

    class Status(models.TextChoices):
        HELD = "held"
        DONE = "done"
        SKIPPED = "skipped"
        OPEN = "open"  # the hold ended, or the post has a new question: it may be served again

    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments", db_index=False)
    post = models.ForeignKey(Post, models.CASCADE, related_name="assignments", db_index=False)
    annotator = models.ForeignKey(
        Annotator, models.CASCADE, related_name="assignments", db_index=False
    )
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    # The questions as they were handed out: each key, with the ids that its answer is kept under.
    asked = models.JSONField(default=dict, blank=True)
    is_pilot = models.BooleanField(default=False, db_default=False)  # as it was last handed out
    held_at = models.DateTimeField(null=True, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    left_at = models.DateTimeField(null=True, blank=True)  # first finished or skipped

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["post", "annotator"], name="assignment_post")
        ]
        indexes = [
            models.Index(fields=["project", "status"]),
            models.Index(fields=["annotator", "left_at"]),
        ]


class Flag(models.Model):
    """An annotator's note on a post, and a reviewer's reply."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="flags")
    post = models.ForeignKey(Post, models.RESTRICT, related_name="flags")
    annotator = models.ForeignKey(Annotator, models.RESTRICT, related_name="flags")
    note = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    reply = models.TextField(blank=True)
    reviewer = models.ForeignKey(
        Annotator, models.RESTRICT, null=True, blank=True, related_name="replies"
    )
    replied_at = models.DateTimeField(null=True, blank=True)
    seen_at = models.DateTimeField(null=True, blank=True)


class ReviewHold(models.Model):
    """The post that a reviewer has open, so that other reviewers are led past it."""

    reviewer = models.OneToOneField(
        Annotator, models.CASCADE, primary_key=True, related_name="review_hold"
    )
    post = models.ForeignKey(Post, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()


class Rationale(models.Model):
    """Words of a post that decided one of an annotation's answers. The pages say “reason”."""

    annotation = models.ForeignKey(Annotation, models.CASCADE, related_name="rationales")
    question = models.ForeignKey(Question, models.CASCADE, related_name="rationales")
    start = models.PositiveIntegerField()  # in code points
    end = models.PositiveIntegerField()


class Star(models.Model):
    """Someone's mark on a post that they may want to quote."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="stars")
    post = models.ForeignKey(Post, models.CASCADE, related_name="stars", db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="stars")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["post", "annotator"], name="star_post")]
