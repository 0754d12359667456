from typing import Any

from annotator.results.commands import EstimateCommand
from annotator.results.sections.planning import plan_sentence
from ml.requests import PlanRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print how many more posts to label for a margin of error."
    request = PlanRequest

    def estimate(self, study: Study, asked: PlanRequest) -> tuple[Any, str]:
        found = study.plan(asked)
        text = "\n".join(plan_sentence(it, found.margin, asked) for it in found.plans)
        return found.document(), text or "Label some posts first."
