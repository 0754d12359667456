from typing import Any

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field, RootModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.agreement.document import agreement_document
from annotator.api.views.base import Route, operation, query_text
from annotator.projects.models import Role
from annotator.results.study import load_study
from ml.requests import SharesRequest

# These shapes only describe the documents, which the commands print too.


class Interval(BaseModel):
    n: int
    low: float | None
    high: float | None
    reason: str | None = Field(description="Why the figure is undefined, if it is.")


class Figures(BaseModel):
    n: int
    observed: float | None
    cohen: float | None
    fleiss: float | None
    alpha: float | None = Field(description="Ordinal, if the values are ordered.")
    weighted_kappa: float | None = Field(None, description="Quadratic, for ordered values alone.")
    masi: float | None = Field(None, description="Alpha over sets, for tags alone.")
    details: dict[str, Interval] = Field(description="By figure.")
    confusion: list[list[float]]


class PairFigures(BaseModel):
    annotators: list[str]
    n: int
    observed: float | None
    cohen: float | None
    weighted_kappa: float | None = None
    details: dict[str, Interval]
    confusion: list[list[float]]


class KindFigures(Figures):
    values: list[str] = Field(description="The order of a confusion matrix's rows and columns.")
    ordered: bool = False
    apart: dict[str, Figures] = Field(description="The same over other subsets of the answers.")
    questions: dict[str, Figures]
    pairs: list[PairFigures]


class Agreement(RootModel[dict[str, KindFigures]]):
    """By group: `stance`, `topic`, `target`, `tag` and each `choice:NAME`."""


class AgreementFigures(Route):
    @operation("get_agreement", Role.REVIEWER, document=Agreement)
    def get(self) -> Any:
        """Cohen's kappa, Fleiss' kappa and Krippendorff's alpha, as `agreement --json` prints."""
        return agreement_document(self.project)


class ScaleMean(BaseModel):
    mean: float | None
    low: float | None
    high: float | None


class Share(BaseModel):
    share: float | None = Field(description="A fraction; if it is null, `reason` says why.")
    low: float | None = Field(description="Of the 95% interval; null with no random sample.")
    high: float | None
    n: int = Field(description="Labelled posts in the random sample.")
    posts: int
    posts_estimated: bool = Field(False, description="Behind a gate, `posts` is an estimate too.")
    basis: str = Field(description="`counted`, `assisted`, `sample`, `thin` or `unbacked`.")
    reason: str | None = None
    unanswered: int = Field(0, description="Drawn posts that were skipped, or await an answer.")
    left_out: int = Field(0, description="Posts that the sample has not reached yet.")
    mean: ScaleMean | None = Field(None, description="Of an ordered choice.")


class Shares(RootModel[dict[str, dict[str, Share]]]):
    """By question, then by value."""


class ScopeQuery(serializers.Serializer):
    unit = serializers.ChoiceField(
        ("post", "author"), default="post", help_text="What counts once."
    )
    weight = query_text(required=False, help_text="A column of weights.")
    population = serializers.ChoiceField(
        ("kind", "corpus"),
        default="kind",
        help_text="More posts of this kind, or exactly this corpus.",
    )


class SharesQuery(ScopeQuery):
    topics = serializers.BooleanField(default=False, help_text="With the key topics.")


class ShareFigures(Route):
    query_class = SharesQuery

    @extend_schema(operation_id="get_shares", responses=Shares)
    def get(self, request: Request, slug: str) -> Response:
        """Each answer's share of the whole corpus, as `shares --json` prints."""
        return Response(load_study(self.project).shares(SharesRequest(**self.query)).document())
