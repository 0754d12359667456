from typing import Any

from pydantic import BaseModel, Field, RootModel

from annotator.agreement.drift import DriftReport, drift_report
from annotator.agreement.requests import AgreementRequest, find_agreement
from annotator.api.views.base import Route, operation
from annotator.projects.models import Role

# These shapes only describe the document, which the command prints too.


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
    def get(self, query: AgreementRequest) -> Any:
        """Cohen's kappa, Fleiss' kappa and Krippendorff's alpha, as `agreement --json` prints."""
        return find_agreement(self.project, query).document()


class DriftNotices(Route):
    @operation("get_drift", Role.REVIEWER, document=DriftReport)
    def get(self) -> Any:
        """Whose answers have moved by more than chance, as `drift --json` prints."""
        return drift_report(self.project).model_dump()
