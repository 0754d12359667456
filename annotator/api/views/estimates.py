"""Shares by group, differences, regressions and plans, as the commands print them."""

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field, RootModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.views.base import Body, Route, Text, query_text
from annotator.api.views.figures import ScopeQuery, Share, SharesQuery
from annotator.results.oversampling import LARGEST_FACTOR, USUAL_FACTOR, oversample
from annotator.results.report.replication import replication_package
from annotator.results.study import load_study
from ml.analyses.comparisons import CORRECTIONS
from ml.columns.dates import DAY_FIRST, MONTH_FIRST, PERIODS
from ml.estimates.differences import HOLM
from ml.requests import (
    USUAL_MARGIN,
    CompareRequest,
    Cutting,
    DividingRequest,
    PlanRequest,
    RegressRequest,
    SharesRequest,
    TrendRequest,
)
from ml.study import Study


class DatesQuery(ScopeQuery):
    dates = serializers.ChoiceField(
        [DAY_FIRST, MONTH_FIRST], required=False, help_text="Which comes first."
    )


class CutQuery(DatesQuery):
    by = query_text(help_text="A column of the posts' files.")
    period = serializers.ChoiceField(list(PERIODS), required=False, help_text="For dates.")
    bands = query_text(required=False, help_text="Where bands start (30,45), or `none`.")


class OutcomeQuery(ScopeQuery):
    question = query_text(help_text="Such as `stance` or `choice:frame`.")
    value = query_text()


class CorrectionQuery(ScopeQuery):
    correction = serializers.ChoiceField(list(CORRECTIONS), default=HOLM)


class GroupSharesQuery(SharesQuery, CutQuery):
    pass


class TrendQuery(OutcomeQuery, CutQuery):
    pass


class CompareQuery(TrendQuery):
    a = query_text(help_text="A group.")
    b = query_text(help_text="The group whose share is taken from it.")


class PairsQuery(TrendQuery, CorrectionQuery):
    group = serializers.ListField(
        child=query_text(),
        required=False,
        help_text="By default, those with enough labels.",
    )


class RegressQuery(OutcomeQuery, DatesQuery):
    on = serializers.ListField(child=query_text(), allow_empty=False, help_text="Columns.")


class PlanQuery(ScopeQuery):
    margin = serializers.FloatField(default=USUAL_MARGIN, help_text="Half the interval's width.")


class ReplicationQuery(serializers.Serializer):
    texts = serializers.BooleanField(default=False, help_text="With the posts' texts.")


class GroupShares(RootModel[dict[str, dict[str, dict[str, Share]]]]):
    """By group, then by question, then by value."""


class Tested(BaseModel):
    low: float = Field(description="Of the 95% interval.")
    high: float
    p: float


class Difference(Tested):
    difference: float = Field(description="The first group's share less the second's.")
    p_adjusted: float = Field(description="Corrected for the other comparisons in the response.")
    groups: list[str]
    shares: list[float]
    n: list[int]


class Differences(RootModel[list[Difference]]):
    """For each pair of groups."""


class TopicDifferences(RootModel[dict[str, Difference]]):
    """By topic, the widest first: support on the side “for” less that on the side “against”."""


class Coefficient(Tested):
    coefficient: float
    n: int


class Coefficients(RootModel[dict[str, Coefficient]]):
    """By term: `intercept`, a numeric column's name, or `COLUMN=LEVEL`."""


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


class Plans(RootModel[dict[str, QuestionPlan]]):
    """By question."""


class NewOversampling(Body):
    by: Text = Field("", description="A column; without one, the posts that the model doubts.")
    group: Text = ""
    bands: Text = ""
    factor: float = Field(USUAL_FACTOR, ge=1, le=LARGEST_FACTOR, description="1 ends it.")


class Oversampled(BaseModel):
    summary: str


class EstimateRoute(Route):
    @property
    def study(self) -> Study:
        return load_study(self.project)


class SharesByGroup(EstimateRoute):
    query_class = GroupSharesQuery

    @extend_schema(operation_id="get_group_shares", responses=GroupShares)
    def get(self, request: Request, slug: str) -> Response:
        """Each answer's share in each group of a column, as `shares --by` prints."""
        return Response(self.study.shares(SharesRequest(**self.query)).document())


class Compare(EstimateRoute):
    query_class = CompareQuery

    @extend_schema(operation_id="compare", responses=Difference)
    def get(self, request: Request, slug: str) -> Response:
        """The difference in an answer's share between two groups."""
        query = dict(self.query)
        groups = query.pop("a"), query.pop("b")
        [found] = self.study.compare(CompareRequest(groups=groups, **query)).pairs
        return Response(found.document())


class ComparePairs(EstimateRoute):
    query_class = PairsQuery

    @extend_schema(operation_id="compare_pairs", responses=Differences)
    def get(self, request: Request, slug: str) -> Response:
        """The same for every pair of several groups, corrected for multiple comparisons."""
        query = dict(self.query)
        asked = CompareRequest(groups=query.pop("group", ()), **query)
        return Response(self.study.compare(asked).document())


class DividingTopics(EstimateRoute):
    query_class = CorrectionQuery

    @extend_schema(operation_id="get_dividing_topics", responses=TopicDifferences)
    def get(self, request: Request, slug: str) -> Response:
        """The key topics on which the two sides differ most."""
        return Response(self.study.dividing_topics(DividingRequest(**self.query)).document())


class Regress(EstimateRoute):
    query_class = RegressQuery

    @extend_schema(operation_id="regress", responses=Coefficients)
    def get(self, request: Request, slug: str) -> Response:
        """A logistic regression of an answer on columns of the posts' files."""
        return Response(self.study.regress(RegressRequest(**self.query)).document())


class TrendLine(EstimateRoute):
    query_class = TrendQuery

    @extend_schema(operation_id="get_trend", responses=Slope)
    def get(self, request: Request, slug: str) -> Response:
        """How an answer's share changes over a column of dates or numbers."""
        query = dict(self.query)
        return Response(self.study.trend(TrendRequest(over=query.pop("by"), **query)).document())


class LabellingPlan(EstimateRoute):
    query_class = PlanQuery

    @extend_schema(operation_id="get_plan", responses=Plans)
    def get(self, request: Request, slug: str) -> Response:
        """How many more posts to label for a margin of error."""
        return Response(self.study.plan(PlanRequest(**self.query)).document())


class Oversample(Route):
    @extend_schema(operation_id="oversample", request=NewOversampling, responses=Oversampled)
    def post(self, request: Request, slug: str) -> Response:
        """Have the queue draw a small group, or the doubtful posts, more often."""
        new = self.read(NewOversampling)
        how = Cutting(bands=new.bands)
        return Response(
            {"summary": oversample(self.project, self.member, new.by, how, new.group, new.factor)}
        )


class Replication(EstimateRoute):
    query_class = ReplicationQuery

    @extend_schema(
        operation_id="get_replication", responses={(200, "application/zip"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, slug: str) -> StreamingHttpResponse:
        """The data and the script that reproduce the estimates."""
        return replication_package(self.project, with_texts=self.query["texts"]).response()
