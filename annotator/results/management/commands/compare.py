from typing import Any

from django.core.management import CommandParser

from annotator.results.commands import (
    EstimateCommand,
    add_correction,
    add_cut,
    add_outcome,
    as_text,
    read,
)
from annotator.results.sections.effects import (
    comparison_table,
)
from ml.requests import CompareRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print the difference in an answer's share between groups of posts, with its p-value."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        add_outcome(parser)
        parser.add_argument(
            "--by",
            nargs="+",
            required=True,
            metavar=("COLUMN", "GROUP"),
            help="with two groups, their difference; with more or none, a list of every pair",
        )
        add_cut(parser)
        add_correction(parser)

    def estimate(self, study: Study, options: dict[str, Any]) -> tuple[Any, str]:
        column, *groups = options["by"]
        asked = read(CompareRequest, options | {"by": column, "groups": groups})
        found = study.compare(asked)
        table = comparison_table(found.pairs, found.value, column, asked.correction)
        document = found.pairs[0].document() if len(groups) == 2 else found.document()
        return document, as_text(table.behind(found.question.gate))
