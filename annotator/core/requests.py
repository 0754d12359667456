"""An operation's options are one pydantic model. Addresses and command lines are read into it.

A name that the model lacks is refused, and so is a repeat of anything but a list: either would
give the answer to another question than was asked.
"""

from argparse import Action, ArgumentError, ArgumentParser, Namespace
from collections.abc import Callable, Collection, Mapping
from functools import cache, wraps
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ml.refusal import InvalidRequest

if TYPE_CHECKING:  # a notebook reads these models too, without Django
    from django.http import HttpRequest, HttpResponseBase
    from django.utils.datastructures import MultiValueDict

NO_NUL = r"^[^\x00]*$"
LARGEST_ID = 2**53 - 1  # what every JSON reader holds exactly

Id = Annotated[int, Field(ge=1, le=LARGEST_ID)]
Text = Annotated[str, Field(pattern=NO_NUL)]
# pydantic describes the keys' pattern, but not that it refuses other keys.
Texts = Annotated[dict[Text, Text], Field(json_schema_extra={"additionalProperties": False})]

R = TypeVar("R", bound=BaseModel)
View = Callable[..., "HttpResponseBase"]


class StrictRequest(BaseModel):
    """In JSON, a misspelt key or a value of another type is refused, never ignored."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)

    @field_validator("*", mode="before")
    @classmethod
    def _whole_numbers(cls, value: Any) -> Any:
        """JSON Schema counts 7.0 as an integer, and R and pandas write ids that way."""
        return int(value) if isinstance(value, float) and value.is_integer() else value


@cache
def options_of(request: type[BaseModel]) -> dict[str, dict[str, Any]]:
    """Each field's JSON Schema. In text, an option is left out rather than null or empty."""
    options = {}
    for name, schema in request.model_json_schema().get("properties", {}).items():
        own = next(it for it in schema.pop("anyOf", [{}]) if it.get("type") != "null") | schema
        if "enum" in own:
            own["enum"] = [it for it in own["enum"] if it != ""]
        options[name] = {key: it for key, it in own.items() if it not in (None, "", [])}
    return options


def required_of(request: type[BaseModel]) -> list[str]:
    return [it.alias or name for name, it in request.model_fields.items() if it.is_required()]


def lists_of(request: type[BaseModel]) -> set[str]:
    return {name for name, it in options_of(request).items() if it.get("type") == "array"}


def build(request: type[R], values: Mapping[str, Any]) -> R:
    """From values that may still be text."""
    try:
        return request.model_validate(values, strict=False)
    except ValidationError as error:
        raise InvalidRequest(describe(error)) from None


def describe(error: ValidationError) -> str:
    faults = [(".".join(map(str, each["loc"])), each["msg"]) for each in error.errors()]
    return " ".join(f"“{key or 'body'}”: {cause}." for key, cause in faults[:5])


def check_names(
    query: "MultiValueDict", known: Collection[str], lists: Collection[str] = ()
) -> None:
    for name, values in query.lists():
        if name not in known:
            taken = f"Use {', '.join(known)}." if known else "This address takes none."
            raise InvalidRequest(f"There is no parameter called “{name[:100]}”. {taken}")
        if len(values) > 1 and name not in lists:
            raise InvalidRequest(f"“{name}” is given {len(values)} times. Give it once.")


def read_query(request: type[R], query: "MultiValueDict") -> R:
    """A list is given by repeating its name."""
    lists = lists_of(request)
    check_names(query, options_of(request), lists)
    for name, values in query.lists():
        if any(isinstance(it, str) and (not it or "\0" in it) for it in values):
            raise InvalidRequest(f"“{name}” is empty, or holds a null character.")
    return build(request, {name: it if name in lists else it[0] for name, it in query.lists()})


def takes(*names: str) -> Callable[[View], View]:
    """For a page of figures whose address only picks a tab, an order or a page number."""

    def decorate(view: View) -> View:
        @wraps(view)
        def checked(request: "HttpRequest", *args: Any, **kwargs: Any) -> "HttpResponseBase":
            check_names(request.GET, names)
            return view(request, *args, **kwargs)

        return checked

    return decorate


class Once(Action):
    """Stores a flag's value. argparse itself would keep the last of several."""

    is_given = False

    def __call__(self, parser: Any, namespace: Namespace, values: Any, flag: Any = None) -> None:
        if self.is_given:
            raise ArgumentError(self, "is given more than once")
        self.is_given = True
        setattr(namespace, self.dest, values)


def add_flags(parser: ArgumentParser, request: type[BaseModel], **spellings: Any) -> None:
    """`--no-header` for the field `no_header`, and so on.

    A field's spelling changes what `add_argument` is given. Its `flag` is another name, which
    without dashes makes a positional argument. With None, the field gets no flag.
    """
    for name, schema in options_of(request).items():
        if (spelling := spellings.get(name, {})) is None:
            continue
        said = schema.get("description", "").replace("%", "%%")
        if isinstance(default := schema.get("default"), str | float):
            said += f" Default: {default}."
        how: dict[str, Any] = {"help": said.strip(), "default": None}
        if schema.get("type") == "boolean":
            how["action"] = "store_true"
        elif schema.get("type") == "array":
            how["action"] = "extend" if "nargs" in spelling else "append"
        elif "enum" in schema:
            how["choices"] = schema["enum"]
        elif schema.get("type") == "integer":
            how["metavar"] = "N"
        how |= spelling
        if (flag := how.pop("flag", f"--{name.replace('_', '-')}")).startswith("-"):
            how = {"dest": name, "required": name in required_of(request)} | how
        parser.add_argument(flag, **how)


def read_flags(request: type[R], options: Mapping[str, Any]) -> R:
    given = {name: it for name in request.model_fields if (it := options.get(name)) is not None}
    return build(request, given)
