from typing import Any, Literal

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.api.views.base import Body, Route
from annotator.labelling.history import load_answers
from annotator.projects.models import Project
from annotator.setup.configuration import change_settings


class ConsensusSettings(Body):
    """A key that is left out stays as it is."""

    consensus: Literal["majority", "weighted"] = "majority"
    annotators_per_post: int = Field(2, ge=1, le=100)
    overlap_share: float = Field(1, ge=0, le=1, description="The other posts get one annotator.")
    break_ties: bool = Field(False, description="Ask one more where there is no majority.")


class Reliability(BaseModel):
    annotator: str
    reliability: float = Field(description="The estimated chance that their answer is right.")
    n: int = Field(description="Their answers to questions that someone else answered too.")


class ConsensusState(ConsensusSettings):
    """The settings, and what the weighted consensus goes by."""

    reliability: dict[str, list[Reliability]] = Field(description="By group of questions.")


def consensus_state(project: Project) -> dict[str, Any]:
    names = dict(project.annotators.values_list("id", "name"))
    reliability = {
        group: [
            {"annotator": names[pk], "reliability": it.value, "n": it.n}
            for pk, it in model.reliability.items()
        ]
        for group, model in load_answers(project).raters.models.items()
    }
    settings = {name: getattr(project, name) for name in ConsensusSettings.model_fields}
    return settings | {"reliability": reliability}


class ProjectConsensus(Route):
    @extend_schema(operation_id="get_consensus", responses=ConsensusState)
    def get(self, request: Request, slug: str) -> Response:
        """How many people label a post, how their answers become one, and who is reliable."""
        return Response(consensus_state(self.project))

    @extend_schema(
        operation_id="set_consensus", request=ConsensusSettings, responses=ConsensusState
    )
    def post(self, request: Request, slug: str) -> Response:
        """Change those settings. No answer is lost."""
        change_settings(self.member, **self.read(ConsensusSettings).model_dump(exclude_unset=True))
        return Response(consensus_state(self.project))
