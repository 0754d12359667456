"""Making a project from a scheme, under a short name that is free."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError as SlugError
from django.db import IntegrityError, transaction
from django.utils.text import slugify

from annotator.projects.access import first_free, join
from annotator.projects.log import log_action
from annotator.projects.models import AIMS, Project, Question, Role
from ml.codebook import Codebook
from ml.questions import (
    CHOICE,
    KINDS,
    STANCE,
    kind_of,
    traits_of,
)
from ml.readers.presets import BEST, MEMORY_FOR_BEST, default_preset, machine_memory
from ml.refusal import Refusal
from ml.scheme_file import SchemeFile, TopicSettings, check_scheme
from ml.text.languages import ENGLISH

# Addresses under /projects/ that are not a project's.
RESERVED_SLUGS = ("new", "restore")
# A scheme's other keys have the names of the project's fields.
RENAMED = {
    "aim",
    "models",
    "topics",
    "stance",
    "targets",
    "tags",
    "choices",
    "focus",
    "overlap_share",
}


def free_slug(title: str) -> str:
    """A short name that resembles a title, and that no project has."""
    stem = slugify(title)[:50].strip("-_") or "project"
    taken = Project.objects.filter(slug__startswith=stem).values_list("slug", flat=True)
    return first_free(stem, "-", {*taken, *RESERVED_SLUGS})


def check_slug(slug: str) -> None:
    try:
        Project._meta.get_field("slug").clean(slug, None)
    except SlugError:
        raise Refusal(
            f"“{slug}” cannot be a project's short name. "
            "Use up to 60 letters, digits, hyphens and underscores."
        ) from None
    if slug in RESERVED_SLUGS:
        raise Refusal(f"The short name “{slug}” is reserved. Choose another.")


def project_fields(scheme: SchemeFile) -> dict[str, Any]:
    topics = scheme.topics or TopicSettings()
    return scheme.model_dump(exclude=RENAMED) | {
        "overlap_setting": scheme.overlap,
        "sides": scheme.codebook().describe(STANCE).sentences,
        "has_topics": scheme.topics is not None,
        "top_topics": topics.top,
        "min_posts": topics.min_posts,
        "selection": AIMS[scheme.aim],
        "model_preset": scheme.preset,
    }


def _questions(project: Project, codebook: Codebook) -> Iterator[Question]:
    listed = (it for kind in (*KINDS, CHOICE) for it in codebook.of_kind(kind))
    for position, it in enumerate(listed):
        yield Question(
            project=project,
            position=position,
            kind=kind_of(it.key),
            name=it.name,
            description=it.text,
            options=list(it.sentences.items()) if traits_of(it.key).has_own_values else [],
            is_ordered=it.ordered,
            scores=it.scores,
            only_if=it.gate,
            is_focus=it.key == codebook.chosen_focus,
        )


@transaction.atomic
def create_project(slug: str, scheme: SchemeFile, owner: User | None = None) -> Project:
    check_slug(slug)
    try:
        project = Project.objects.create(slug=slug, **project_fields(scheme))
    except IntegrityError:
        raise Refusal(f"There is already a project called “{slug}”.") from None
    Question.objects.bulk_create(_questions(project, scheme.codebook()))
    admin = join(project, owner, Role.ADMIN) if owner else None
    log_action(project, admin, "create_project", "Created the project")
    return project


def create_without_codebook(title: str, owner: User) -> Project:
    """For reading the posts first. No scheme may ask nothing, so it borrows one's settings."""
    with transaction.atomic():
        scheme = check_scheme({"title": title, "topics": {}})
        project = create_project(free_slug(title), scheme, owner)
        project.has_topics = False
        project.save(update_fields=["has_topics"])
    return project


def memory_notice(project: Project) -> str:
    """What to tell its admins, if the project would have the large model on a larger machine."""
    has_sizes = project.language == ENGLISH and not settings.IS_ENTAILMENT_MODEL_SET
    if not has_sizes or default_preset() == BEST:
        return ""
    return (
        f"This machine has {machine_memory() / 1e9:.1f} GB of memory, and the best model needs "
        f"{MEMORY_FOR_BEST / 1e9:.0f}. This project uses the “{project.model_preset}” models."
    )
