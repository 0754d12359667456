from typing import Any

from django.core.management import CommandParser

from annotator.results.commands import (
    EstimateCommand,
    read,
)
from annotator.results.sections.planning import plan_sentence
from ml.requests import USUAL_MARGIN, PlanRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print how many more posts to label for a margin of error."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--margin",
            type=float,
            default=USUAL_MARGIN,
            help="half the width of the interval, such as 0.03",
        )

    def estimate(self, study: Study, options: dict[str, Any]) -> tuple[Any, str]:
        found = study.plan(read(PlanRequest, options))
        text = "\n".join(plan_sentence(it, found.margin) for it in found.plans)
        return found.document(), text or "Label some posts first."
