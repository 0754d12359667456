"""What the commands that estimate share."""

import json
from collections.abc import Iterator
from typing import Any, TypeVar

from django.core.management import CommandParser

from annotator.learning.predictions.packing import finish_packing
from annotator.projects.commands import StanceloopCommand, find_project
from annotator.results.sections.effects import EffectTable
from annotator.results.study import load_study
from ml.analyses.comparisons import CORRECTIONS
from ml.columns.dates import DAY_FIRST, MONTH_FIRST, PERIODS, UnclearDates
from ml.estimates.differences import HOLM
from ml.refusal import Refusal
from ml.requests import Request
from ml.study import Study

Asked = TypeVar("Asked", bound=Request)


class EstimateCommand(StanceloopCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("slug")
        add("--json", action="store_true", help="as JSON, in fractions")
        add(
            "--unit",
            choices=("post", "author"),
            default="post",
            help="what counts once (default: post)",
        )
        add("--weight", metavar="COLUMN", default="", help="a column that holds each post's weight")
        add(
            "--population",
            choices=("kind", "corpus"),
            default="kind",
            help="intervals for more posts of this kind (the default), or for exactly this corpus",
        )

    def handle(self, *args: Any, **options: Any) -> str:
        project = find_project(options["slug"])
        finish_packing(project)
        try:
            document, text = self.estimate(load_study(project), options)
        except UnclearDates as unclear:
            raise Refusal(f"{unclear} Say which with --dates day or --dates month.") from None
        return json.dumps(document, indent=2, allow_nan=False) if options["json"] else text

    def estimate(self, study: Study, options: dict[str, Any]) -> tuple[Any, str]:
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


def read(model: type[Asked], options: dict[str, Any]) -> Asked:
    return model(**{it: options[it] for it in model.model_fields if options.get(it) is not None})


def as_text(table: EffectTable) -> str:
    return "\n".join([table.sentence, "", *_aligned(table), "", *table.notes]).rstrip()


def _aligned(table: EffectTable) -> Iterator[str]:
    lines = [list(map(str, line)) for line in table.printed()]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for name, *cells in lines:
        yield "  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
