"""What the commands that estimate share."""

import json
from collections.abc import Iterator
from typing import Any

from django.core.management import CommandParser

from annotator.learning.predictions.packing import finish_packing
from annotator.projects.commands import StanceloopCommand, find_project
from annotator.projects.models import Project, Question
from annotator.results.comparisons import CORRECTIONS
from annotator.results.scope import KIND, POPULATIONS, POST, UNITS, Scope
from annotator.results.sections.effects import EffectTable
from annotator.results.shares import Cut, find_question, find_value
from ml.columns.dates import DAY_FIRST, MONTH_FIRST, PERIODS, UnclearDates
from ml.estimates.differences import HOLM
from ml.refusal import Refusal


class EstimateCommand(StanceloopCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug")
        add("--json", action="store_true", help="as JSON, in fractions")
        add("--unit", choices=UNITS, default=POST, help="what counts once (default: post)")
        add("--weight", metavar="COLUMN", default="", help="a column that holds each post's weight")
        add(
            "--population",
            choices=POPULATIONS,
            default=KIND,
            help="intervals for more posts of this kind (the default), or for exactly this corpus",
        )

    def handle(self, *args: Any, **options: Any) -> str:
        project = find_project(options["slug"])
        finish_packing(project)
        scope = Scope(options["unit"], options["weight"], options["population"])
        try:
            document, text = self.estimate(project, scope, options)
        except UnclearDates as unclear:
            raise Refusal(f"{unclear} Say which with --dates day or --dates month.") from None
        return json.dumps(document, indent=2, allow_nan=False) if options["json"] else text

    def estimate(self, project: Project, scope: Scope, options: dict[str, Any]) -> tuple[Any, str]:
        """The result as a JSON document, and as text."""
        raise NotImplementedError


def add_outcome(parser: CommandParser) -> None:
    parser.add_argument("question", help="such as stance, choice:frame or topic:tax")
    parser.add_argument("value", help="such as for")


def add_dates(parser: CommandParser) -> None:
    parser.add_argument(
        "--dates",
        choices=(DAY_FIRST, MONTH_FIRST),
        default="",
        help="which comes first in 01/02/25",
    )


def add_cut(parser: CommandParser) -> None:
    add_dates(parser)
    parser.add_argument("--period", choices=PERIODS, default="", help="for a column of dates")
    parser.add_argument(
        "--bands", default="", help="where bands of a number start (30,45), or none"
    )


def add_correction(parser: CommandParser) -> None:
    parser.add_argument("--correction", choices=CORRECTIONS, default=HOLM, help="for many tests")


def read_outcome(project: Project, options: dict[str, Any]) -> tuple[Question, str]:
    question = find_question(project, options["question"])
    return question, find_value(project, question, options["value"])


def read_cut(column: str, options: dict[str, Any]) -> Cut:
    return Cut(column, options["period"], options["dates"], options["bands"])


def as_text(table: EffectTable) -> str:
    return "\n".join([table.sentence, "", *_aligned(table), "", *table.notes]).rstrip()


def _aligned(table: EffectTable) -> Iterator[str]:
    lines = [list(map(str, line)) for line in table.printed()]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
