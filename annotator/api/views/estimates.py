"""Shares, differences, regressions and plans, as the commands print them."""

from typing import Any

from django.http import StreamingHttpResponse
from pydantic import BaseModel, Field, RootModel

from annotator.api.views.base import Result, Route, operation
from annotator.results.oversampling import OversampleRequest, oversample
from annotator.results.report.disclosure import ReplicationRequest
from annotator.results.report.replication import replication_package
from annotator.results.study import load_study
from ml.analyses.plans import DifferencePlan
from ml.requests import (
    CompareRequest,
    CorpusSharesRequest,
    Cutting,
    DividingRequest,
    EffectRequest,
    Outcome,
    PlanRequest,
    RegressRequest,
    SharesRequest,
    TrendRequest,
)

# Where a route spells its request in its own way.


class GroupSharesQuery(SharesRequest):
    by: tuple[str, ...] = Field(
        min_length=1, max_length=2, description="A column or a question, or two."
    )


class CompareQuery(Outcome, Cutting):
    by: str = Field(description="A column of the posts' files.")
    a: str = Field(description="A group.")
    b: str = Field(description="The group whose share is taken from it.")


class PairsQuery(CompareRequest):
    groups: tuple[str, ...] = Field(
        (), alias="group", description="By default, those with enough labels."
    )


class TrendQuery(TrendRequest):
    over: str = Field(alias="by", description="A column of dates or numbers.")


# These shapes only describe the results' documents.


class ScaleMean(BaseModel):
    mean: float | None
    low: float | None
    high: float | None


class PartShare(BaseModel):
    share: float
    low: float
    high: float
    n: int
    posts: int


class Share(BaseModel):
    share: float | None = Field(description="A fraction; if it is null, `reason` says why.")
    low: float | None = Field(description="Of the 95% interval; null with no random sample.")
    high: float | None
    n: int = Field(description="Labelled posts in the random sample.")
    posts: int
    posts_estimated: bool = Field(False, description="Behind a gate, `posts` is an estimate too.")
    basis: str = Field(
        description="`counted`, `assisted`, `sample`, `partial`, `thin` or `unbacked`."
    )
    reason: str | None = None
    unanswered: int = Field(0, description="Drawn posts that were skipped or left blank.")
    left_out: int = Field(0, description="Posts that the sample has not reached yet.")
    unspoken: float = Field(0, description="How far the interval is stretched over those two.")
    part: PartShare | None = Field(None, description="With no `share`: that of the posts reached.")
    mean: ScaleMean | None = Field(None, description="Of an ordered choice.")


class Shares(RootModel[dict[str, dict[str, Share]]]):
    """By question, then by value."""


class GroupShares(RootModel[dict[str, dict[str, dict[str, Share | dict[str, Share]]]]]):
    """By group, by that of any second column, then by question, then by value."""


class Tested(BaseModel):
    low: float = Field(description="Of the 95% interval.")
    high: float
    p: float | None = Field(description="Null for a count: exactly these posts, all labelled.")


class Difference(Tested):
    difference: float = Field(description="The first group's share less the second's.")
    p_adjusted: float | None = Field(
        description="Corrected for the other comparisons in the response."
    )
    groups: list[str]
    shares: list[float]
    n: list[int]


class Differences(RootModel[list[Difference]]):
    """For each pair of groups."""


class TopicDifferences(RootModel[dict[str, Difference]]):
    """By topic, the widest first: support on the side “for” less that on the side “against”."""


class Margin(Tested):
    effect: float = Field(description="The average change in the share, or in the mean.")


class PredictedShare(BaseModel):
    share: float
    low: float
    high: float


class Coefficient(Tested):
    coefficient: float
    n: int
    method: str = Field(description="`logistic`, `penalised logistic` or `linear`.")
    outcome: str
    margin: Margin | None = None
    predicted: PredictedShare | None = Field(None, description="If every post had this level.")
    reference: PredictedShare | None = Field(None, description="If every post had the reference.")


class Coefficients(RootModel[dict[str, Coefficient]]):
    """By term: `intercept`, a numeric column's name, `COLUMN=LEVEL`, or several with colons."""


class Slope(Tested):
    slope: float = Field(description="The change in the share.")
    per: str = Field(description="A period, or `unit` for a number.")
    n: int


class QuestionPlan(BaseModel):
    more_posts: int | None = Field(description="To label; null if the corpus is too small.")
    minutes: int | None
    margin: float | None = Field(description="Now, for the least certain value.")
    n: int
    worth: int | None = Field(description="The labels that would give that margin without a model.")
    margin_in_an_hour: float | None
    minutes_saved: int | None = Field(description="By the model and the queue's aim.")
    difference: DifferencePlan | None = Field(description="With `by`: between two of its groups.")


class Plans(RootModel[dict[str, QuestionPlan]]):
    """By question."""


class Oversampled(Result):
    summary: str


class CorpusShares(Route):
    @operation("get_shares", document=Shares)
    def get(self, query: CorpusSharesRequest) -> Any:
        """Each answer's share of the whole corpus, as `shares --json` prints."""
        return load_study(self.project).shares(SharesRequest(**dict(query))).document()


class SharesByGroup(Route):
    @operation("get_group_shares", document=GroupShares)
    def get(self, query: GroupSharesQuery) -> Any:
        """Each answer's share in each group of a column, as `shares --by` prints."""
        return load_study(self.project).shares(query).document()


class Compare(Route):
    @operation("compare", document=Difference)
    def get(self, query: CompareQuery) -> Any:
        """The difference in an answer's share between two groups."""
        asked = CompareRequest(**query.model_dump(exclude={"a", "b"}), groups=(query.a, query.b))
        return load_study(self.project).compare(asked).pairs[0].document()


class ComparePairs(Route):
    @operation("compare_pairs", document=Differences)
    def get(self, query: PairsQuery) -> Any:
        """The same for every pair of several groups, corrected for multiple comparisons."""
        return load_study(self.project).compare(query).document()


class DividingTopics(Route):
    @operation("get_dividing_topics", document=TopicDifferences)
    def get(self, query: DividingRequest) -> Any:
        """The key topics on which the two sides differ most."""
        return load_study(self.project).dividing_topics(query).document()


class Regress(Route):
    @operation("regress", document=Coefficients)
    def get(self, query: RegressRequest) -> Any:
        """A logistic regression of an answer on columns of the posts' files."""
        return load_study(self.project).regress(query).document()


class AnswerEffect(Route):
    @operation("get_effect", document=Coefficients)
    def get(self, query: EffectRequest) -> Any:
        """A regression of a column on an answer, whose term is `QUESTION=VALUE`."""
        return load_study(self.project).effect(query).document()


class TrendLine(Route):
    @operation("get_trend", document=Slope)
    def get(self, query: TrendQuery) -> Any:
        """How an answer's share changes over a column of dates or numbers."""
        return load_study(self.project).trend(query).document()


class LabellingPlan(Route):
    @operation("get_plan", document=Plans)
    def get(self, query: PlanRequest) -> Any:
        """How many more posts to label for a margin of error."""
        return load_study(self.project).plan(query).document()


class Oversample(Route):
    @operation("oversample")
    def post(self, body: OversampleRequest) -> Oversampled:
        """Have the queue draw a small group, or the doubtful posts, more often."""
        return Oversampled(summary=oversample(self.project, self.member, body))


class Replication(Route):
    @operation("get_replication", files=["application/zip"])
    def get(self, query: ReplicationRequest) -> StreamingHttpResponse:
        """The data and the script that reproduce the estimates."""
        return replication_package(self.project, query).response()
