"""A codebook and a study's settings as people write them, in TOML or as a dict."""

import tomllib
from collections import Counter
from collections.abc import Callable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from ml.codebook import Codebook
from ml.questions import (
    CHOICE,
    STANCE,
    TAG,
    TARGET,
    Description,
    Gate,
    describe_preset,
    describe_stance,
    name_of,
    question_key,
)
from ml.readers.presets import default_preset
from ml.refusal import Refusal
from ml.scales import check_scores
from ml.text.languages import ENGLISH, language_names

# A target's or a choice's answers go in a column of its name, which the posts' own cannot share.
POST_COLUMNS = ("id", "text", "stance", "split", "subject", "author", "tags")
NAME_LENGTH = 200
VALUE_LENGTH = 60
MAX_NAMES = 100
MAX_VALUES = 20
MAX_SCORE = 1_000_000_000
MAX_SCHEME_BYTES = 1_000_000
SENTENCE_LENGTH = 1000
GUIDELINES_LENGTH = 50_000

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
Score = Annotated[float, Field(ge=-MAX_SCORE, le=MAX_SCORE)]
OverlapShare = Annotated[float, Field(ge=0, le=1)] | Literal["auto"]
# The name of a choice, or `stance`, with the answer or answers that let a post through.
OnlyIf = dict[Name, Annotated[list[Value], Field(min_length=1), BeforeValidator(_listed)]]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, str_strip_whitespace=True)


class Sides(_Table):
    for_: Sentence = Field(alias="for", min_length=1)
    against: Sentence = Field(min_length=1)
    none: Annotated[Sentence, Field(min_length=1)] | None = None
    only_if: OnlyIf = {}

    def describe(self) -> Description:
        sides = self.model_dump(by_alias=True, exclude_none=True, exclude={"only_if"})
        return describe_stance(sides, _gate(self.only_if))


class ChoiceTable(_Table):
    text: Sentence = ""
    values: dict[Value, Sentence]
    ordered: bool = False
    scores: dict[Value, Score] = {}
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

    def describe(self, name: str) -> Description:
        key = question_key(CHOICE, name)
        if self.scores:
            if not self.ordered:
                raise Refusal(f"“{name}” has scores, so it must be ordered.")
            if unknown := self.scores.keys() - self.values.keys():
                raise Refusal(f"“{min(unknown)}” has a score, but is no value of “{name}”.")
            check_scores(name, self.scores)
        gate = _gate(self.only_if)
        return Description(key, self.values, self.text, self.ordered, gate, self.scores)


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
    models: Literal["quick", "balanced", "best"] = "best"
    annotators_per_post: int = Field(2, ge=1, le=100)
    overlap_share: OverlapShare = "auto"
    focus: Sentence = ""
    focus_by: Annotated[Sentence, Field(max_length=NAME_LENGTH)] = ""
    break_ties: bool = False
    consensus: Literal["majority", "weighted"] = "majority"
    test_share: float = Field(0.2, ge=0, le=0.5)
    ask_imported: bool = False
    guidelines: str = Field("", max_length=GUIDELINES_LENGTH, pattern=r"^[^\x00]*$")
    targets: list[Name] = Field([], max_length=MAX_NAMES)
    stance: Sides | None = None
    topics: TopicSettings | None = None
    tags: dict[Name, Sentence] = Field({}, max_length=MAX_NAMES)
    choices: dict[Name, ChoiceTable] = Field({}, max_length=MAX_NAMES)

    @property
    def preset(self) -> str:
        """`models`, which by default is the best that this machine has the memory for."""
        return self.models if "models" in self.model_fields_set else default_preset()

    @property
    def overlap(self) -> float | str:
        """`overlap_share`. Whoever asks for over two people a post wants all their answers."""
        is_default = "overlap_share" not in self.model_fields_set
        return 1.0 if is_default and self.annotators_per_post > 2 else self.overlap_share

    @field_validator("overlap_share", mode="wrap")
    @classmethod
    def _is_a_share(cls, share: Any, check: Callable[[Any], Any]) -> Any:
        try:
            return check(share)
        except ValidationError:
            raise ValueError('write "auto", or a number from 0 to 1') from None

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
        check_choices(self.codebook())
        return self

    def codebook(self) -> Codebook:
        listed = (
            *([self.stance.describe()] if self.stance else []),
            *(table.describe(name) for name, table in self.choices.items()),
            *(describe_preset(question_key(TARGET, name)) for name in self.targets),
            *(describe_preset(question_key(TAG, name), text) for name, text in self.tags.items()),
        )
        return Codebook(listed, self.topics is not None, self.language).focused_on(self.focus)


def repeated(names: list[str]) -> str:
    """The first name that is there twice, in any letter case."""
    counts = Counter(name.casefold() for name in names)
    return next((name for name in names if counts[name.casefold()] > 1), "")


def check_choices(codebook: Codebook) -> None:
    """Refuse choices that a posts file could not tell apart, and gates that could never open."""
    check_names(CHOICE, codebook.names(CHOICE))
    if twice := repeated(codebook.names(TARGET) + codebook.names(CHOICE)):
        raise Refusal(f"“{twice}” is both a target and a choice. Each needs a column of its own.")
    for key, gate in codebook.gates.items():
        for other, values in gate.items():
            start = f"“{name_of(key) or key}” depends on “{name_of(other) or other}”"
            if other not in codebook.groups:
                raise Refusal(f"{start}, which is neither the stance nor one of the choices.")
            if unknown := [value for value in values if value not in codebook.values(other)]:
                raise Refusal(f"{start}, which has no value “{unknown[0]}”.")
    try:
        TopologicalSorter(codebook.gates).prepare()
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


def check_choice(name: str, table: Mapping[str, Any]) -> Description:
    """One choice with no gate, checked as in a scheme file."""
    return check_scheme({"title": CHOICE, "choices": {name: table}}).codebook().listed[0]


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
