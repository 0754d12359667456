from typing import Any

from django.core.management import CommandParser

from annotator.results.commands import (
    EstimateCommand,
    add_cut,
    add_outcome,
    as_text,
    read,
)
from annotator.results.sections.effects import (
    trend_table,
)
from ml.requests import TrendRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print how an answer's share changes over a column of dates or numbers."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add_outcome(parser)
        parser.add_argument("--over", required=True, metavar="COLUMN")
        add_cut(parser)

    def estimate(self, study: Study, options: dict[str, Any]) -> tuple[Any, str]:
        found = study.trend(read(TrendRequest, options))
        table = trend_table({found.value: found}, options["over"])
        return found.document(), as_text(table.behind(found.question.gate))
