from typing import Any

from django.core.management import CommandParser

from annotator.results.commands import SPELLINGS, EstimateCommand, as_text
from annotator.results.sections.regressions import regression_tables
from ml.requests import EffectRequest
from ml.study import Study


class Command(EstimateCommand):
    help = "Print a regression of a column of the posts' files on an answer."
    request = EffectRequest
    spellings = SPELLINGS | {"column": {"flag": "column"}, "question": None, "value": None}

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--of", nargs=2, required=True, metavar=("QUESTION", "VALUE"))

    def handle(self, *args: Any, **options: Any) -> str:
        question, value = options["of"]
        return super().handle(*args, **options | {"question": question, "value": value})

    def estimate(self, study: Study, asked: EffectRequest) -> tuple[Any, str]:
        found = study.effect(asked)
        [table] = regression_tables(found, asked)
        return found.document(), as_text(table.behind(found.question.gate))
