"""What the commands that estimate share."""

import json
from collections.abc import Iterator
from typing import Any

from django.core.management import CommandParser

from annotator.core.requests import add_flags, read_flags
from annotator.learning.predictions.packing import finish_packing
from annotator.projects.commands import StanceloopCommand, find_project
from annotator.results.sections.effects import EffectTable
from annotator.results.study import load_study
from ml.columns.dates import UnclearDates
from ml.refusal import Refusal
from ml.requests import Request
from ml.study import Study

# How the commands spell the options that are no plain flags.
SPELLINGS: dict[str, Any] = {
    "question": {"flag": "question"},
    "value": {"flag": "value"},
    "on": {"nargs": "+", "metavar": "COLUMN"},
    **{name: {"metavar": "COLUMN"} for name in ("weight", "by", "over", "factor")},
    **{name: {"metavar": "COLUMN=VALUE"} for name in ("where", "reference")},
    "order": {"nargs": "+", "metavar": "GROUP"},
}


class EstimateCommand(StanceloopCommand):
    request: type[Request]
    spellings = SPELLINGS

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--json", action="store_true", help="As JSON, in fractions.")
        add_flags(parser, self.request, **self.spellings)

    def handle(self, *args: Any, **options: Any) -> str:
        project, asked = find_project(options["slug"]), read_flags(self.request, options)
        finish_packing(project)
        try:
            document, text = self.estimate(load_study(project), asked)
        except UnclearDates as unclear:
            raise Refusal(f"{unclear} Say which with --dates day, month or year.") from None
        return json.dumps(document, indent=2, allow_nan=False) if options["json"] else text

    def estimate(self, study: Study, asked: Any) -> tuple[Any, str]:
        """The result as a JSON document, and as text."""
        raise NotImplementedError


def as_text(table: EffectTable) -> str:
    lines = [table.sentence, "", *_aligned(table), "", *table.notes, table.meaning]
    return "\n".join(lines).rstrip()


def _aligned(table: EffectTable) -> Iterator[str]:
    lines = [list(map(str, line)) for line in table.printed()]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
