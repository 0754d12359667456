"""Getting posts ready to label: parsing them, then bringing the queue up to date."""

from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Length

from annotator.core.batches import batches
from annotator.core.jobs.kinds import always, job_kind
from annotator.core.jobs.models import BULK, UNFINISHED, Job
from annotator.core.jobs.running import Progress
from annotator.core.jobs.sending import cancel, enqueue, enqueue_many
from annotator.corpus.languages import adopt_language, identify_languages
from annotator.corpus.loading import pack_corpus
from annotator.corpus.models import Import, Post, PostTopics
from annotator.corpus.parsing import tag_texts
from annotator.corpus.sizes import MANY_POSTS, has_many_posts
from annotator.corpus.taggers import has_gained_pipeline
from annotator.corpus.topics import (
    Span,
    clear_candidates,
    find_candidates,
    outdate_candidates,
    parsed_count,
    store_candidates,
)
from annotator.labelling.copies import count_copies
from annotator.labelling.models import Annotation, Lane, Origin, QueueRow
from annotator.labelling.queue import locked_queue, refresh_posts
from annotator.labelling.selection import admit_posts, count_fresh, cover_key_topics, drop_aim
from annotator.projects.models import Project
from ml.text.batching import BATCH_CHARACTERS, sized_batches

PARSE_CHUNK = 200
UNTAGGED_CHUNK = 1000  # where parsing has nothing to find, and only gives each post its rows
# Posts are parsed in the random order, so this many are a fair sample of a larger import, and
# their frequencies stand in for the corpus's until the rest is parsed.
STABLE_POSTS = 2000


def prepare_posts(project: Project) -> None:
    """Call in the transaction that makes an import visible. Calling again mends a failed parse."""
    project.mark_changed()
    enqueue(plan_parsing, project, key="plan_parsing")


def reparse_posts(project: Project) -> None:
    """Find the key topics anew, with the queue closed meanwhile. A post that somebody has labelled
    keeps its questions, and so its answers.
    """
    with locked_queue(project):
        cancel(preparing_jobs(project))
        _forget_topics(project)
        prepare_posts(project)


def _forget_topics(project: Project) -> None:
    with locked_queue(project) as queue:
        queue.is_open = False
        outdate_candidates(project)


def refresh_queue(project: Project) -> None:
    """Call in the transaction that changes the scheme, its settings or the topics."""
    project.mark_changed()
    enqueue(refresh_rows, project, key="refresh_all", everything=True)


def preparing_jobs(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind__in=[plan_parsing.name, parse_posts.name, refresh_rows.name])


def _unparsed(project: Project) -> QuerySet[Post]:
    return Post.objects.visible(project).filter(Q(queue_row=None) | Q(topics__is_stale=True))


def has_undone_rows(project: Project) -> bool:
    """Whether the queue still holds posts of an import that was undone."""
    undone = project.imports.filter(status=Import.Status.UNDONE)
    return Post.objects.filter(source__in=undone, queue_row__isnull=False).exists()


def _labelled(project: Project) -> QuerySet[Annotation, Any]:
    return Annotation.objects.visible(project).exclude(role=Origin.IMPORTED).values("post")


def _needs_tags(project: Project) -> bool:
    """Otherwise a post is tagged only once a model reads its words."""
    return project.has_topics or not project.has_codebook


@job_kind("plan_parsing", BULK)
def plan_parsing(progress: Progress) -> None:
    project = progress.project
    pending = project.jobs.filter(kind=parse_posts.name, status__in=UNFINISHED)
    planned = {pk for job in pending for pk in job.arguments["post_ids"]}
    if not planned and has_gained_pipeline(project):
        with transaction.atomic():
            _forget_topics(project)
            refresh_queue(project)
    identify_languages(project)
    if not (planned or parsed_count(project)):
        clear_candidates(project, _labelled(project))
        adopt_language(project)
    posts = _unparsed(project).order_by("draw").values_list("id", Length("text"))
    lengths = {pk: length for pk, length in posts if pk not in planned}
    if lengths:
        drop_aim(project)  # which knows nothing of the new posts, and would keep them waiting
    total = Post.objects.visible(project).count()
    size = PARSE_CHUNK if _needs_tags(project) else UNTAGGED_CHUNK
    chunks = sized_batches(lengths, size, BATCH_CHARACTERS, lengths.__getitem__)
    with transaction.atomic():
        progress.confirm()  # the language may have changed meanwhile
        enqueue_many(parse_posts, project, [{"post_ids": it, "total": total} for it in chunks])
    enqueue(refresh_rows, project, key="refresh_labelled")
    repack_posts(project)


def repack_posts(project: Project) -> None:
    if Post.objects.visible(project)[MANY_POSTS:].exists():
        enqueue(pack_posts, project, key="pack_posts")


@job_kind("pack_posts", BULK, is_long=always)
def pack_posts(progress: Progress) -> None:
    pack_corpus(progress.project)


@job_kind("parse_posts", BULK)
def parse_posts(progress: Progress, post_ids: list[int], total: int = 0) -> None:
    """`total` is the project's posts, which would take longer to count than these take to store."""
    project = progress.project
    progress.report("Parsing posts", parsed_count(project), total)
    posts = Post.objects.filter(pk__in=post_ids)
    texts = dict(posts.values_list("id", "text"))
    found: dict[int, dict[str, list[Span]]] = {pk: {} for pk in texts}
    if _needs_tags(project):
        parses = tag_texts(project, list(texts.values()))
        found = dict(zip(found, map(find_candidates, parses), strict=True))
    with transaction.atomic():
        store_candidates(project, found)
        progress.confirm()  # the language may have changed meanwhile
    admit_posts(project, list(posts.select_related("topics").defer("columns")))
    is_last = parsed_count(project) >= total and not _unparsed(project).exists()
    if is_last or (parsed_count(project) >= STABLE_POSTS and not project.queue.is_open):
        enqueue(refresh_rows, project, key="refresh_labelled")


def _refreshes_many(job: Job) -> bool:
    return bool(job.arguments.get("everything")) and has_many_posts(job)


@job_kind("refresh_rows", BULK, is_long=_refreshes_many)
def refresh_rows(progress: Progress, everything: bool = False) -> None:
    """Count again what posts need, and open the queue once their key topics are stable."""
    project = progress.project
    is_stable = parsed_count(project) >= STABLE_POSTS or not _unparsed(project).exists()
    is_stable = is_stable and not has_undone_rows(project)
    with locked_queue(project) as queue:
        # The sum keeps SQLite from going through each of the project's posts.
        stale = PostTopics.objects.alias(owner=F("post__project") + 0)
        stale = stale.filter(is_stale=True, owner=project.pk)
        opens = is_stable and not queue.is_open and parsed_count(project) > 0 and not stale.exists()
        if not (opens or queue.is_open):
            return
    count_copies(project)
    ids = list(_outdated(project, everything).order_by("post").values_list("post", flat=True))
    for number, batch in enumerate(batches(ids, PARSE_CHUNK)):
        progress.report("Finding key topics", number * PARSE_CHUNK, len(ids))
        refresh_posts(project, batch)
    count_fresh(project)
    if opens:
        cover_key_topics(project)
        with locked_queue(project) as queue:
            progress.confirm()
            queue.is_open = True


def _outdated(project: Project, everything: bool) -> QuerySet[QueueRow]:
    """After an import, only labelled posts and those that had no key topic can have changed."""
    if everything:
        return project.queue_rows.all()
    outdated = Q(post__in=_labelled(project))
    if project.has_topics:
        outdated |= Q(lane__gt=Lane.STARTED, missing=0)
    return project.queue_rows.filter(outdated)
