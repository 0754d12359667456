"""A scheme as people write it, in a file or a form, and the project that it makes."""

import tomllib
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, Self

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError as SlugError
from django.db import IntegrityError, transaction
from django.utils.text import slugify
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from annotator.errors import Refusal
from annotator.projects.access import first_free, join
from annotator.projects.log import log_action
from annotator.projects.models import NAME_LENGTH, Project, Question, Role
from ml.questions import STANCE, TAG, TARGET

# A target's answers go in a column of its name, so it cannot share one with the posts' own.
POST_COLUMNS = ("id", "text", "stance", "split", "subject", "author", "tags")
# Addresses under /projects/ that are not a project's.
RESERVED_SLUGS = ("new", "restore")
MAX_NAMES = 100
MAX_SCHEME_BYTES = 1_000_000
SENTENCE_LENGTH = 1000

Name = Annotated[str, Field(min_length=1, max_length=NAME_LENGTH, pattern=r"^[^\x00-\x1f]*$")]
Sentence = Annotated[str, Field(max_length=SENTENCE_LENGTH, pattern=r"^[^\x00]*$")]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, str_strip_whitespace=True)


class Sides(_Table):
    for_: Sentence = Field(alias="for", min_length=1)
    against: Sentence = Field(min_length=1)
    none: Annotated[Sentence, Field(min_length=1)] | None = None


class TopicSettings(_Table):
    top: int = Field(default=10, ge=1, le=50)
    min_posts: int = Field(default=10, ge=1, le=1_000_000)


class SchemeFile(_Table):
    title: Name
    annotators_per_post: int = Field(2, ge=1, le=100)
    test_share: float = Field(0.2, ge=0, le=0.5)
    ask_imported: bool = False
    targets: list[Name] = Field([], max_length=MAX_NAMES)
    stance: Sides | None = None
    topics: TopicSettings | None = None
    tags: dict[Name, Sentence] = Field({}, max_length=MAX_NAMES)

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.stance or self.topics or self.targets or self.tags):
            raise Refusal("The scheme asks nothing. Give it a stance, topics, targets or tags.")
        check_names(TARGET, self.targets)
        check_names(TAG, list(self.tags))
        return self

    def project_fields(self) -> dict[str, Any]:
        topics = self.topics or TopicSettings()
        sides = self.stance.model_dump(by_alias=True, exclude_none=True) if self.stance else {}
        return {
            "title": self.title,
            "sides": sides,
            "has_topics": self.topics is not None,
            "top_topics": topics.top,
            "min_posts": topics.min_posts,
            "annotators_per_post": self.annotators_per_post,
            "test_share": self.test_share,
            "ask_imported": self.ask_imported,
        }


def check_names(kind: str, names: list[str]) -> None:
    """Refuse the names of tags or targets that a posts file could not tell apart."""
    counts = Counter(name.casefold() for name in names)
    for name in names:
        if counts[name.casefold()] > 1:
            raise Refusal(f"The {kind} “{name}” is there twice.")
        if kind == TARGET and name.casefold() in POST_COLUMNS:
            raise Refusal(f"A target cannot be called “{name}”: posts have a column of that name.")
        if kind == TAG and (name.casefold() == "none" or "|" in name):
            raise Refusal(
                f"A tag cannot be called “{name}”: in a file, “none” means that no tag applies "
                "and “|” joins tags."
            )


def check_scheme(data: Mapping[str, Any]) -> SchemeFile:
    try:
        return SchemeFile.model_validate(data)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key = ".".join(map(str, fault["loc"]))
        messages = {
            "extra_forbidden": f"The scheme has an unknown key, “{key}”. Check its spelling.",
            "missing": f"The scheme needs the key “{key}”.",
            "string_pattern_mismatch": f"The scheme's “{key}” holds a control character.",
        }
        default = f"The scheme's “{key}” is not valid. {fault['msg']}."
        raise Refusal(messages.get(fault["type"], default)) from None


def read_scheme(content: bytes) -> SchemeFile:
    if len(content) > MAX_SCHEME_BYTES:
        raise Refusal("The file is over 1 MB, so it is not a scheme. Posts are uploaded next.")
    try:
        return check_scheme(tomllib.loads(content.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise Refusal(
            "The scheme is not in UTF-8, which TOML requires. Save it as UTF-8."
        ) from None
    except tomllib.TOMLDecodeError as error:
        raise Refusal(f"The scheme is not valid TOML: {error}.") from None
    except RecursionError:
        raise Refusal("The scheme's brackets are nested too deeply.") from None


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


@transaction.atomic
def create_project(slug: str, scheme: SchemeFile, owner: User | None = None) -> Project:
    check_slug(slug)
    try:
        project = Project.objects.create(slug=slug, **scheme.project_fields())
    except IntegrityError:
        raise Refusal(f"There is already a project called “{slug}”.") from None
    named = [
        *([(STANCE, "", "")] if scheme.stance else []),
        *((TARGET, name, "") for name in scheme.targets),
        *((TAG, name, description) for name, description in scheme.tags.items()),
    ]
    Question.objects.bulk_create(
        Question(project=project, kind=kind, name=name, description=description, position=position)
        for position, (kind, name, description) in enumerate(named)
    )
    admin = join(project, owner, Role.ADMIN) if owner else None
    log_action(project, admin, "create_project", "Created the project")
    return project
