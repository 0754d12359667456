"""A scheme as people write it, in a file or a form, and the project that it makes."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, Self

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError as SlugError
from django.db import IntegrityError, transaction
from django.utils.text import slugify
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from annotator.projects.access import first_free, join
from annotator.projects.log import log_action
from annotator.projects.models import AIMS, NAME_LENGTH, VALUE_LENGTH, Project, Question, Role
from ml.questions import (
    CHOICE,
    STANCE,
    TAG,
    TARGET,
    Description,
    Gate,
    Scheme,
    name_of,
    question_key,
)
from ml.refusal import Refusal
from ml.text.languages import ENGLISH, language_names

# A target's or a choice's answers go in a column of its name, which the posts' own cannot share.
POST_COLUMNS = ("id", "text", "stance", "split", "subject", "author", "tags")
# Addresses under /projects/ that are not a project's.
RESERVED_SLUGS = ("new", "restore")
MAX_NAMES = 100
MAX_VALUES = 20
MAX_SCHEME_BYTES = 1_000_000
SENTENCE_LENGTH = 1000

Name = Annotated[str, Field(min_length=1, max_length=NAME_LENGTH, pattern=r"^[^\x00-\x1f]*$")]
Sentence = Annotated[str, Field(max_length=SENTENCE_LENGTH, pattern=r"^[^\x00]*$")]


def _numbers_as_text(value: Any) -> Any:
    """People write a scale as [1, 2, 3]."""
    return str(value) if type(value) is int else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Value = Annotated[
    str,
    Field(min_length=1, max_length=VALUE_LENGTH, pattern=r"^[^\x00-\x1f]*$"),
    BeforeValidator(_numbers_as_text),
]
# The name of a choice, or `stance`, with the answer or answers that let a post through.
OnlyIf = dict[Name, Annotated[list[Value], Field(min_length=1), BeforeValidator(_listed)]]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, str_strip_whitespace=True)


class Sides(_Table):
    for_: Sentence = Field(alias="for", min_length=1)
    against: Sentence = Field(min_length=1)
    none: Annotated[Sentence, Field(min_length=1)] | None = None
    only_if: OnlyIf = {}


class ChoiceTable(_Table):
    text: Sentence = ""
    values: dict[Value, Sentence]
    ordered: bool = False
    only_if: OnlyIf = {}

    @field_validator("values", mode="before")
    @classmethod
    def _with_sentences(cls, values: Any) -> Any:
        if not isinstance(values, list | dict):
            raise ValueError("write a list of values, or a table of values with their sentences")
        names = [str(value).strip() for value in values]
        if not 2 <= len(names) <= MAX_VALUES:
            raise ValueError(f"a choice takes 2 to {MAX_VALUES} values, and this has {len(names)}")
        if twice := repeated(names):
            raise ValueError(f"the value “{twice}” is there twice")
        if isinstance(values, list) and not all(type(value) in (str, int) for value in values):
            raise ValueError("each value must be a text in quotation marks")
        return values if isinstance(values, dict) else dict.fromkeys(values, "")

    def describe(self) -> Description:
        return Description(self.values, self.text, self.ordered, _gate(self.only_if))


def _gate(only_if: Mapping[str, list[str]]) -> Gate:
    return {
        name if name == STANCE else question_key(CHOICE, name): tuple(values)
        for name, values in only_if.items()
    }


class TopicSettings(_Table):
    top: int = Field(default=10, ge=1, le=50)
    min_posts: int = Field(default=10, ge=1, le=1_000_000)


class SchemeFile(_Table):
    title: Name
    language: str = ENGLISH
    aim: Literal["estimate", "classify"] = "estimate"
    models: Literal["quick", "balanced", "best"] = "balanced"
    annotators_per_post: int = Field(2, ge=1, le=100)
    overlap_share: float = Field(1, ge=0, le=1)
    break_ties: bool = False
    consensus: Literal["majority", "weighted"] = "majority"
    test_share: float = Field(0.2, ge=0, le=0.5)
    ask_imported: bool = False
    targets: list[Name] = Field([], max_length=MAX_NAMES)
    stance: Sides | None = None
    topics: TopicSettings | None = None
    tags: dict[Name, Sentence] = Field({}, max_length=MAX_NAMES)
    choices: dict[Name, ChoiceTable] = Field({}, max_length=MAX_NAMES)

    @field_validator("language")
    @classmethod
    def _is_a_language(cls, code: str) -> str:
        if code.lower() not in language_names():
            raise ValueError("give the two letters of an ISO 639-1 code, such as “de” for German")
        return code.lower()

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not (self.stance or self.topics or self.targets or self.tags or self.choices):
            raise Refusal(
                "The scheme asks nothing. Give it a stance, topics, targets, tags or a choice."
            )
        check_names(TARGET, self.targets)
        check_names(TAG, list(self.tags))
        check_choices(self.scheme())
        return self

    def scheme(self) -> Scheme:
        stance = self.stance.model_dump(by_alias=True, exclude_none=True) if self.stance else {}
        gate = _gate(stance.pop("only_if", {}))
        choices = {name: table.describe() for name, table in self.choices.items()}
        targets, has_topics = tuple(self.targets), self.topics is not None
        return Scheme(stance, targets, self.tags, has_topics, choices, gate, self.language)

    def project_fields(self) -> dict[str, Any]:
        topics = self.topics or TopicSettings()
        # The other keys have the names of their fields.
        renamed = {"aim", "models", "topics", "stance", "targets", "tags", "choices"}
        return self.model_dump(exclude=renamed) | {
            "sides": self.scheme().sides,
            "has_topics": self.topics is not None,
            "top_topics": topics.top,
            "min_posts": topics.min_posts,
            "selection": AIMS[self.aim],
            "model_preset": self.models,
        }


def repeated(names: list[str]) -> str:
    """The first name that is there twice, in any letter case."""
    counts = Counter(name.casefold() for name in names)
    return next((name for name in names if counts[name.casefold()] > 1), "")


def check_choices(scheme: Scheme) -> None:
    """Refuse choices that a posts file could not tell apart, and gates that could never open."""
    check_names(CHOICE, list(scheme.choices))
    if twice := repeated([*scheme.targets, *scheme.choices]):
        raise Refusal(f"“{twice}” is both a target and a choice. Each needs a column of its own.")
    for key, gate in scheme.gates.items():
        for other, values in gate.items():
            start = f"“{name_of(key) or key}” depends on “{name_of(other) or other}”"
            if other not in scheme.groups:
                raise Refusal(f"{start}, which is neither the stance nor one of the choices.")
            if unknown := [value for value in values if value not in scheme.values(other)]:
                raise Refusal(f"{start}, which has no value “{unknown[0]}”.")
    try:
        TopologicalSorter(scheme.gates).prepare()
    except CycleError as error:
        circle = " and ".join(f"“{name_of(key) or key}”" for key in error.args[1][1:])
        raise Refusal(f"The gates of {circle} form a circle, so none could open.") from None


def check_names(kind: str, names: list[str]) -> None:
    """Refuse the names of tags, targets or choices that a posts file could not tell apart."""
    if twice := repeated(names):
        raise Refusal(f"The {kind} “{twice}” is there twice.")
    for name in names:
        if kind != TAG and name.casefold() in POST_COLUMNS:
            raise Refusal(f"A {kind} cannot be called “{name}”: posts have a column of that name.")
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
        key = ".".join(str(part) for part in fault["loc"] if part not in ("[key]", ""))
        limit = fault.get("ctx", {}).get("max_length")
        messages = {
            "extra_forbidden": f"The scheme has an unknown key, “{key}”. Check its spelling.",
            "missing": f"The scheme needs the key “{key}”.",
            "string_pattern_mismatch": f"The scheme's “{key}” holds a control character.",
            "too_long": f"A project can have at most {limit} {key}. This one has more.",
            "too_short": f"The scheme's “{key}” is empty.",
            "string_too_short": f"The scheme's “{key}” is empty.",
            "string_too_long": f"The scheme's “{key}” is longer than {limit} characters.",
        }
        default = f"The scheme's “{key}” is not valid. {fault['msg']}."
        if fault["type"] == "value_error":
            default = f"The scheme's “{key}” is not valid: {fault['ctx']['error']}."
        raise Refusal(messages.get(fault["type"], default)) from None


def check_choice(name: str, table: Mapping[str, Any]) -> tuple[str, Description]:
    """One choice with no gate, checked as in a scheme file."""
    [(name, checked)] = check_scheme({"title": CHOICE, "choices": {name: table}}).choices.items()
    return name, checked.describe()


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


def question_fields(scheme: Scheme) -> Iterator[dict[str, Any]]:
    """The row of each question that a scheme names."""
    if scheme.sides:
        yield {"kind": STANCE, "only_if": scheme.stance_gate}
    for name in scheme.targets:
        yield {"kind": TARGET, "name": name}
    for name, sentence in scheme.tags.items():
        yield {"kind": TAG, "name": name, "description": sentence}
    for name, choice in scheme.choices.items():
        yield {
            "kind": CHOICE,
            "name": name,
            "description": choice.text,
            "options": list(choice.sentences.items()),
            "is_ordered": choice.ordered,
            "only_if": choice.gate,
        }


@transaction.atomic
def create_project(slug: str, scheme: SchemeFile, owner: User | None = None) -> Project:
    check_slug(slug)
    try:
        project = Project.objects.create(slug=slug, **scheme.project_fields())
    except IntegrityError:
        raise Refusal(f"There is already a project called “{slug}”.") from None
    Question.objects.bulk_create(
        Question(project=project, position=position, **fields)
        for position, fields in enumerate(question_fields(scheme.scheme()))
    )
    admin = join(project, owner, Role.ADMIN) if owner else None
    log_action(project, admin, "create_project", "Created the project")
    return project
