from typing import Literal

from pydantic import Field

from annotator.api.views.base import Result, Route, operation
from annotator.core.requests import StrictRequest
from annotator.labelling.history import load_answers
from annotator.projects.models import Project
from annotator.setup.configuration import change_settings
from ml.scheme_file import OverlapShare


class ConsensusSettings(StrictRequest):
    """A key that is left out stays as it is."""

    consensus: Literal["majority", "weighted"] = "majority"
    annotators_per_post: int = Field(2, ge=1, le=100)
    overlap_share: OverlapShare = Field(
        "auto", description="The other posts get one annotator. `auto` is as agreement needs."
    )
    break_ties: bool = Field(False, description="Ask one more where there is no majority.")


class Reliability(Result):
    annotator: str
    reliability: float = Field(description="The estimated chance that their answer is right.")
    n: int = Field(description="Their answers to questions that someone else answered too.")


class ConsensusState(ConsensusSettings):
    """The settings, and what the weighted consensus goes by."""

    reliability: dict[str, list[Reliability]] = Field(description="By group of questions.")


def consensus_state(project: Project) -> ConsensusState:
    names = dict(project.annotators.values_list("id", "name"))
    reliability = {
        group: [
            Reliability.of(it, annotator=names[pk], reliability=it.value)
            for pk, it in model.reliability.items()
        ]
        for group, model in load_answers(project).raters.models.items()
    }
    settings = {name: getattr(project, name) for name in ConsensusSettings.model_fields}
    settings["overlap_share"] = project.overlap_setting
    return ConsensusState(**settings, reliability=reliability)


class ProjectConsensus(Route):
    @operation("get_consensus")
    def get(self) -> ConsensusState:
        """How many people label a post, how their answers become one, and who is reliable."""
        return consensus_state(self.project)

    @operation("set_consensus")
    def post(self, body: ConsensusSettings) -> ConsensusState:
        """Change those settings. No answer is lost."""
        change_settings(self.member, **body.model_dump(exclude_unset=True))
        return consensus_state(self.project)
