"""What a request to label may hold. The page and the API check a submission by the same class."""

from typing import TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from annotator.core.requests import Id, Text, Texts
from ml.refusal import Refusal
from ml.scheme_file import NAME_LENGTH

DAY = 24 * 3600

Body = TypeVar("Body", bound=BaseModel)


def read_body(content: bytes, shape: type[Body]) -> Body:
    try:
        return shape.model_validate_json(content)
    except ValidationError as error:
        fault = error.errors()[0]
        raise Refusal(f"{'.'.join(map(str, fault['loc'])) or 'Request'}: {fault['msg']}.") from None


class PostAnswers(BaseModel):
    post: Id
    answers: Texts = Field(examples=[{"stance": "for", "topic:tax": "oppose"}])


class ReasonSpan(BaseModel):
    """Words of the post that decided the answer to a question: `text[start:end]`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    question: Text
    start: int = Field(ge=0, description="In code points, from 0.")
    end: int = Field(ge=1)


class AnnotatorAnswers(PostAnswers):
    seconds: float | None = Field(None, ge=0, le=DAY, description="The time spent.")
    added_topics: list[Text] = Field([], max_length=50, description="Topics that the post lacked.")
    reasons: list[ReasonSpan] | None = Field(
        None, max_length=200, description="If given, they replace yours for these answers."
    )
    based_on: int | None = Field(
        None,
        ge=0,
        description="The id of your last annotation of this post, or 0 if you have made none. "
        "If you have made another since, the answers are refused and do not replace it.",
    )


class PostsWanted(BaseModel):
    """Each request of the page may ask for posts, so that saving and fetching are one trip."""

    count: int = Field(0, ge=0, le=1)
    ahead: int = Field(0, ge=0, le=1)
    known: list[Id] = []  # not to be handed out again: on the page, or in its outbox
    shown: list[Id] = Field([], max_length=10)  # on the page, and to be kept up to date
    codebook: str | None = None  # the version that the page has


class PostRequest(PostsWanted):
    post: Id


class SaveRequest(PostsWanted, AnnotatorAnswers):
    pass


class FlagRequest(PostRequest):
    note: str


class StarRequest(PostRequest):
    starred: bool


class NewTopic(BaseModel):
    words: Text = Field(max_length=NAME_LENGTH)


class EarlierRequest(BaseModel):
    post: Id | None = None
