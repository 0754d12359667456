from typing import Any

from django.core.management import CommandParser

from annotator.results.commands import (
    EstimateCommand,
    add_dates,
    add_outcome,
    as_text,
    read,
)
from annotator.results.sections.effects import (
    regression_table,
)
from ml.requests import RegressRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print a logistic regression of an answer on columns of the posts' files."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add_outcome(parser)
        parser.add_argument("--on", nargs="+", required=True, metavar="COLUMN")
        add_dates(parser)

    def estimate(self, study: Study, options: dict[str, Any]) -> tuple[Any, str]:
        found = study.regress(read(RegressRequest, options))
        return found.document(), as_text(
            regression_table(found, found.value).behind(found.question.gate)
        )
