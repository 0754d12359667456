"""Which answers the agreement is of."""

from pydantic import Field

from annotator.core.requests import StrictRequest, Text
from annotator.labelling.history import load_answers
from annotator.labelling.rounds import find_round
from annotator.projects.models import Project
from ml.agreement.document import Agreement


class AgreementRequest(StrictRequest):
    round: Text | None = Field(
        None,
        description="A round's name. Default: the current codebook's answers, without the pilots "
        "once there are others.",
    )


def find_agreement(project: Project, request: AgreementRequest) -> Agreement:
    answers = load_answers(project)
    if request.round is not None:
        answers = answers.of_round(find_round(project, request.round).number)
    return Agreement(answers)
