from typing import ClassVar

from django.db import models
from django.db.models import Q
from django.utils import timezone

from annotator.projects.models import Project
from ml.scheme_file import NAME_LENGTH


class Import(models.Model):
    """One file. Its posts and labels become visible together, when its status becomes `ready`."""

    class Kind(models.TextChoices):
        POSTS = "posts"
        LABELS = "labels"
        ARCHIVE = "archive"
        KEPT = "kept"  # the posts of an undone import that people had worked on

    class Status(models.TextChoices):
        PREVIEW = "preview"
        STORING = "storing"
        READY = "ready"
        FAILED = "failed"
        UNDONE = "undone"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    kind = models.CharField(max_length=20, choices=Kind)
    status = models.CharField(max_length=10, choices=Status, default=Status.PREVIEW)
    file_name = models.CharField(max_length=255)
    digest = models.CharField(max_length=64, blank=True)
    mapping = models.JSONField(default=dict, blank=True)
    columns = models.JSONField(default=list, blank=True)  # the names of its other columns
    faults = models.JSONField(default=list, blank=True)
    message = models.TextField(blank=True)
    post_count = models.PositiveIntegerField(default=0)
    answer_count = models.PositiveIntegerField(default=0)
    # The user states that the posts which it labels are a simple random sample of the project's.
    is_random = models.BooleanField(default=False)
    # The keys of the posts that it lists without an answer. In a random sample, they were skipped.
    blanks = models.JSONField(default=list, blank=True)
    languages = models.JSONField(null=True, blank=True)  # counted in a sample of its posts
    created_at = models.DateTimeField(default=timezone.now)


class Upload(models.Model):
    """A piece of an uploaded file, kept where a worker on any machine can read it."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="pieces")
    content = models.BinaryField()


class PostQuerySet(models.QuerySet["Post"]):
    def visible(self, project: Project) -> "PostQuerySet":
        hidden = project.imports.exclude(status=Import.Status.READY)
        return self.filter(project=project).exclude(source__in=hidden)


class Post(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="posts", db_index=False)
    source = models.ForeignKey(Import, models.RESTRICT, related_name="posts")
    key = models.CharField(max_length=NAME_LENGTH)  # the file's `id`
    group = models.CharField(max_length=26)  # these three come from `split.py`
    draw = models.FloatField()
    is_test = models.BooleanField()
    # Shared by the posts of a thread, and empty for a post that stands alone. It is null where
    # release 1.0.0 stored the post, which then keeps its group, draw and side.
    thread = models.CharField(max_length=26, null=True, blank=True)  # noqa: DJ001
    split = models.CharField(max_length=5, blank=True)  # the file's, which overrides the hash
    subject = models.TextField(blank=True)
    author = models.TextField(blank=True)
    # The `key` of the post that this one answers, which may be missing or come in a later file.
    parent_key = models.TextField(blank=True, default="")
    columns = models.JSONField(default=dict, blank=True)  # never a feature
    text = models.TextField()  # last, so that SQLite reads the other columns without it

    objects: ClassVar = PostQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="post_key")]
        indexes = [
            models.Index(fields=["project", "draw", "source", "is_test"]),
            # These tell whether any post has the field, without reading every post.
            *(
                models.Index(
                    fields=["project"], condition=Q((f"{name}__gt", "")), name=f"post_{name}"
                )
                for name in ("split", "subject", "author", "parent_key")
            ),
        ]


class PackedPosts(models.Model):
    """A large project's posts as arrays, which take seconds to read from their rows."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    state = models.TextField()  # of the release and the imports, for which the arrays hold
    content = models.BinaryField()  # NumPy's .npz


class Tagger(models.Model):
    """What finds a project's words and their classes. It is chosen once for a language, so that
    every post is read alike. An English project needs no row.
    """

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="tagger")
    language = models.CharField(max_length=2, default="")
    pipeline = models.CharField(max_length=NAME_LENGTH, blank=True)  # spaCy's; empty: word lists
    cause = models.TextField(blank=True)  # why no pipeline is used


class StoredParse(models.Model):
    """One pipeline's parse of one text, whichever posts and projects hold that text."""

    digest = models.CharField(max_length=64)
    # A language and its tagger. Empty for an English parse with dependencies.
    parser = models.CharField(max_length=NAME_LENGTH, blank=True, db_default="")
    content = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["digest", "parser"], name="parse_digest")]


class PostTopics(models.Model):
    """A post has this row once it is parsed."""

    post = models.OneToOneField(Post, models.CASCADE, primary_key=True, related_name="topics")
    # The key topics' phrases, fixed when the post is first handed out or labelled.
    frozen = models.JSONField(null=True, blank=True)
    # Ids of the topics that were added to this post and then taken back.
    withdrawn = models.JSONField(null=True, blank=True)
    # The project's language has changed since, so the post is to be parsed and counted again.
    is_stale = models.BooleanField(default=False)
    # Each phrase that the extractor found, with the start and end of each occurrence.
    candidates = models.JSONField()

    class Meta:
        indexes = [
            models.Index(fields=["post"], condition=Q(withdrawn__isnull=False), name="withdrawn"),
            models.Index(fields=["post"], condition=Q(is_stale=True), name="stale_topics"),
        ]


class Frequency(models.Model):
    """How many of a project's parsed posts hold a phrase."""

    # Every post holds the empty phrase, so its row counts the parsed posts.
    ANY = ""

    project = models.ForeignKey(Project, models.CASCADE, related_name="frequencies", db_index=False)
    phrase = models.CharField(max_length=NAME_LENGTH, blank=True)
    posts = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "phrase"], name="frequency_phrase")
        ]
        indexes = [models.Index(fields=["project", "posts"], name="frequency_posts")]
