from typing import Any

from annotator.results.commands import SPELLINGS, EstimateCommand, as_text
from annotator.results.sections.effects import comparison_table
from ml.requests import CompareRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print the difference in an answer's share between groups of posts, with its p-value."
    request = CompareRequest
    spellings = SPELLINGS | {
        "groups": None,
        "by": {
            "nargs": "+",
            "metavar": ("COLUMN", "GROUP"),
            "help": "With two groups, their difference. With more or none, a list of every pair.",
        },
    }

    def handle(self, *args: Any, **options: Any) -> str:
        column, *groups = options["by"]
        return super().handle(**options | {"by": column, "groups": groups})

    def estimate(self, study: Study, asked: CompareRequest) -> tuple[Any, str]:
        found = study.compare(asked)
        table = comparison_table(found.pairs, found.value, asked)
        document = found.pairs[0].document() if len(asked.groups) == 2 else found.document()
        return document, as_text(table.behind(found.question.gate))
