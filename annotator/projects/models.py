from typing import ClassVar

from django.conf import settings
from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from ml.overlap import AUTO
from ml.questions import (
    CHOICE,
    KINDS,
    STANCE,
    TOPIC,
    Description,
    Gate,
    Traits,
    describe_preset,
    describe_stance,
    group_of,
    question_key,
    traits_of,
)
from ml.readers.presets import BALANCED, PRESETS
from ml.scheme_file import NAME_LENGTH
from ml.text.languages import ENGLISH, RIGHT_TO_LEFT, language_name

# The annotator who owns the labels that came in a posts file.
IMPORTED = "imported"
# The role of those who come by a study link. It is no `Role`: they have no account, no invite or
# admin can give it, and it opens none of the team's pages.
PARTICIPANT = "participant"
HAS_ACCESS = Q(is_removed=False) & (Q(user__isnull=False) | Q(role=PARTICIPANT))


class Selection(models.TextChoices):
    """How the next post is chosen. Users know this as the project's aim."""

    RANDOM = "random", "Estimate shares and differences: draw every post by lot"
    UNCERTAIN = "uncertain", "Classify each post: choose those that the model doubts"


AIMS = {"estimate": Selection.RANDOM, "classify": Selection.UNCERTAIN}


class Consensus(models.TextChoices):
    MAJORITY = "majority", "The strict majority"
    WEIGHTED = "weighted", "Weighted by each annotator's reliability"


class LiveProjects(models.Manager["Project"]):
    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().filter(is_deleted=False)


class Project(models.Model):
    slug = models.SlugField(max_length=60, unique=True)
    title = models.CharField(max_length=NAME_LENGTH)
    notice = models.CharField(max_length=300, blank=True)  # shown on every page
    guidelines = models.TextField(blank=True)
    sides = models.JSONField(default=dict, blank=True)  # each side's sentence; empty: no stance
    language = models.CharField(max_length=2, default=ENGLISH)  # of the posts, in ISO 639-1
    has_topics = models.BooleanField(default=False)
    top_topics = models.PositiveSmallIntegerField(default=10)
    min_posts = models.PositiveIntegerField(default=10)
    annotators_per_post = models.PositiveSmallIntegerField(default=2)
    overlap_share = models.FloatField(default=1.0)  # of the posts get that many; the others, one
    is_overlap_auto = models.BooleanField(default=False)  # `labelling.overlap` sets that share
    focus_by = models.CharField(max_length=NAME_LENGTH, blank=True)  # the column to compare by
    break_ties = models.BooleanField(default=False)  # one more where they have no majority
    consensus = models.CharField(max_length=10, choices=Consensus, default=Consensus.MAJORITY)
    test_share = models.FloatField(default=0.2)
    ask_imported = models.BooleanField(default=False)
    selection = models.CharField(max_length=20, choices=Selection, default=Selection.RANDOM)
    # Users know this as `models`. A scheme always sets it, so the default is for old archives.
    model_preset = models.CharField(
        max_length=10, choices=[(it, it.capitalize()) for it in PRESETS], default=BALANCED
    )
    # Off where outputs were stored before 2.0, until an admin changes the models.
    reads_in_eight_bits = models.BooleanField(default=True)
    reads_every_post = models.BooleanField(default=False)  # with the slow model, however long
    show_suggestions = models.BooleanField(default=False)
    shown_columns = models.JSONField(default=list, blank=True)  # to annotators, above each post
    retrain_every = models.PositiveIntegerField(default=25)  # finished posts; 0 is off
    encoding_paused = models.BooleanField(default=False)
    seed = models.PositiveIntegerField(default=0)
    revision = models.PositiveIntegerField(default=0)
    version = models.PositiveIntegerField(default=1)  # the number of the current `CodebookVersion`
    round = models.PositiveIntegerField(default=0)  # and of the current round
    is_piloting = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    is_deleted = models.BooleanField(default=False)  # gone for its users; a job erases its rows

    objects: ClassVar = LiveProjects()
    with_deleted: ClassVar = models.Manager()

    @property
    def language_name(self) -> str:
        return language_name(self.language)

    @property
    def aim(self) -> str:
        return next(aim for aim, selection in AIMS.items() if selection == self.selection)

    @property
    def text_direction(self) -> str:
        """For a post's `dir`. By itself, a browser lets an opening “RT @name” decide."""
        return "rtl" if self.language in RIGHT_TO_LEFT else "auto"

    def has_topic_answers(self) -> bool:
        return self.questions.filter(kind=TOPIC, answers__isnull=False).exists()

    def values(self, kind: str) -> tuple[str, ...]:
        """The values of a preset kind. For any question, see `describe`."""
        return (describe_stance(self.sides) if kind == STANCE else describe_preset(kind)).values

    def describe(self, question: "Question") -> Description:
        """What one of the project's questions asks. It needs no query."""
        key, text = question.key, question.description
        if question.traits.has_own_values:
            sentences, gate = dict(question.options), question.gate
            return Description(key, sentences, text, question.is_ordered, gate, question.scores)
        return (
            describe_stance(self.sides, question.gate)
            if key == STANCE
            else describe_preset(key, text)
        )

    @property
    def team_size(self) -> int:
        """How many people can label."""
        return self.annotators.filter(HAS_ACCESS).count()

    @property
    def overlap_setting(self) -> float | str:
        """As a scheme has it."""
        return AUTO if self.is_overlap_auto else self.overlap_share

    @overlap_setting.setter
    def overlap_setting(self, share: float | str) -> None:
        self.is_overlap_auto = share == AUTO
        self.overlap_share = 1.0 if share == AUTO else float(share)

    @property
    def is_short_of_people(self) -> bool:
        least = (
            1
            if self.is_overlap_auto and self.annotators_per_post == 2
            else self.annotators_per_post
        )
        return self.team_size < least

    @property
    def mean_overlap(self) -> float:
        """How many people a post goes to on average, before any tie."""
        return 1 + (self.annotators_per_post - 1) * self.overlap_share

    @property
    def has_codebook(self) -> bool:
        """A project that starts from its posts asks nothing at first."""
        return self.has_topics or bool(self.sides) or self.questions.exists()

    def mark_changed(self) -> None:
        """Outdate cached figures, after any change to what the labels mean or which ones count."""
        Project.objects.filter(pk=self.pk).update(revision=F("revision") + 1)
        self.refresh_from_db(fields=["revision"])


class Question(models.Model):
    """A topic gets its row when it is first asked or curated; the other kinds, with the scheme."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="questions")
    kind = models.CharField(max_length=10, choices=[(kind, kind) for kind in (*KINDS, CHOICE)])
    name = models.CharField(max_length=NAME_LENGTH, blank=True)
    # A topic's words as the extractor spells them. A rename changes only `name`.
    phrase = models.CharField(max_length=NAME_LENGTH, blank=True)
    description = models.TextField(blank=True)  # a tag's sentence, or a choice's wording
    # A choice's values with their sentences. Pairs, because PostgreSQL reorders an object's keys.
    options = models.JSONField(default=list, blank=True)
    is_ordered = models.BooleanField(default=False)
    scores = models.JSONField(default=dict, blank=True)  # by value; empty if the values tell them
    only_if = models.JSONField(default=dict, blank=True)  # `gate`, with lists for tuples
    position = models.PositiveIntegerField(default=0)
    is_focus = models.BooleanField(default=False)  # an admin has said that the study is for it
    # A retired tag or target, or a hidden topic: no longer asked, and its answers are set aside.
    is_retired = models.BooleanField(default=False)
    # A topic that is asked of every post that contains its phrase, key topic or not.
    is_pinned = models.BooleanField(default=False)
    # Never a question that is itself merged, so one step always reaches the question that is asked.
    merged_into = models.ForeignKey(
        "self", models.RESTRICT, null=True, blank=True, related_name="synonyms"
    )

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "kind", "name"], name="question_name"),
            models.UniqueConstraint(
                fields=["project", "phrase"], condition=~Q(phrase=""), name="question_phrase"
            ),
        ]
        indexes = [models.Index(fields=["project"], condition=Q(is_pinned=True), name="pinned")]

    @property
    def key(self) -> str:
        return question_key(self.kind, self.name)

    @property
    def group(self) -> str:
        return group_of(self.key)

    @property
    def traits(self) -> Traits:
        return traits_of(self.kind)

    @property
    def gate(self) -> Gate:
        return {key: tuple(values) for key, values in sorted(self.only_if.items())}

    @property
    def root(self) -> "Question":
        """The question under which this one is asked and its answers are counted."""
        return self.merged_into or self


class CodebookVersion(models.Model):
    """The questions and the guidelines at one time. A project gets its first at its first edit."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    scheme = models.JSONField()  # `Codebook.to_json`
    guidelines = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="version_number")]


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    ADMIN = "admin"


class Annotator(models.Model):
    """Someone in a project, whatever their role. Those who came with a file have no account."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="annotators")
    name = models.CharField(max_length=150)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="annotators"
    )
    role = models.CharField(
        max_length=12, choices=[(PARTICIPANT, "Participant"), *Role.choices], default=Role.ANNOTATOR
    )
    is_removed = models.BooleanField(default=False)  # has no access; their work still counts
    is_excluded = models.BooleanField(default=False)  # their work is out of consensus and training
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="annotator_name"),
            models.UniqueConstraint(fields=["project", "user"], name="annotator_user"),
        ]

    def has_role(self, role: str) -> bool:
        ranks = [PARTICIPANT, *Role.values]
        return ranks.index(self.role) >= ranks.index(role)

    @property
    def is_reviewer(self) -> bool:
        return self.has_role(Role.REVIEWER)

    @property
    def is_admin(self) -> bool:
        return self.has_role(Role.ADMIN)


class Invite(models.Model):
    """A link that lets one person in. Only its hash is kept, and the row goes when it is used."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invites")
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=10, choices=Role)
    note = models.CharField(max_length=150, blank=True)  # whom it is meant for
    issuer = models.ForeignKey(Annotator, models.CASCADE, related_name="issued_invites")
    # Someone who came with a file, whose work the account will carry on.
    annotator = models.ForeignKey(
        Annotator, models.CASCADE, null=True, blank=True, related_name="invites"
    )
    expires_at = models.DateTimeField()


class Action(models.Model):
    """One line of a project's log. It names its actor in words, so it outlives their account."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="actions")
    actor = models.CharField(max_length=150)
    kind = models.CharField(max_length=40)
    summary = models.TextField()
    details = models.JSONField(default=dict, blank=True)  # what undoing it needs
    created_at = models.DateTimeField(default=timezone.now)
    undone_at = models.DateTimeField(null=True, blank=True)
