"""What can be asked of a study. A page, a command, a route and a notebook all parse into these."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

USUAL_MARGIN = 0.05


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Scope(Request):
    """What a figure is about."""

    unit: Literal["post", "author", "text"] = Field(
        default="post", description="What counts once. With `text`, copies do."
    )
    weight: str = Field(default="", description="A column that holds each post's weight.")
    population: Literal["kind", "corpus"] = Field(
        default="kind",
        description="Intervals for more posts of this kind, or for exactly this corpus.",
    )

    @property
    def is_finite(self) -> bool:
        return self.population == "corpus"

    @property
    def population_words(self) -> str:
        return "exactly these posts" if self.is_finite else "more posts of this kind"

    @property
    def noun(self) -> str:
        return f"{self.unit}s" + f", weighted by {self.weight}," * bool(self.weight)


class Dates(Request):
    dates: Literal["", "day", "month"] = Field(
        default="", description="Which comes first in 01/02/25."
    )


class Cutting(Dates):
    """How to cut a column of dates or numbers into groups."""

    period: Literal["", "day", "week", "month", "quarter", "year"] = Field(
        default="", description="For a column of dates."
    )
    bands: str = Field(
        default="", description="Where the bands of a number start (30,45), or `none`."
    )


class Outcome(Scope):
    question: str = Field(description="Such as `stance`, `choice:frame` or `topic:tax`.")
    value: str = Field(description="Such as `for`.")


class Correcting(Request):
    correction: Literal["holm", "bh", "none"] = Field(default="holm", description="For many tests.")


class CorpusSharesRequest(Scope):
    topics: bool = Field(default=False, description="With the key topics.")


class SharesRequest(CorpusSharesRequest, Cutting):
    by: str = Field(default="", description="A column of the posts' files, to split them by.")


class CompareRequest(Outcome, Cutting, Correcting):
    by: str = Field(description="A column of the posts' files.")
    groups: tuple[str, ...] = Field(default=(), description="By default, those with enough labels.")


class TrendRequest(Outcome, Cutting):
    over: str = Field(description="A column of dates or numbers.")


class RegressRequest(Outcome, Dates):
    on: tuple[str, ...] = Field(min_length=1, description="Columns of the posts' files.")


class DividingRequest(Scope, Correcting):
    pass


class PlanRequest(Scope):
    margin: float = Field(
        default=USUAL_MARGIN, description="Half the width of the interval, such as 0.03."
    )
