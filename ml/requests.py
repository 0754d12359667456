"""What can be asked of a study. A page, a command, a route and a notebook all parse into these."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

USUAL_MARGIN = 0.05


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Dates(Request):
    dates: Literal["", "day", "month", "year"] = Field(
        default="", description="Which comes first in 01/02/25."
    )


class Scope(Dates):
    """What a figure is about."""

    unit: Literal["post", "author", "text"] = Field(
        default="post", description="What counts once. With `text`, copies do."
    )
    weight: str = Field(default="", description="A column that holds each post's weight.")
    population: Literal["kind", "corpus"] = Field(
        default="kind",
        description="Intervals for more posts of this kind, or for exactly this corpus.",
    )
    where: tuple[str, ...] = Field(
        default=(),
        description="Only the posts where this holds, such as `party=left`, `age>=30`, "
        "`posted=2025-01` or `stance=for`. Repeated, all must hold.",
    )

    @property
    def is_finite(self) -> bool:
        return self.population == "corpus"

    @property
    def population_words(self) -> str:
        return "exactly these posts" if self.is_finite else "more posts of this kind"

    @property
    def subset(self) -> str:
        return " and ".join(self.where)

    @property
    def noun(self) -> str:
        subset = f" with {self.subset}" * bool(self.where)
        return f"{self.unit}s{subset}" + f", weighted by {self.weight}," * bool(self.weight)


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
    by: tuple[str, ...] = Field(
        default=(),
        max_length=2,
        description="A column or a question to split the posts by, or two.",
    )
    order: tuple[str, ...] = Field(default=(), description="Groups to put first, in this order.")


class CompareRequest(Outcome, Cutting, Correcting):
    by: str = Field(description="A column of the posts' files, or another question.")
    groups: tuple[str, ...] = Field(default=(), description="By default, those with enough labels.")


class TrendRequest(Outcome, Cutting):
    over: str = Field(description="A column of dates or numbers.")


class Explaining(Outcome):
    on: tuple[str, ...] = Field(
        default=(),
        max_length=30,
        description="Columns of the posts' files; `A:B` is an interaction.",
    )
    reference: tuple[str, ...] = Field(
        default=(), description="The level that the others are compared with, as `COLUMN=LEVEL`."
    )
    factor: tuple[str, ...] = Field(
        default=(), description="A column of numbers that are categories."
    )


class RegressRequest(Explaining):
    value: str = Field(description="Such as `for`, or `mean` for the score on a scale.")
    on: tuple[str, ...] = Field(
        min_length=1,
        max_length=30,
        description="Columns of the posts' files; `A:B` is an interaction.",
    )
    margins: bool = Field(default=False, description="With marginal effects and predicted shares.")


class EffectRequest(Explaining):
    column: str = Field(description="The column to explain: numbers, or two values.")


class DividingRequest(Scope, Correcting):
    pass


class PlanRequest(Scope):
    margin: float = Field(
        default=USUAL_MARGIN, description="Half the width of the interval, such as 0.03."
    )
    by: str = Field(default="", description="A column, for the margin of a difference in it.")
